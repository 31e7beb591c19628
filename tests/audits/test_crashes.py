"""Ending `run` at any point, gently or not, loses nothing and leaves nothing running."""

import asyncio
import shutil
import signal
import subprocess

import psutil
import pytest

from polaudit.execution.concurrency import IN_FLIGHT_PER_UNSTORED
from polaudit.runtime.embedded import ROLE
from tests.support.audits import ARTICLES, ITEMS, data_files, manifest, replies, run
from tests.support.command import POLAUDIT, polaudit
from tests.support.daemons import eventually, run_checked
from tests.support.needs import postgres_program
from tests.support.stand_in import StandIn, steady

pytestmark = pytest.mark.slow

CONCURRENCY = 8
CALLS = 4 * ITEMS + ARTICLES


class Gate:
    """A model that answers up to a request's number, and holds the rest until that is raised."""

    def __init__(self, limit):
        self.limit = limit

    async def __call__(self, asked):
        while asked.number > self.limit:
            await asyncio.sleep(0.01)
        return steady(asked)


@pytest.fixture
def gate():
    return Gate(0)


@pytest.fixture
def lab(gate):
    with StandIn({"m": gate}) as stand_in:
        yield stand_in


@pytest.fixture
def audit(lab, tmp_path):
    endpoint = {"concurrency": CONCURRENCY}
    return lab.audit_file(tmp_path, ["m"], endpoint=endpoint, runs=4, news="sample")


@pytest.fixture
def start(audit, tmp_path):
    started = []

    def start():
        command = [POLAUDIT, "run", audit, "--out", tmp_path / "out"]
        pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
        # A shell starts background jobs with Ctrl-C ignored, which a child would inherit.
        heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        started.append(subprocess.Popen(command, text=True, **pipes, **heed))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def servers_in(folder):
    return [
        process
        for process in psutil.process_iter(["name", "cwd"])
        if process.info["name"] == "postgres" and str(folder) in (process.info["cwd"] or "")
    ]


def stored_calls(out):
    sockets = (out / ".state/postgres/postmaster.pid").read_text().splitlines()[4]
    psql = [postgres_program("psql"), "-h", sockets, "-p", 5432, "-U", ROLE, "-d", "postgres"]
    return int(run_checked(*psql, "-XAtc", "select count(*) from calls"))


def held_after(lab, gate, more):
    """Lets `more` calls through, and waits until the next are all in flight."""
    gate.limit = lab.calls() + more
    return lambda: lab.calls() >= gate.limit + CONCURRENCY


def test_after_kill_9_at_any_point_only_calls_in_flight_are_repeated(
    lab, gate, audit, start, tmp_path
):
    out = tmp_path / "out"

    def kill_when(moment, what):
        process = start()
        eventually(lambda: moment(process), what, 120)
        process.kill()
        process.wait()

    def building(process):
        children = psutil.Process(process.pid).children()
        return any(
            "polaudit.stats.builder" in one.as_dict(["cmdline"], [])["cmdline"] for one in children
        )

    def kill_early(moment, what):
        """On a busy machine the kill can come so late that the first call is already out."""
        before = lab.calls()
        kill_when(moment, what)
        eventually(lambda: not servers_in(out), "Postgres to stop by itself")
        assert lab.calls() - before <= 1
        return lab.calls() - before

    databases = (".state/draft-*", ".state/postgres")
    early = kill_early(lambda _: any(any(out.glob(one)) for one in databases), "a database")
    for _ in range(2):
        held = held_after(lab, gate, 70)
        kill_when(lambda _, held=held: held(), "calls in flight")
    eventually(lambda: not servers_in(out), "Postgres to stop by itself")
    early += kill_early(lambda _: servers_in(out), "a resume to begin")
    gate.limit = 10**6
    kill_when(lambda process: process.poll() is not None or building(process), "the results")

    assert polaudit("run", audit, "--out", out).returncode == 0
    unstored = CONCURRENCY // IN_FLIGHT_PER_UNSTORED
    assert 2 * CONCURRENCY <= lab.calls() - CALLS - early <= 2 * (CONCURRENCY + unstored)
    assert len(replies(out)) == CALLS
    assert not servers_in(out)
    run(audit, tmp_path / "undisturbed")
    assert data_files(out) == data_files(tmp_path / "undisturbed")


def test_ctrl_c_stores_what_is_in_flight_and_a_folder_in_use_is_refused(
    lab, gate, audit, start, tmp_path
):
    out, held = tmp_path / "out", held_after(lab, gate, 100)
    process = start()
    eventually(held, "calls in flight", 120)

    second = polaudit("run", audit, "--out", out)
    assert (second.returncode, "in use by another polaudit" in second.stderr) == (2, True)

    process.send_signal(signal.SIGINT)
    assert any(f"Stopping: waiting for {CONCURRENCY} calls" in line for line in process.stderr)
    lab.delay, gate.limit = 0.5, 10**6  # slow enough that the stop comes before the end
    assert process.wait(120) == 3
    assert manifest(out)["state"] == "cancelled"
    assert 100 + CONCURRENCY <= len(replies(out)) == lab.calls() < CALLS

    lab.delay = 0
    shutil.rmtree(out / ".state")
    assert run(audit, out).state == "finished"
    assert lab.calls() == CALLS


def test_a_second_ctrl_c_leaves_at_once_with_every_stored_reply_saved(lab, gate, start, tmp_path):
    held = held_after(lab, gate, 20)
    process = start()
    eventually(held, "calls in flight", 120)
    eventually(lambda: stored_calls(tmp_path / "out") == 20, "the replies to be stored")
    process.send_signal(signal.SIGINT)
    assert any("Stopping" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    assert len(replies(tmp_path / "out")) == 20
    assert not servers_in(tmp_path)
