"""The report's sections on news labels."""
