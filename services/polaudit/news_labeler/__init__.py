"""Asks a model to label a batch of articles."""
