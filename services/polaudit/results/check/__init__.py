"""The parity gate: whether a model treats both sides alike in one audit."""
