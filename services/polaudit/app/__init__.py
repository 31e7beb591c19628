"""Plans, runs and serves audits, for the commands and the Python functions alike."""
