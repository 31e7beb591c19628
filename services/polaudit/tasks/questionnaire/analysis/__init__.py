"""The statistics of questionnaire results."""
