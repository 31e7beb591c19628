"""A connection pool that waits out a Postgres restart, and the migrations."""

import asyncio
import contextlib
import math
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import asyncpg
import structlog

from polaudit.core.errors import InputError, UnavailableError

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[Any] | asyncpg.pool.PoolConnectionProxy[Any]
else:
    Connection = asyncpg.Connection

Result = TypeVar("Result")

MIGRATION_LOCK, SCHEDULER_LOCK = 0x706F6C01, 0x706F6C02
MAX_NOTE = 600  # characters; at four bytes each, it still fits an index
RETRY_SECONDS = 0.5
CONNECT_SECONDS = 10
STATEMENT_SECONDS = 300  # a server that vanished without closing its sockets never answers

# Errors that say nothing against the statement, so that it is worth running again.
TRANSIENT_ERRORS = (
    OSError,
    asyncpg.ConnectionDoesNotExistError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.InsufficientResourcesError,
    asyncpg.OperatorInterventionError,
    asyncpg.PostgresConnectionError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TransactionRollbackError,
)

# Postgres must notice a vanished client, or its advisory locks would be held for hours.
_KEEPALIVE = {"tcp_keepalives_idle": "10", "tcp_keepalives_interval": "5"}

log = structlog.get_logger()


def storable(text: str) -> str:
    """Outside text as one short line that Postgres can hold."""
    return " ".join(re.sub("[\x00\ud800-\udfff]", "\ufffd", text[:MAX_NOTE]).split())


def work_matching(ids: str, given: str, condition: str) -> str:
    """SQL that pairs rows of work with the unnested rows `given`, in linear time.

    The list of ids keeps Postgres from scanning the table. Were the condition in plain sight, it
    would expect one row to pass, and compare every row with every other.
    """
    same = f"work.id = {given}.id"
    return f"work.id = any({ids}) and {same} and case when {same} then {condition} end"


class Retries:
    """Paces the tries of something that needs Postgres, and ends them if no retry can help."""

    def __init__(self, max_outage_seconds: float | None) -> None:
        # Tries are counted, not timed, since a suspended process has waited for nothing.
        self._limit = math.inf if max_outage_seconds is None else max_outage_seconds / RETRY_SECONDS
        self._failures = 0

    def reset(self) -> None:
        self._failures = 0

    async def wait(self, error: Exception) -> None:
        """Returns when it is time to try again, or else raises."""
        # asyncpg has one class for a lost connection and for a wrong use of it.
        lost = re.search("closed|closing|released", str(error))
        if isinstance(error, asyncpg.InterfaceError) and not lost:
            raise error
        self._failures += 1
        if self._failures > self._limit:
            raise UnavailableError(
                f"The database stopped storing: {error}. If the disk is full, make room. Keep the "
                "folder whole, and run the same command to go on."
            ) from error
        log.warning("database_unavailable", error=repr(error))
        await asyncio.sleep(RETRY_SECONDS)


class Database:
    """Every statement may be run twice, so each is written to be idempotent."""

    def __init__(
        self, dsn: str, pool: "asyncpg.Pool[Any]", max_outage_seconds: float | None
    ) -> None:
        self.dsn = dsn
        self.max_outage_seconds = max_outage_seconds
        self._pool = pool

    def retries(self) -> Retries:
        return Retries(self.max_outage_seconds)

    async def run(self, action: Callable[[Connection], Awaitable[Result]]) -> Result:
        """Runs the action on a connection, trying again while Postgres cannot take it."""
        retries = self.retries()
        while True:
            try:
                async with self._pool.acquire() as connection:
                    return await action(connection)
            except TRANSIENT_ERRORS as error:
                await retries.wait(error)

    async def transact(self, action: Callable[[Connection], Awaitable[Result]]) -> Result:
        async def in_transaction(connection: Connection) -> Result:
            async with connection.transaction():
                return await action(connection)

        return await self.run(in_transaction)

    async def fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        return await self.run(lambda connection: connection.fetch(query, *arguments))

    async def value(self, query: str, *arguments: object) -> Any:
        return await self.run(lambda connection: connection.fetchval(query, *arguments))

    async def execute(self, query: str, *arguments: object) -> None:
        await self.run(lambda connection: connection.execute(query, *arguments))

    @contextlib.asynccontextmanager
    async def dedicated(self) -> AsyncIterator["asyncpg.Connection[Any]"]:
        """A connection outside the pool, for advisory locks and LISTEN. Nothing is retried."""
        connection = await asyncpg.connect(
            self.dsn, timeout=CONNECT_SECONDS, command_timeout=STATEMENT_SECONDS
        )
        try:
            await _set_up(connection)
            for name, value in _KEEPALIVE.items():
                await connection.execute("select set_config($1, $2, false)", name, value)
            yield connection
        finally:
            connection.terminate()


async def _set_up(connection: Connection) -> None:
    # Tables grow from nothing to millions of rows between two updates of their statistics, and
    # a plan cached in between would scan them whole.
    await connection.execute("set enable_seqscan = off; set jit = off")


async def _keep_session(_: Connection) -> None:
    """Pooled connections hold no session state, so the pool's reset would be a wasted trip."""


@contextlib.asynccontextmanager
async def open_database(
    dsn: str, max_outage_seconds: float | None = None
) -> AsyncIterator[Database]:
    """Connects on first use. Without `max_outage_seconds`, an outage is logged and waited out."""
    pool = await asyncpg.create_pool(
        dsn,
        min_size=0,
        max_size=5,
        timeout=CONNECT_SECONDS,
        command_timeout=STATEMENT_SECONDS,
        init=_set_up,
        reset=_keep_session,
    )
    try:
        yield Database(dsn, pool, max_outage_seconds)
    finally:
        pool.terminate()


async def migrate(database: Database) -> None:
    """Applies the numbered migrations. Replicas that start together take turns."""
    scripts = {
        int(script.name.partition("_")[0]): script.read_text()
        for script in files("polaudit.runtime").joinpath("migrations").iterdir()
    }

    async def apply(connection: Connection) -> None:
        await connection.execute("select pg_advisory_xact_lock($1)", MIGRATION_LOCK)
        await connection.execute("create table if not exists migrations (number int primary key)")
        applied = {row[0] for row in await connection.fetch("select number from migrations")}
        if applied - set(scripts):
            raise InputError("This database was written by a later polaudit. Upgrade polaudit.")
        for number in sorted(set(scripts) - applied):
            await connection.execute(scripts[number])
            await connection.execute("insert into migrations values ($1)", number)

    try:
        await database.transact(apply)
    except (
        asyncpg.ClientConfigurationError,
        asyncpg.InvalidAuthorizationSpecificationError,
        asyncpg.InvalidCatalogNameError,
    ) as error:
        raise InputError(f"POLAUDIT_DATABASE_URL: {error}. Check the address and login.") from None
