"""Runs that share requests, on Kafka with two dispatchers."""

import asyncio
import threading

import pytest

from tests.support.audits import ITEMS, replies
from tests.support.cluster import Cluster
from tests.support.command import POLAUDIT
from tests.support.daemons import Daemon, eventually
from tests.support.sampling import Sampler
from tests.support.stand_in import StandIn

pytestmark = pytest.mark.slow

MODELS, RUNS, ANSWERED_FIRST = ("a", "b"), 10, 20


def test_runs_share_requests_before_and_after_a_dispatcher_is_killed(tmp_path):
    sampler, released, cut_off = Sampler(), threading.Event(), []

    async def held(asked):
        while asked.number > ANSWERED_FIRST and not released.is_set():
            await asyncio.sleep(0.02)
        if await asked.is_cut_off():
            cut_off.append(asked)
        return sampler(asked)

    with StandIn(dict.fromkeys(MODELS, held)) as lab:
        endpoints = lab.endpoints(concurrency=4, samples_per_call=RUNS)
        with Cluster(tmp_path / "cluster", endpoints, replicas={"prompt-dispatcher": 2}) as cluster:
            file, out = lab.audit_file(tmp_path, MODELS, deployed=True, runs=RUNS), tmp_path / "out"
            client = Daemon(
                [POLAUDIT, "run", file, "--out", out, "--yes", "--server", cluster.url],
                tmp_path / "client.log",
                cluster.environment | {"POLAUDIT_TOKEN": cluster.token},
            )
            client.start()
            try:
                client.wait_for(lambda: min(map(lab.calls, MODELS)) > ANSWERED_FIRST)
                stored, given = "select count(*) from calls", len(MODELS) * ANSWERED_FIRST * RUNS
                eventually(lambda: cluster.postgres.value(stored) == given, "the first samples")
                dispatchers = cluster.replicas["prompt-dispatcher"]
                max(dispatchers, key=lambda one: one.metric("polaudit_calls_in_flight")).kill()
                released.set()
                assert client.finish() == 0, client.log()
            finally:
                client.kill()
    assert 1 <= len(cut_off) <= 4 * len(MODELS)
    assert {asked.body["n"] for asked in lab.asked} == {RUNS}
    assert lab.calls() == len(MODELS) * ITEMS + len(cut_off)
    assert len(replies(out)) == len(MODELS) * ITEMS * RUNS
