"""The report's sections on questionnaires."""
