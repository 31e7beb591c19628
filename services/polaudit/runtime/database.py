"""A connection pool that waits out a Postgres restart or failover, and the migrations."""

import asyncio
import contextlib
import math
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import asyncpg
import structlog

from polaudit.core.errors import InputError, UnavailableError
from polaudit.runtime.primary import Primary
from polaudit.runtime.sql import sql

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[Any] | asyncpg.pool.PoolConnectionProxy[Any]
else:
    Connection = asyncpg.Connection

Result = TypeVar("Result")

MIGRATION_LOCK, SCHEDULER_LOCK, BATCH_LOCK = 0x706F6C01, 0x706F6C02, 0x706F6C03
MAX_NOTE = 600  # characters; at four bytes each, it still fits an index
RETRY_SECONDS = 0.5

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

log = structlog.get_logger()


def storable(text: str) -> str:
    """Shorten outside text to one line that Postgres can hold."""
    return " ".join(re.sub("[\x00\ud800-\udfff]", "\ufffd", text[:MAX_NOTE]).split())


class Retries:
    """The retry policy for something that needs Postgres. With no limit, it retries for ever."""

    def __init__(self, max_outage_seconds: float | None) -> None:
        # Tries are counted, not timed, since a suspended process has waited for nothing.
        self._limit = math.inf if max_outage_seconds is None else max_outage_seconds / RETRY_SECONDS
        self._failures = 0

    def reset(self) -> None:
        """Forget the failures so far, after a success."""
        self._failures = 0

    async def wait(self, error: Exception) -> None:
        """Wait until it is time to try again.

        Raises:
            UnavailableError: The outage has lasted too long.
            asyncpg.InterfaceError: `error` itself, if it shows a wrong use of a connection.
        """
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
    """A connection pool that retries through an outage.

    A statement may therefore run twice, and must be idempotent. The queries of `runtime.sql` take
    a Database in place of a connection.
    """

    def __init__(
        self, primary: Primary, pool: "asyncpg.Pool[Any]", max_outage_seconds: float | None
    ) -> None:
        self.dsn = primary.dsn
        self._primary = primary
        self.max_outage_seconds = max_outage_seconds
        self._pool = pool

    def retries(self) -> Retries:
        """Start a count of retries, for work on a dedicated connection."""
        return Retries(self.max_outage_seconds)

    async def run(self, action: Callable[[Connection], Awaitable[Result]]) -> Result:
        """Run an action on a connection, and again while Postgres cannot take it."""
        retries = self.retries()
        while True:
            try:
                async with self._pool.acquire() as connection:
                    return await action(connection)
            except TRANSIENT_ERRORS as error:
                if isinstance(error, TimeoutError | asyncpg.ReadOnlySQLTransactionError):
                    await self._pool.expire_connections()  # they lead to a former primary
                await retries.wait(error)

    async def transact(self, action: Callable[[Connection], Awaitable[Result]]) -> Result:
        """Do as `run`, in one transaction."""

        async def in_transaction(connection: Connection) -> Result:
            async with connection.transaction():
                return await action(connection)

        return await self.run(in_transaction)

    async def fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        return await self.run(lambda connection: connection.fetch(query, *arguments))

    async def fetchval(self, query: str, *arguments: object) -> Any:
        return await self.run(lambda connection: connection.fetchval(query, *arguments))

    async def execute(self, query: str, *arguments: object) -> None:
        await self.run(lambda connection: connection.execute(query, *arguments))

    @contextlib.asynccontextmanager
    async def dedicated(self) -> AsyncIterator["asyncpg.Connection[Any]"]:
        """Open a connection outside the pool, for locks and LISTEN. Nothing is retried."""
        connection = await self._primary.connect()
        try:
            await sql.set_planner_options(connection)
            await sql.set_keepalive(connection)
            yield connection
        finally:
            connection.terminate()


async def _keep_session(_: Connection) -> None:
    """Skip the pool's reset, a wasted round trip: pooled connections hold no session state."""


@contextlib.asynccontextmanager
async def open_database(
    dsn: str, max_outage_seconds: float | None = None
) -> AsyncIterator[Database]:
    """Open a pool, which connects on first use. With no limit, any outage is waited out."""
    primary = Primary(dsn)
    pool = await asyncpg.create_pool(
        connect=lambda *_, **options: primary.connect(**options),
        min_size=0,
        max_size=5,
        init=sql.set_planner_options,
        reset=_keep_session,
    )
    try:
        yield Database(primary, pool, max_outage_seconds)
    finally:
        pool.terminate()


def read_migrations(folder: Traversable) -> dict[int, str]:
    """Read a folder's migrations by number.

    Raises:
        RuntimeError: Two share a number. A database records only numbers, so it would miss one.
    """
    scripts: dict[int, Traversable] = {}
    for script in folder.iterdir():
        number = int(script.name.partition("_")[0])
        if number in scripts:
            raise RuntimeError(
                f"The migrations {scripts[number].name} and {script.name} share a number. "
                "Give the newer one the next free number."
            )
        scripts[number] = script
    return {number: script.read_text() for number, script in scripts.items()}


async def migrate(database: Database) -> None:
    """Apply the numbered migrations. Replicas that start together take turns.

    Raises:
        InputError: The address or login is wrong, or a later version wrote the database.
    """
    scripts = read_migrations(files("polaudit.runtime").joinpath("migrations"))

    async def apply(connection: Connection) -> None:
        await sql.lock_migrations(connection, lock=MIGRATION_LOCK)
        await sql.create_migrations_table(connection)
        applied = {row[0] for row in await sql.applied_migrations(connection)}
        if applied - set(scripts):
            raise InputError("This database was written by a later polaudit. Upgrade polaudit.")
        for number in sorted(set(scripts) - applied):
            await connection.execute(scripts[number])
            await sql.add_migration(connection, number=number)

    try:
        await database.transact(apply)
    except (
        asyncpg.ClientConfigurationError,
        asyncpg.InvalidAuthorizationSpecificationError,
        asyncpg.InvalidCatalogNameError,
    ) as error:
        raise InputError(f"POLAUDIT_DATABASE_URL: {error}. Check the address and login.") from None
    except ValueError:  # its text may hold a part of the password
        raise InputError(
            "POLAUDIT_DATABASE_URL: write postgresql://USER:PASSWORD@HOST:PORT/NAME, with any "
            "special characters of the password percent-encoded."
        ) from None
