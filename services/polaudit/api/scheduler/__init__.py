"""Lays an audit out as rows of work, and publishes them within its budget."""
