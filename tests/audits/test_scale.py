"""What keeps an audit of hundreds of models linear, checked by counting and not by timing."""

import json
import uuid

import pytest

from polaudit.execution import clients as clients
from polaudit.runtime.database import migrate, open_database
from polaudit.runtime.embedded import embedded_postgres
from polaudit.runtime.ledger import Progress
from polaudit.runtime.sql import sql
from tests.support.audits import ITEMS, run, statuses
from tests.support.stand_in import StandIn

pytestmark = pytest.mark.slow

ROWS = 400


def wasted_comparisons(node):
    own = node.get("Rows Removed by Join Filter", 0) * node["Actual Loops"]
    return own + sum(map(wasted_comparisons, node.get("Plans", [])))


def array(values):
    return "'{" + ",".join(map(str, values)) + "}'"


@pytest.mark.parametrize("plan", ["force_generic_plan", "force_custom_plan"])
@pytest.mark.parametrize("statistics", ["stale", "fresh"])
async def test_many_leases_are_renewed_without_comparing_all_pairs(tmp_path, plan, statistics):
    ids = [uuid.uuid4() for _ in range(10 * ROWS)]
    held = ids[:ROWS]
    progress = Progress(ended=1).columns() | {"state": "leased", "reserved_usd": 0, "items": 1}
    rows = [progress | {"id": str(one), "lease": str(one), "stored_replies": 0} for one in held]
    given = {
        "calls": "'{}'",
        "ids": array(held),
        "rows": f"'{json.dumps(rows)}'",
        "lease_seconds": "60",
        "republish_seconds": "60",
        "channel": "'work'",
    }
    arguments = ", ".join(sql.driver_adapter.maybe_order_params("write_batch", given))
    async with embedded_postgres(tmp_path) as dsn, open_database(dsn) as database:
        await migrate(database)
        async with database.dedicated() as connection:
            await connection.execute(
                f"""insert into audits values ('a', 'a', '', '', 'running');
                insert into work (id, audit_id, stage, message, state)
                select unnest({array(ids)}::uuid[]), 'a', 'questions', '', 'waiting';
                analyze work;
                update work set state = 'leased', lease = id where id = any({array(held)});
                {"analyze work;" if statistics == "fresh" else ""}
                set plan_cache_mode = {plan};
                prepare renew as {sql.write_batch.sql}"""
            )
            explained = await connection.fetchval(
                f"explain (analyze, format json) execute renew({arguments})"
            )
            assert await connection.fetchval("select count(deadline) from work") == ROWS
    assert wasted_comparisons(json.loads(explained)[0]["Plan"]) < ROWS


def test_models_share_scarce_helpers_and_every_item_is_asked_once(tmp_path, monkeypatch):
    monkeypatch.setattr(clients, "WAITING_HELPERS", 0)
    with StandIn(delay=0.01) as lab:
        audit = lab.audit_file(tmp_path, ["a", "b", "c"], runs=4, concurrency=16, max_in_flight=20)
        assert run(audit, tmp_path / "out").state == "finished"
    assert lab.calls() == statuses(tmp_path / "out")["answered"] == 3 * 4 * ITEMS
