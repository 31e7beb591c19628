"""Reads the writing kind's result files, and computes its tables."""
