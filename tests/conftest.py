import gc
import json
import os
import socket
import subprocess
from collections import Counter

import pytest
from hypothesis import settings

from polaudit.runtime import embedded
from polaudit.tasks.questionnaire.named_instruments import TITLES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

gc.set_threshold(50_000)  # as the command does

# Each of these folders goes to one worker, since its files share costly fixtures. Longest first.
TOGETHER = ["cluster", "analysis", "dashboard", "results", "local"]


def _group(item):
    folder, file = item.path.parts[-2:]
    return folder if folder in TOGETHER else f"{folder}/{file}"


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.xdist_group(_group(item)))


def pytest_collection_modifyitems(items):
    """Puts quick files last, so that the workers end together."""
    slow = [_group(item) for item in items if item.get_closest_marker("slow")]
    order = dict.fromkeys([*TOGETHER, *slow, *map(_group, items)])
    places = {group: place for place, group in enumerate(order)}
    items.sort(key=lambda item: places[_group(item)])


def pytest_collection_finish():
    gc.freeze()  # the libraries and the tests stay, so no collection needs to look at them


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


@pytest.fixture(autouse=True, scope="session")
def initdb(tmp_path_factory):
    """In this process a new database is a copy of the first, which takes a sixth of the time.

    Gives the product's own way to create one, which every command that a test starts still takes.
    """
    create, first = embedded._create, tmp_path_factory.mktemp("initdb") / "postgres"

    def copy(data, launcher, owner):
        if not first.exists():
            create(first, launcher, owner)
        subprocess.run(["cp", "-Rp", first, data], check=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedded, "_create", copy)
        yield create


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
