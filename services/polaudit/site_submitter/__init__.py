"""Scores finished sheets, from their points or on the official site."""
