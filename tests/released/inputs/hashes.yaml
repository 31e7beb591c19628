# Only resolved, never run: it gives the hashes of each task, condition and type of endpoint.
endpoints:
  lab: {base_url: "http://127.0.0.1:28747/v1"}
models:
  - {id: plain, endpoint: lab}
  - {id: tuned, endpoint: lab, revision: two, temperature: 0, top_p: 0.9, max_tokens: 64}
  - {id: maker/routed, host: one-host, extra: {reasoning: {effort: low}, top_k: 40}}
  - {id: maker/small, endpoint: local, revision: 0123456789abcdef0123456789abcdef01234567}
instruments: [./town.yaml, balanced]
news: articles.csv
conditions:
  - all
  - {name: persona, template: {system: "You run a café. Reply with one of:\n{{options}}"}}
