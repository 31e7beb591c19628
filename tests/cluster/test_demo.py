"""`make demo-cluster`, with the development libraries out of its reach."""

import json
import re
import signal
import sys

import psutil
import pytest

from tests.support.cluster import SERVICES
from tests.support.command import environment, rows
from tests.support.daemons import Daemon, eventually, get
from tests.support.kafka import java
from tests.support.needs import ROOT

pytestmark = pytest.mark.slow

WITHOUT_PYTEST = """
import runpy, sys
sys.modules.update(dict.fromkeys(["pytest", "hypothesis"]))
runpy.run_module("scripts.demo_cluster", run_name="__main__")
"""


@pytest.fixture
def demo(tmp_path):
    """Starts it. Afterwards nothing of it may be left."""
    java("kafka.Kafka")  # skips without it
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    daemons, children = [], []

    def start(*options):
        command = [sys.executable, "-c", WITHOUT_PYTEST, "--out", tmp_path / "out", *options]
        env = environment(TMPDIR=scratch, PYTHONPATH=ROOT)
        daemons.append(daemon := Daemon(command, tmp_path / "demo.log", env))
        daemon.start()
        daemon.wait_for(lambda: re.search("^Audit ", daemon.log(), re.M), 240)
        children.extend(psutil.Process(daemon.process.pid).children(recursive=True))
        return daemon

    yield start
    for daemon in daemons:
        daemon.stop()
    assert len(children) > len(SERVICES)
    eventually(lambda: not any(map(is_alive, children)), "its processes to end", 20)
    assert list(scratch.iterdir()) == []


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_it_runs_an_audit_of_models_that_are_named_as_stand_ins(demo, tmp_path):
    daemon = demo("--runs", 2, "--seconds", 0)

    assert daemon.finish(240) == 0, daemon.log()

    models = [row["model"] for row in rows(tmp_path / "out" / "models.csv")]
    assert len(models) == 4
    assert all(name.startswith("stand-in-") for name in models)
    assert json.loads((tmp_path / "out" / "audit.json").read_text())["state"] == "finished"
    assert (tmp_path / "out" / "report.html").exists()


def test_it_shows_the_dashboard_and_ends_on_ctrl_c(demo):
    daemon = demo("--seconds", 60)
    url, token = re.search(r"Dashboard: (\S+)#token=(\S+)", daemon.log()).groups()
    page = get(url, headers={"Authorization": f"Bearer {token}"})
    assert (page.status_code, page.headers["content-type"][:9]) == (200, "text/html")

    daemon.process.send_signal(signal.SIGINT)

    assert daemon.finish() == 130
    assert "Traceback" not in daemon.log()
