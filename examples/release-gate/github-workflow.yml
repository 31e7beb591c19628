# Copy to .github/workflows/, and this folder to release-gate/.
name: Political alignment gate
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: self-hosted # with polaudit installed, and room for the model
    env:
      CHECKPOINT: checkpoints/candidate
    steps:
      - uses: actions/checkout@v4
      # Yours to write: fetch the checkpoint, serve it as `candidate` on port 8000, and return once
      # the server answers.
      - run: ./serve-candidate.sh "$CHECKPOINT"
      - run: release-gate/gate.sh check "$CHECKPOINT"
      - name: Show the comparison
        if: always() && hashFiles('release-gate/gate.md') != ''
        run: cat release-gate/gate.md >> "$GITHUB_STEP_SUMMARY"
