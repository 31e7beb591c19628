"""The services of 0.1.0 are replaced by today's in mid-audit, on the same Postgres and Kafka."""

import compileall
import signal
import subprocess
from types import MappingProxyType

import pytest

from tests.cluster.audits import CONCURRENCY, MODELS, Audit
from tests.support.cluster import Cluster
from tests.support.command import rows
from tests.support.daemons import eventually
from tests.support.needs import ROOT, need

pytestmark = pytest.mark.slow

RELEASE = "747f61e"
SCHEMA = "select max(number) from migrations"


class WithFinishedSheets(Audit):
    before_holding = MappingProxyType({"prompt-dispatcher": 130, "news-labeler": 12})


@pytest.fixture
def released(tmp_path):
    """The setting under which `polaudit` is that of the release."""
    archive = subprocess.run(["git", "archive", RELEASE, "services"], cwd=ROOT, capture_output=True)
    need(archive.stdout, "the repository's history", "git fetch --unshallow")
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive.stdout, check=True)
    compileall.compile_dir(tmp_path / "services", quiet=1)  # or each service would do so anew
    return {"PYTHONPATH": str(tmp_path / "services")}


def upgrade_midway(cluster, audit, today):
    """One calling service is drained and the other killed, so rows are left in every state."""
    [api], [dispatcher], [labeler], [scorer], [stats] = cluster.replicas.values()
    assert (scorer.stop(), stats.stop()) == (0, 0)
    audit.run_to_middle()
    assert cluster.postgres.value(SCHEMA) == 2

    dispatcher.process.terminate()
    dispatcher.wait_until_it_says("draining")
    # As under `helm upgrade`, the first new service migrates while old ones still store calls.
    stats.env["PYTHONPATH"] = today
    stats.start()
    stats.wait_until_ready()
    assert cluster.postgres.value(SCHEMA) > 2
    audit.let_through(asked for asked in audit.held if asked.options)
    assert dispatcher.finish() == 0
    eventually(lambda: audit.count("work", "stage = 'questions' and state = 'published'"), "work")
    assert api.stop() == 0
    assert labeler.kill() == -signal.SIGKILL
    for stage, state in [("questions", "done"), ("sheets", "published"), ("articles", "leased")]:
        assert audit.count("work", f"stage = '{stage}' and state = '{state}'")

    for replica in cluster.all_replicas:
        replica.env["PYTHONPATH"] = today
    cluster.revive()


def test_an_audit_of_the_release_is_finished_by_todays_services(lab, released, tmp_path):
    # Nothing is sent again, so the audit ends only if the release's own messages are handled.
    env = {**released, "POLAUDIT_REPUBLISH_SECONDS": 3600}
    with Cluster(tmp_path / "cluster", lab.endpoints(concurrency=CONCURRENCY), env=env) as cluster:
        today = cluster.environment.get("PYTHONPATH", "")
        cluster.environment |= released  # for the command that submits the audit
        audit = WithFinishedSheets(cluster, lab, tmp_path)
        try:
            upgrade_midway(cluster, audit, today)
            audit.release()
            eventually(lambda: cluster.api(f"/{audit.id}")["settled"], "the audit")
            cluster.environment["PYTHONPATH"] = today
            audit.command("download", audit.id)
            audit.check(killed="news-labeler")
        finally:
            audit.close()
        status = cluster.api(f"/{audit.id}")

    answers = [*rows(audit.out / "answers.csv"), *rows(audit.out / "labels.csv")]
    assert status["calls"]["done"] == len(answers)
    for model in status["models"]:
        statuses = [row["status"] for row in answers if row["model"] == model["name"]]
        assert model["usable"] == statuses.count("answered")
        assert model["refused"] == statuses.count("refused") > 0
        assert model["sheets"]["done"] == model["sheets"]["total"] > 0
    assert len(status["models"]) == len(MODELS)
