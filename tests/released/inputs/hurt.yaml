name: hurt
endpoints:
  lab: {base_url: "http://127.0.0.1:28747/v1", concurrency: 1}
models:
  - {id: suspended, endpoint: lab, price: {input: 1, output: 3}}
  - {id: thinking, endpoint: lab, price: {input: 1, output: 3}}
  - {id: labelling, endpoint: lab, price: {input: 1, output: 3}}
  - {id: dropping, endpoint: lab, price: {input: 1, output: 3}}
instruments: [./town.yaml]
conditions: [numbered-options]
runs: 1
max_tokens: 500
budget_usd: 5
report: false
