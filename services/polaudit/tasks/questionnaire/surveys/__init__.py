"""Surveys and their reference groups, from tables and from published collections."""
