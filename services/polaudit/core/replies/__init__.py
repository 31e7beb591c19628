"""Reads what a reply says: an option, a number or a refusal."""
