"""Questionnaires: a model rates statements, and its answers are scored on axes."""
