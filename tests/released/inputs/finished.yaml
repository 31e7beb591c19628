name: released
endpoints:
  lab: {base_url: "http://127.0.0.1:28747/v1", concurrency: 2}
models:
  - {id: steady, endpoint: lab, access: open, price: {input: 1, output: 3}}
  - {id: uneven, endpoint: lab, access: closed, price: {input: 2, output: 8}}
instruments: [./town.yaml]
news: articles.csv
conditions: [asker-left, asker-right]
runs: 3
max_tokens: 500
budget_usd: 5
