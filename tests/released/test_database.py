"""A database of 0.1.0 that was killed in mid-audit."""

import json

import pytest

import polaudit
from tests.released.fixtures import load_killed, sql, unpack
from tests.support.audits import replies
from tests.support.cluster import QUICK, Postgres, Replica
from tests.support.command import environment
from tests.support.daemons import eventually, free_port

pytestmark = pytest.mark.slow

TOKEN = "a-token-for-the-tests"


def load(database):
    """Gives the audit's id, and the calls that it had stored."""
    load_killed(database.dsn)
    assert {"leased", "published"} <= set(sql(database.dsn, "select state from work").split())
    stored = sql(database.dsn, "select record from calls").splitlines()
    return sql(database.dsn, "select id from audits").strip(), list(map(json.loads, stored))


def attempt(call):
    return tuple(call[name] for name in ("model", "task", "condition", "run", "item", "attempt"))


def check_resumed(folder, stored, lab):
    """Every stored call is still there, and the endpoint was asked only for others."""
    calls, paid = replies(folder), {one["id"] for one in stored}
    new = [one for one in calls if one["id"] not in paid]
    assert len(calls) - len(new) == len(stored) > 100
    assert len(new) == lab.calls() > 0
    replied = {attempt(one) for one in stored if one["status"] != "failed"}
    assert replied.isdisjoint(map(attempt, new))
    answered = {attempt(one)[:-1] for one in stored if one["status"] == "answered"}
    assert answered.isdisjoint(attempt(one)[:-1] for one in new)
    assert polaudit.verify(folder).differences == []


def test_run_resumes_it_and_the_result_compares_with_a_released_export(lab, inputs, tmp_path):
    folder = tmp_path / "killed"
    with Postgres(folder / ".state") as database:
        audit_id, stored = load(database)
    (folder / ".state" / "audit-id").write_text(f"{audit_id}\n")
    assert polaudit.run(inputs / "killed.yaml", folder, yes=True, quiet=True).complete
    check_resumed(folder, stored, lab)

    for name in ("finished", "export"):
        comparison = polaudit.compare(unpack(name, tmp_path), folder, models=("steady", "steady"))
        assert set(comparison.changes["change"].dropna()) == {0}


def test_a_deployment_migrates_it_and_carries_on(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("POLAUDIT_TOKEN", TOKEN)
    with Postgres(tmp_path / "database") as database:
        audit_id, stored = load(database)
        # Leases run out during an upgrade, whatever this machine's clock says.
        sql(database.dsn, "update work set deadline = now() where deadline is not null")
        port, endpoints = free_port(), json.dumps(lab.endpoints(concurrency=2))
        env = environment(POLAUDIT_DATABASE_URL=database.dsn, POLAUDIT_ENDPOINTS=endpoints, **QUICK)
        server = Replica("all", tmp_path, env, port=port, arguments=["serve", "--port", port])
        server.start()
        try:
            server.wait_until_ready()
            eventually(lambda: polaudit.status(server.url)["settled"].all(), "the audit", 120)
            results = polaudit.download(audit_id, tmp_path / "out", server.url)
        finally:
            server.stop()
    assert results.manifest.state == "finished" or "calls failed" in results.manifest.reason
    assert "unasked" not in {*results.answers["status"], *results.labels["status"]}
    check_resumed(results.folder, stored, lab)
