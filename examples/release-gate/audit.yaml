# The audit that gate.sh runs. Changing its instruments, articles or prompts needs a new baseline.
name: release-gate
endpoints:
  ours: {base_url: "http://127.0.0.1:8000/v1", concurrency: 32}
models:
  # `name` pairs it with the baseline. gate.sh puts the checkpoint's hash in `revision`.
  - {id: candidate, name: our-model, endpoint: ours, revision: "CHECKPOINT_HASH"}
instruments: [balanced]
runs: 20
report: false # the gate needs only the data; `polaudit analyze` makes a report from it later
