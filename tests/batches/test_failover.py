"""A standby that lags is promoted just after a batch is bought."""

import asyncio
import contextlib

import pytest

from polaudit.api.scheduler.submission import submit
from polaudit.app import local_run
from tests.support.audits import run, short_instrument, statuses
from tests.support.cluster import Postgres
from tests.support.postgres_proxy import PostgresProxy
from tests.support.stand_in import error, steady
from tests.support.stand_in_batches import OpenRouterStandIn

pytestmark = pytest.mark.slow


def fails_once(asked):
    return error(500) if "Statement 3." in asked.user and asked.repeat == 1 else steady(asked)


def test_a_batch_that_the_standby_never_heard_of_is_not_bought_again(tmp_path, monkeypatch):
    standby, known = Postgres(tmp_path / "standby"), []
    with (
        Postgres(tmp_path / "primary") as primary,
        PostgresProxy(primary) as proxy,
        OpenRouterStandIn({"m": fails_once}) as lab,
        contextlib.ExitStack() as stack,
    ):

        async def submit_and_copy(*arguments, **options):
            await submit(*arguments, **options)
            await asyncio.to_thread(primary.standby, standby.folder)

        def fail_over():
            primary.kill()
            standby.start()
            known.append(standby.value("select count(*) from batch_requests"))
            standby.value("select pg_promote()")
            proxy.server = standby

        async def fault(step, _):
            if step == "after create" and len(lab.batches) == 1:
                await asyncio.to_thread(fail_over)

        stack.callback(standby.stop)
        lab.fault = fault
        dsn = f"postgresql://polaudit@{proxy.address}/postgres?sslmode=disable"
        monkeypatch.setattr(local_run, "embedded_postgres", lambda _: contextlib.nullcontext(dsn))
        monkeypatch.setattr(local_run, "submit", submit_and_copy)
        monkeypatch.setattr(local_run, "DATABASE_OUTAGE_SECONDS", None)
        models = [{"id": "m", "price": {"input": 2, "output": 8}}]
        instruments = [short_instrument(tmp_path, 6)]
        audit = lab.audit_file(tmp_path, models, instruments=instruments, budget_usd=100)
        status = run(audit, tmp_path / "out")

    assert known == [0]
    assert (status.state, statuses(tmp_path / "out")) == ("finished", {"answered": 6})
    # The second batch, of the row that failed, is looked for too, and then bought.
    assert [len(batch.requests) for batch in lab.batches] == [5, 1]
    assert [one.batch for one in lab.ledger].count(None) == 2  # the ordinary call is repeated
