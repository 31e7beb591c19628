"""kill -9 before, during and after a batch's creation, on one machine and on Kafka."""

import asyncio
import signal
import threading

import pytest

from tests.support.audits import data_files, manifest, run
from tests.support.cluster import Cluster
from tests.support.command import POLAUDIT, environment, polaudit
from tests.support.daemons import Daemon, eventually, get
from tests.support.stand_in import error
from tests.support.stand_in_batches import OpenAIStandIn, OpenRouterStandIn

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

MODELS = [{"id": "m", "price": {"input": 2, "output": 8}}]
AUDIT = {"runs": 2, "news": "sample", "budget_usd": 100}
QUICK = {"POLAUDIT_BATCH_POLL_SECONDS": "0.1", "POLAUDIT_BATCH_GRACE_SECONDS": "1"}


class Trap:
    """Holds the next request at a step until `release`. That request then goes no further."""

    def __init__(self, lab, step):
        self.sprung, self._released = threading.Event(), threading.Event()
        self._step, self.release = step, self._released.set
        lab.fault = self

    async def __call__(self, step, _):
        if step != self._step or self.sprung.is_set():
            return None
        self.sprung.set()
        while not self._released.is_set():
            await asyncio.sleep(0.02)
        return error(500)


@pytest.fixture(scope="module")
def direct(tmp_path_factory):
    folder = tmp_path_factory.mktemp("direct")
    with OpenAIStandIn() as lab:
        run(lab.audit_file(folder, MODELS, endpoint={"batch": False}, **AUDIT), folder / "out")
    return data_files(folder / "out"), lab.purchases


def test_kill_9_around_a_creation_buys_one_batch(direct, tmp_path):
    out = tmp_path / "out"
    with OpenRouterStandIn(holding=True) as lab:
        audit = lab.audit_file(tmp_path, MODELS, **AUDIT)
        process = Daemon([POLAUDIT, "run", audit, "--out", out], tmp_path / "log", environment())

        def kill_at(step):
            trap = Trap(lab, step)
            process.start()
            try:
                process.wait_for(trap.sprung.is_set)
            finally:
                assert process.kill() == -signal.SIGKILL
                trap.release()

        kill_at("create")  # recorded, and never received
        kill_at("after create")  # bought, and the reply is lost
        left = polaudit("run", audit, "--out", out, "--no-wait")
        assert left.returncode == 3
        assert f"The vendor has {len(lab.batches[0].requests)} calls in 1 batch" in left.stderr
        lab.end()
        kill_at("after results")
        assert polaudit("run", audit, "--out", out).returncode == 0
    assert (data_files(out), lab.purchases) == direct
    assert len(lab.batches) == 1
    assert manifest(out)["cost"]["spent_usd"] == pytest.approx(lab.billed_usd)


def test_any_replica_takes_over_a_batch_and_cancelling_keeps_its_paid_rows(direct, tmp_path):
    out, calling = tmp_path / "out", ("prompt-dispatcher", "news-labeler")
    with (
        OpenAIStandIn(holding=True) as lab,
        Cluster(tmp_path / "cluster", lab.endpoints(), env=QUICK) as cluster,
    ):
        audit = lab.audit_file(tmp_path, MODELS, deployed=True, **AUDIT)
        command = ["run", audit, "--out", out, "--server", cluster.url]
        env = cluster.environment | {"POLAUDIT_TOKEN": cluster.token}
        trap = Trap(lab, "upload")
        client = Daemon([POLAUDIT, *command, "--no-wait"], tmp_path / "client.log", env)
        client.start()
        try:
            for next_step in ("after create", "get", None):
                eventually(trap.sprung.is_set, "the moment to kill")
                for service in calling:
                    assert cluster.replicas[service][0].kill() == -signal.SIGKILL
                trap.release()
                trap = Trap(lab, next_step)
                if next_step:
                    cluster.revive()
            cluster.replicas["news-labeler"][0].start()  # it polls the dispatcher's calls too
            assert client.finish() == 3, client.log()
        finally:
            client.kill()
        [summary], [batch] = cluster.api(), lab.batches
        waiting = len(batch.requests)
        assert summary["at_vendor"]["calls"] == waiting
        assert f'calls_at_vendor{{model="m"}} {waiting}' in get(f"{cluster.url}/metrics").text

        cluster.revive()
        assert polaudit("cancel", summary["id"], "--server", cluster.url, env=env).returncode == 0

        def has_paid_rows():
            [now] = cluster.api()
            counted = now["calls"]["done"] == len(lab.ledger) > waiting // 2
            return now["settled"] and not now["at_vendor"] and counted and now

        ended = eventually(has_paid_rows, "results with the cancelled batch's rows")
        assert (ended["state"], batch.status) == ("cancelled", "cancelled")
        assert ended["spent_usd"] == pytest.approx(lab.billed_usd)

        lab.holding = False
        assert polaudit(*command, env=env).returncode == 0
    assert (data_files(out), lab.purchases) == direct
    assert len(lab.batches) == 2
