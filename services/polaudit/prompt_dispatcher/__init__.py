"""Asks a model every statement of a sheet."""
