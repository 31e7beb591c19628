"""The service that has an audit's results built."""
