"""The child process that builds an audit's result folder from Postgres and stores it there."""

import asyncio
import gc
import json
import os
import shutil
import sys
import tempfile
import threading
from importlib.metadata import version
from pathlib import Path

from polaudit.core.audit import Audit
from polaudit.core.manifest import MANIFEST, Cost, Manifest, ModelRecord
from polaudit.core.tally import Tally
from polaudit.core.task import Outcomes
from polaudit.results.build import build_results
from polaudit.results.install import seal
from polaudit.runtime.database import (
    TRANSIENT_ERRORS,
    Connection,
    Database,
    open_database,
    storable,
)
from polaudit.runtime.ledger import call_records
from polaudit.runtime.sql import sql
from polaudit.runtime.store import put_file, read_whole_audit
from polaudit.stats.shortfalls import find_shortfalls


async def build(database: Database, audit_id: str, lease: str, folder: Path) -> None:
    """Build the results in `folder`, then store them and settle the audit if `lease` holds."""
    audit = (await read_whole_audit(database, audit_id)).redacted()
    tally = await _tally(database, audit_id, audit)
    manifest = await _recorded(database, audit_id, audit, tally.outcomes())
    manifest, _ = build_results(folder, manifest, tally)
    del tally  # the analysis needs the memory
    if audit.report:
        manifest = _with_report(folder, manifest)
    made = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    saved = await sql.file_paths(database, audit_id=audit_id)
    manifest = seal(folder, manifest, {row[0] for row in saved} - {MANIFEST})

    async def settle(connection: Connection) -> None:
        if not await sql.lock_results_lease(connection, audit_id=audit_id, lease=lease):
            return
        for path in {*made, MANIFEST}:
            with (folder / path).open("rb") as content:
                await put_file(connection, audit_id, path, content)
        state, reason = manifest.state, manifest.reason
        await sql.settle_audit(connection, audit_id=audit_id, state=state, reason=reason)

    await database.transact(settle)


async def _tally(database: Database, audit_id: str, audit: Audit) -> Tally:
    retries = database.retries()
    while True:
        tally = Tally(audit)
        try:
            async for records in call_records(database, audit_id, last=audit.dependent_tasks):
                for record in records:
                    tally.add(json.loads(record))
        except TRANSIENT_ERRORS as error:
            await retries.wait(error)
        else:
            return tally


async def _recorded(
    database: Database, audit_id: str, audit: Audit, outcomes: Outcomes
) -> Manifest:
    """Return the manifest, with all that does not follow from the calls alone."""
    [row] = await sql.audit_ending(database, audit_id=audit_id)
    stopped = dict(await sql.stop_reasons(database, audit_id=audit_id))
    notices = await sql.notices(database, audit_id=audit_id)
    site_scores = await sql.site_scores(database, audit_id=audit_id)
    shortfalls = [row["reason"]] if row["reason"] else []
    shortfalls += find_shortfalls(audit, outcomes, stopped)
    shortfalls += [notice["text"].rstrip(".") for notice in notices if notice["shortfall"]]
    ending = "stopped" if shortfalls else "finished"
    return Manifest(
        polaudit_version=version("polaudit"),
        id=audit_id,
        state="cancelled" if row["state"] == "cancelled" else ending,
        reason="; ".join(shortfalls) or None,
        cost=Cost(interrupted_usd=round(row["interrupted_usd"], 8)),
        models={name: ModelRecord(stopped=reason) for name, reason in stopped.items()},
        site_scores={sheet: json.loads(scores) for sheet, scores in site_scores},
        notes=[notice["text"] for notice in notices if not notice["shortfall"]],
        audit=audit,
    )


def _with_report(folder: Path, manifest: Manifest) -> Manifest:
    """Add the report. If that fails, say so in the manifest, so the data is still delivered."""
    from polaudit.results.analyze import analyze  # slow to import, and not always wanted

    (folder / MANIFEST).write_bytes(manifest.to_bytes())
    try:
        analyze([folder], folder)
    except Exception as error:
        failure = storable(f"the report could not be built ({type(error).__name__}: {error})")
        reason = "; ".join(filter(None, [manifest.reason, failure]))
        state = "stopped" if manifest.state == "finished" else manifest.state
        return manifest.model_copy(update={"state": state, "reason": reason})
    return manifest


def _leave_with_parent(folder: Path) -> None:
    """Exit when the parent does, which closes this process's standard input."""
    os.read(sys.stdin.fileno(), 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


async def _main(audit_id: str, lease: str, max_outage_seconds: str) -> None:
    dsn = os.environ["POLAUDIT_DATABASE_URL"]
    with tempfile.TemporaryDirectory(prefix="polaudit-results-") as name:
        threading.Thread(target=_leave_with_parent, args=[Path(name)], daemon=True).start()
        async with open_database(dsn, json.loads(max_outage_seconds)) as database:
            await build(database, audit_id, lease, Path(name))


if __name__ == "__main__":
    gc.set_threshold(500_000)  # nearly all that is made here is kept to the end
    asyncio.run(_main(*sys.argv[1:]))
