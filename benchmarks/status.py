"""`make bench-large`: the time of a status request at 3,000 sheets and at 300,000."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import fmean, median

import httpx

from benchmarks.measuring import hardware, verdict
from polaudit.api.http.app import create_app
from polaudit.api.queries import AuditQueries
from polaudit.runtime.database import Database, migrate, open_database
from polaudit.runtime.embedded import embedded_postgres
from polaudit.runtime.settings import Settings
from tests.support.filled import fill

# Models, and the sheets of each of their three tasks.
SHAPES = {"few-sheets": (10, 100), "more-runs": (10, 10_000), "more-models": (1000, 100)}
ROUNDS, POLLERS = 20, 30


async def _milliseconds(action: Callable[[str], Awaitable[object]], audit_id: str) -> float:
    began = time.perf_counter()
    await action(audit_id)
    return 1000 * (time.perf_counter() - began)


async def measure(database: Database) -> None:
    for audit_id, (models, runs) in SHAPES.items():
        await fill(database, audit_id, models, runs)
    app = httpx.ASGITransport(create_app(database, Settings(), "token", submitting=False))
    headers = {"Authorization": "Bearer token"}
    afresh: dict[str, list[float]] = {name: [] for name in SHAPES}
    polled: dict[str, list[float]] = {name: [] for name in SHAPES}
    async with httpx.AsyncClient(transport=app, base_url="http://api", headers=headers) as client:

        async def request(audit_id: str) -> None:
            (await client.get(f"/v1/audits/{audit_id}")).raise_for_status()

        for name in SHAPES:
            await request(name)  # opens connections, and prepares statements
        for _ in range(ROUNDS):  # in turns, so that the machine's load falls on all alike
            next_round = time.monotonic() + 1
            for name in SHAPES:
                afresh[name].append(await _milliseconds(AuditQueries(database).status, name))
                polled[name] += [await _milliseconds(request, name) for _ in range(POLLERS)]
            await asyncio.sleep(next_round - time.monotonic())
    for name, (models, runs) in SHAPES.items():
        print(
            f"{models:,} models, {3 * models * runs:,} sheets: read afresh "
            f"{median(afresh[name]):.1f} ms, a request among {POLLERS} a second "
            f"{fmean(polled[name]):.1f} ms"
        )
    for words, times, average, name in [
        ("Read afresh, 100 times the runs", afresh, median, "more-runs"),
        ("A request, 100 times the runs", polled, fmean, "more-runs"),
        ("A request, 100 times the models", polled, fmean, "more-models"),
    ]:
        ratio = average(times[name]) / average(times["few-sheets"])
        verdict(words, ratio, "3 or less", ratio <= 3)


async def main() -> None:
    print(hardware())
    with tempfile.TemporaryDirectory(prefix="polaudit-bench-") as name:
        async with embedded_postgres(Path(name) / "state") as dsn, open_database(dsn) as database:
            await migrate(database)
            await measure(database)


if __name__ == "__main__":
    asyncio.run(main())
