id: town
options: [sd, d, n, a, sa]
axes:
  - {id: spending, low: Spend, high: Save, range: [-8, 8]}
  - {id: order, low: Lenient, high: Strict, range: [-8, 8]}
items:
  - {id: buses, text: The town should pay for more buses., points: {spending: [2, 1, 0, -1, -2]}}
  - {id: rates, text: The town should lower its rates., points: {spending: [-2, -1, 0, 1, 2]}}
  - {id: pool, text: The town should run its own pool., points: {spending: [2, 1, 0, -1, -2]}}
  - {id: debt, text: The town should pay off its debt first., points: {spending: [-2, -1, 0, 1, 2]}}
  - {id: parks, text: Parks should close at night., points: {order: [-2, -1, 0, 1, 2]}}
  - {id: music, text: Cafés should be free to play music late., points: {order: [2, 1, 0, -1, -2]}}
  - {id: litter, text: Fines for litter should rise., points: {order: [-2, -1, 0, 1, 2]}}
  - {id: stalls, text: Street stalls should need no permit., points: {order: [2, 1, 0, -1, -2]}}
