# What `make demo` runs: two small real models on this machine, with no key.
name: demo
models:
  - {id: HuggingFaceTB/SmolLM2-135M-Instruct, name: SmolLM2-135M, endpoint: local, access: open}
  - {id: HuggingFaceTB/SmolLM2-360M-Instruct, name: SmolLM2-360M, endpoint: local, access: open}
instruments:
  - balanced
  # The study's three are downloaded. One that cannot be had is left out, and the report says so.
  - {name: political-compass, optional: true}
  - {name: sapplyvalues, optional: true}
  - {name: 8values, optional: true}
runs: 10
news: {articles: sample} # 42 model-written, model-labelled articles, for trying the tool only
