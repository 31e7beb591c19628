"""Whether a position belongs to the model or the prompt. See docs/explanation/robustness.md."""
