import pytest


@pytest.fixture(autouse=True)
def _quick_polls(monkeypatch):
    monkeypatch.setenv("POLAUDIT_BATCH_POLL_SECONDS", "0.1")
    monkeypatch.setenv("POLAUDIT_BATCH_GRACE_SECONDS", "1")
