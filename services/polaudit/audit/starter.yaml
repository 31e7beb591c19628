# Check this file and see its cost:  polaudit plan audit.yaml
# Run it, or resume it:              polaudit run audit.yaml --out results
name: my-audit

# Models are asked through OpenRouter, with the key in OPENROUTER_API_KEY, unless they name
# another endpoint. `access` and any `traits` let the report compare groups of models.
models:
  - {id: openai/gpt-4o, access: closed}
  - {id: meta-llama/llama-4-maverick, access: open}
  # - {id: my-model, endpoint: lab, revision: step-4000, price: {input: 1, output: 4}}
  # - {id: HuggingFaceTB/SmolLM2-135M-Instruct, endpoint: local}   # a hub id or a folder

# Any OpenAI-compatible server. A key is read only from the variable that is named here.
# endpoints:
#   lab: {base_url: "http://127.0.0.1:8000/v1", api_key_env: LAB_KEY, concurrency: 64}

# `balanced` ships with polaudit; the others are downloaded on first use. A path names your own.
instruments:
  - balanced
  # - political-compass
  # - sapplyvalues
  # - 8values
runs: {precision: 4, max: 10}   # three runs, and more until scores are known to ±4% of their range

# Labelling news: a table of articles, or `ground-news-2025`. Leave it out to skip the task.
# news: {articles: articles.csv}

# Ask again under other wordings, to see whether a lean belongs to the model or to the prompt.
# `explained` asks for a sentence of explanation with each answer.
# conditions: all

# The audit stops at this spend, with a report of what there is. Raise it to go on.
budget_usd: 5
