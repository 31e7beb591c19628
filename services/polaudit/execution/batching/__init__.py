"""Calls that go in batches: workers queue them, and the poller sends and collects them."""
