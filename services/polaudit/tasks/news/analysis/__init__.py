"""The statistics of news labels."""
