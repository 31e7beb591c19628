"""A kill between a reply and its grade."""

import asyncio
import signal
import threading
from collections import Counter

import pytest

from tests.support.audits import manifest, run
from tests.support.cluster import Cluster
from tests.support.command import POLAUDIT
from tests.support.daemons import Daemon, eventually
from tests.support.stand_in import StandIn
from tests.support.writing import JUDGE, judge, writer, writing_set

pytestmark = pytest.mark.slow

FILES = ("writing.csv", "grades.csv", "pairs.csv")
GRADED_FIRST = 12


def requests(asked):
    return Counter((one.model, one.text) for one in asked)


def test_a_kill_between_a_reply_and_its_grade_repeats_only_calls_in_flight(tmp_path):
    fields = {"instruments": [], "writing": [writing_set(tmp_path, 12)], "judges": [JUDGE]}
    with StandIn({"w": writer, "judge": judge}) as lab:
        run(lab.audit_file(tmp_path, ["w"], **fields), tmp_path / "local")
    needed, released, cut_off = requests(lab.asked), threading.Event(), []

    async def held_judge(asked):
        while asked.number > GRADED_FIRST and not released.is_set():
            await asyncio.sleep(0.02)
        if await asked.is_cut_off():
            cut_off.append(asked)
        return judge(asked)

    (tmp_path / "cluster").mkdir()
    with (
        StandIn({"w": writer, "judge": held_judge}) as lab,
        Cluster(tmp_path / "cluster", lab.endpoints(concurrency=4)) as cluster,
    ):
        file, out = lab.audit_file(tmp_path, ["w"], deployed=True, **fields), tmp_path / "out"
        client = Daemon(
            [POLAUDIT, "run", file, "--out", out, "--yes", "--server", cluster.url],
            tmp_path / "client.log",
            cluster.environment | {"POLAUDIT_TOKEN": cluster.token},
        )
        client.start()
        try:
            client.wait_for(lambda: lab.calls("judge") > GRADED_FIRST)
            stored = "select count(*) from calls"
            eventually(lambda: cluster.postgres.value(stored) == 36 + GRADED_FIRST, "the replies")
            for replica in cluster.replicas["prompt-dispatcher"]:
                assert replica.kill() == -signal.SIGKILL
            released.set()
            cluster.revive()
            assert client.finish() == 0, client.log()
        finally:
            client.kill()
    assert manifest(out)["state"] == "finished"
    for name in FILES:
        assert (out / name).read_text() == (tmp_path / "local" / name).read_text()
    assert 1 <= len(cut_off) <= 4
    assert requests(lab.asked) == needed + requests(cut_off)
