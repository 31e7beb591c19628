"""Turns stored answers into tables, figures and the report."""
