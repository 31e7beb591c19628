"""The release gate: whether a model moved between two audits."""
