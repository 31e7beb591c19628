"""A dump is taken in mid-audit and restored, with the commands of the docs."""

import os
import re

import pytest

from tests.cluster.audits import RESULTS, Audit, count_requests, reference
from tests.support.cluster import Cluster
from tests.support.daemons import eventually, run_checked
from tests.support.needs import ROOT, postgres_program

pytestmark = pytest.mark.slow

PAGE = ROOT / "docs/how-to/keep-a-deployment.md"


def run_documented(program, folder, **env):
    [line] = re.findall(rf"^{program} .*", PAGE.read_text(), re.M)
    path = f"{postgres_program(program).parent}{os.pathsep}{os.defpath}"
    run_checked("sh", "-c", line, cwd=folder, env={"PATH": path, **env})


def test_a_restored_audit_finishes_and_repeats_no_call_that_the_dump_holds(lab, tmp_path):
    with Cluster(tmp_path / "cluster", lab.endpoints(concurrency=8)) as cluster:
        audit = Audit(cluster, lab, tmp_path)
        try:
            audit.run_to_middle()
            run_documented("pg_dump", tmp_path, POLAUDIT_DATABASE_URL=cluster.postgres.dsn)
            dumped = count_requests(audit.asked) - count_requests(audit.held)
            audit.finish()  # so Kafka has delivered every message that the dump waits for
        finally:
            audit.close()

        for replica in cluster.all_replicas:
            replica.kill()
        cluster.postgres.fetch("create database restored")
        dsn = f"{cluster.postgres.dsn.rpartition('/')[0]}/restored"
        run_documented("pg_restore", tmp_path, NEW_DATABASE_URL=dsn)
        audit.asked.clear()
        for replica in cluster.all_replicas:
            replica.env["POLAUDIT_DATABASE_URL"] = dsn
        cluster.revive()
        eventually(lambda: cluster.api(f"/{audit.id}")["settled"], "the restored audit", 300)
        done = cluster.client("download", audit.id, "--out", tmp_path / "restored")

    results, requests = reference(Audit)
    assert done.returncode == 0, done.stderr
    assert {name: (tmp_path / "restored" / name).read_text() for name in RESULTS} == results
    assert 0 < dumped.total() < requests.total()
    assert count_requests(audit.asked) == requests - dumped
