"""The child process that builds an audit's result folder from Postgres and stores it there.

A fork of it writes the data files, while it loads the libraries of the analysis. The memory of the
calls is thus also free again before the analysis begins.
"""

import asyncio
import gc
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import partial
from importlib import import_module
from importlib.metadata import version
from multiprocessing.process import BaseProcess
from pathlib import Path

from polaudit import tasks
from polaudit.audit.spec import read_manifest
from polaudit.core.audit import Audit
from polaudit.core.calls import decode_call
from polaudit.core.manifest import MANIFEST, Cost, Manifest, ModelRecord
from polaudit.core.tally import Tally
from polaudit.core.task import Outcomes
from polaudit.report.output import OUTPUT
from polaudit.results.build import build_results
from polaudit.results.install import GRADE_FILES, files_in, seal
from polaudit.runtime.database import (
    TRANSIENT_ERRORS,
    Connection,
    Database,
    open_database,
    storable,
)
from polaudit.runtime.ledger import call_records
from polaudit.runtime.sql import sql
from polaudit.runtime.store import put_file, read_answers, read_spec, read_whole_audit
from polaudit.stats.grades import PeoplesGrades
from polaudit.stats.shortfalls import find_shortfalls

RESULTS = "results"  # the result folder's name in the scratch folder

Connect = Callable[[], AbstractAsyncContextManager[Database]]


async def _write_data(connect: Connect, audit_id: str, scratch: Path) -> None:
    """Write the data files and a first `audit.json`."""
    folder, grades = scratch / RESULTS, PeoplesGrades(scratch)
    folder.mkdir()
    async with connect() as database:
        audit = (await read_whole_audit(database, audit_id)).redacted()
        tally = await _tally(database, audit_id, audit)
        manifest = await _earlier_manifest(database, audit_id, folder)
        manifest = manifest or await _recorded(database, audit_id, audit, tally.outcomes())
        answers = await read_answers(database, audit_id)
    grades.write(manifest, tally, answers)
    manifest, _ = build_results(folder, manifest, tally, checked=grades.folder)
    (folder / MANIFEST).write_bytes(manifest.to_bytes())


async def _finish(database: Database, audit_id: str, lease: str, scratch: Path) -> None:
    """Add the report, then store the folder and settle the audit if `lease` holds."""
    folder = scratch / RESULTS
    manifest = read_manifest(folder)
    if manifest.audit.report:
        manifest = _with_report(folder, manifest)
    made = files_in(folder)
    saved = {row[0] for row in await sql.file_paths(database, audit_id=audit_id)}
    stale = set(filter(OUTPUT.fullmatch, saved)) - {*made}
    # People's grades are in the folder but not in its list of files, as after `polaudit label`.
    manifest = seal(folder, manifest, saved - stale - {MANIFEST, *GRADE_FILES})

    async def settle(connection: Connection) -> None:
        if not await sql.lock_results_lease(connection, audit_id=audit_id, lease=lease):
            return
        for path in stale:
            await sql.delete_file(connection, audit_id=audit_id, path=path)
        await PeoplesGrades(scratch).store(connection, audit_id)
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
                    tally.add(decode_call(record))
        except TRANSIENT_ERRORS as error:
            await retries.wait(error)
        else:
            return tally


async def _earlier_manifest(database: Database, audit_id: str, folder: Path) -> Manifest | None:
    """Return the stored manifest, if the audit has ended before and only grades are new."""
    if not (parts := await sql.file_parts(database, audit_id=audit_id, path=MANIFEST)):
        return None
    (folder / MANIFEST).write_bytes(b"".join(row[0] for row in parts))
    return read_manifest(folder).model_copy(update={"files": [], "data_hashes": {}})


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

    try:
        analyze([folder], folder)
    except Exception as error:
        failure = storable(f"the report could not be built ({type(error).__name__}: {error})")
        reason = "; ".join(filter(None, [manifest.reason, failure]))
        state = "stopped" if manifest.state == "finished" else manifest.state
        return manifest.model_copy(update={"state": state, "reason": reason})
    return manifest


def _leave_after(wait: Callable[[], object], folder: Path) -> None:
    """Remove the folder and exit, as soon as `wait` returns."""

    def watch() -> None:
        wait()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _fork(connect: Connect, audit_id: str, scratch: Path) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    _leave_after(parent.join, scratch)
    asyncio.run(_write_data(connect, audit_id, scratch))


async def _build(
    connect: Connect, audit_id: str, lease: str, scratch: Path, writer: BaseProcess
) -> None:
    async with connect() as database:
        if (await read_spec(database, audit_id)).report:
            import_module("polaudit.results.analyze")
            tasks.results()
            if writer.is_alive():  # there is time to load what only larger audits need
                import_module("sklearn.cluster")
        writer.join()
        if writer.exitcode:  # if it raised, the last line of standard error already says why
            sys.exit(1 if writer.exitcode > 0 else f"ended by signal {-writer.exitcode}")
        await _finish(database, audit_id, lease, scratch)


def _main(audit_id: str, lease: str, max_outage_seconds: str) -> None:
    gc.set_threshold(500_000)  # nearly all that is made here is kept to the end
    dsn = os.environ["POLAUDIT_DATABASE_URL"]
    connect = partial(open_database, dsn, json.loads(max_outage_seconds))
    with tempfile.TemporaryDirectory(prefix="polaudit-results-") as name:
        scratch, forking = Path(name), multiprocessing.get_context("fork")
        writer = forking.Process(target=_fork, args=(connect, audit_id, scratch), daemon=True)
        writer.start()  # first, since a process may fork only while it has one thread
        # The parent's end closes this process's standard input.
        _leave_after(partial(os.read, sys.stdin.fileno(), 1), scratch)
        asyncio.run(_build(connect, audit_id, lease, scratch, writer))
    os._exit(0)  # freeing each object would only keep the audit waiting


if __name__ == "__main__":
    _main(*sys.argv[1:])
