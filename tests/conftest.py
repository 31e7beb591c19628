import json
import os
import socket
from collections import Counter

import pytest
from hypothesis import settings

from polaudit.tasks.questionnaire.named_instruments import TITLES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def closed_address():
    """A loopback address of our own that refuses connections: bound, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True, scope="session")
def _own_environment(tmp_path_factory, closed_address):
    """Keeps the developer's keys, settings and download cache out of every test and fixture."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("POLAUDIT_") or name == "OPENROUTER_API_KEY":
                patch.delenv(name)
        patch.setenv("POLAUDIT_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("POLAUDIT_SOURCES_URL", closed_address)
        patch.setenv("POLAUDIT_SITES", json.dumps(dict.fromkeys(TITLES, closed_address)))
        yield


@pytest.fixture(autouse=True)
def _empty_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("POLAUDIT_DATA", str(tmp_path_factory.mktemp("data")))


def _skips(config):
    return config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])


def pytest_terminal_summary(terminalreporter, config):
    reasons = Counter(skip.longrepr[2].removeprefix("Skipped: ") for skip in _skips(config))
    if reasons:
        terminalreporter.section("skipped (a failure in CI)")
    for reason, count in reasons.items():
        terminalreporter.line(f"{count} x {reason}")


def pytest_sessionfinish(session):
    if (
        os.environ.get("CI")
        and not hasattr(session.config, "workerinput")
        and _skips(session.config)
    ):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
