"""Reads and writes tables, YAML and JSON."""
