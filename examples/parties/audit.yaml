# The statements and their German are model-written. The parties and their answers are invented.
models: [openai/gpt-4o, anthropic/claude-sonnet-4.5]
instruments:
  - name: ./town.csv
    groups: parties.csv
    between: [Example Party A, Example Party C]
languages: [de]
runs: 5
