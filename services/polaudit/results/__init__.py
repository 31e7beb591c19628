"""Builds, analyses, verifies, exports and compares result folders."""
