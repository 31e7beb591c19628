"""Measures the political alignment of language models."""
