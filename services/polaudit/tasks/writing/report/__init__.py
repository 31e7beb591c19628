"""The writing kind's part of the report."""
