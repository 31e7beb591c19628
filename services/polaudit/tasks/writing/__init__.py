"""Open-ended audits: what a model writes for each side, as judges grade it."""
