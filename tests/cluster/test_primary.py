"""What a failover leaves behind: hosts that are silent or read-only, and audits that are lost."""

import asyncio
import socket
from datetime import UTC, datetime

import psutil
import pytest

from polaudit.core.errors import InputError
from polaudit.runtime import primary
from polaudit.runtime.database import migrate, open_database
from polaudit.runtime.sql import sql
from tests.support.cluster import Postgres
from tests.support.postgres_proxy import PostgresProxy

pytestmark = pytest.mark.slow

BACKEND = "select pg_backend_pid()"


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as postgres:
        yield postgres


async def test_hosts_that_are_silent_or_hang_up_are_passed_over(postgres, monkeypatch):
    monkeypatch.setattr(primary, "CONNECT_SECONDS", 5)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        PostgresProxy() as hanging_up,
        PostgresProxy(postgres) as working,
    ):
        hosts = f"127.0.0.1:{silent.getsockname()[1]},{hanging_up.address},{working.address}"
        dsn = f"postgresql://polaudit:a,b@{hosts}/postgres?sslmode=disable"
        async with open_database(dsn, 5) as database:
            assert await database.fetchval("select 1") == 1
            async with database.dedicated() as connection:
                assert await connection.fetchval("select 1") == 1
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):  # it was tried only the first time
            silent.accept()


async def test_a_malformed_address_is_refused_without_showing_it():
    async with open_database("postgresql://127.0.0.1:secret/word@127.0.0.1/name", 1) as database:
        with pytest.raises(InputError, match="percent-encoded") as refusal:
            await migrate(database)
    assert "secret" not in str(refusal.value)


async def test_connections_to_a_server_that_turned_read_only_are_replaced(postgres):
    async with open_database(postgres.dsn, 5) as database:
        fenced = await database.fetchval(BACKEND)
        await database.execute("set default_transaction_read_only = on")

        await database.execute("create table written ()")

        assert await database.fetchval(BACKEND) != fenced


async def test_a_statement_that_gets_no_answer_is_run_on_a_new_connection(postgres, monkeypatch):
    monkeypatch.setattr(primary, "STATEMENT_SECONDS", 5)
    async with open_database(postgres.dsn, 5) as database:
        frozen = psutil.Process(await database.fetchval(BACKEND))
        frozen.suspend()
        try:
            async with asyncio.timeout(60):
                assert await database.fetchval(BACKEND) != frozen.pid
        finally:
            frozen.resume()


async def test_work_for_an_audit_that_the_standby_lacks_harms_no_other(postgres):
    def call(audit_id):
        key = (audit_id, "model", "task", "baseline", 1, "item", "hash", 1, "")
        return (*key, "answered", "a", 0, 0, 1, 1, datetime.now(UTC), "{}", 1)

    async with open_database(postgres.dsn, 5) as database:
        await migrate(database)
        await database.execute("insert into audits values ('kept', '', '', '', 'running')")
        calls = [call("lost"), call("kept")]
        no_leases = {"ids": [], "rows": "[]", "channel": "work"}

        await sql.write_batch(
            database, calls=calls, lease_seconds=1, republish_seconds=1, **no_leases
        )
        await sql.insert_calls(database, calls=calls)
        await sql.add_notice(database, audit_id="lost", text="Dead letter", shortfall=True)

        assert await database.fetchval("select array_agg(audit_id) from calls") == ["kept"]
        assert await database.fetchval("select array_agg(shortfall) from notices") == [False]
