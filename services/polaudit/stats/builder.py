"""The child process that builds an audit's result folder from Postgres and stores it there."""

import asyncio
import json
import os
import shutil
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from importlib.metadata import version
from pathlib import Path

from polaudit.core.audit import Audit
from polaudit.core.calls import USABLE
from polaudit.core.manifest import MANIFEST, Cost, Manifest, ModelRecord
from polaudit.core.tally import Tally
from polaudit.core.task import Outcomes
from polaudit.results.build import build_results
from polaudit.runtime.database import (
    TRANSIENT_ERRORS,
    Connection,
    Database,
    open_database,
    storable,
)
from polaudit.runtime.ledger import call_records
from polaudit.runtime.store import put_file, read_whole_audit

NAMED_MODELS = 3
_NO_USE = {"invalid", "truncated", "refused"}


async def build(database: Database, audit_id: str, lease: str, folder: Path) -> None:
    audit = (await read_whole_audit(database, audit_id)).redacted()
    tally = await _tally(database, audit_id, audit)
    manifest = await _recorded(database, audit_id, audit, tally.outcomes())
    manifest, _ = build_results(folder, manifest, tally)
    del tally  # the analysis needs the memory
    if audit.report:
        manifest = _with_report(folder, manifest)
    made = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    saved = await database.fetch("select distinct path from files where audit_id = $1", audit_id)
    files = sorted({*made, *(row[0] for row in saved)} - {MANIFEST})
    manifest = manifest.model_copy(update={"files": files})
    (folder / MANIFEST).write_bytes(manifest.to_bytes())

    async def settle(connection: Connection) -> None:
        held = (
            "select 1 from work where audit_id = $1 and stage = 'results' and lease = $2 for share"
        )
        if not await connection.fetchval(held, audit_id, lease):
            return
        for path in {*made, MANIFEST}:
            with (folder / path).open("rb") as content:
                await put_file(connection, audit_id, path, content)
        await connection.execute(
            "update audits set state = $2, reason = $3, settled = true, settled_at = now() "
            "where id = $1",
            *(audit_id, manifest.state, manifest.reason),
        )

    await database.transact(settle)


async def _tally(database: Database, audit_id: str, audit: Audit) -> Tally:
    retries = database.retries()
    while True:
        tally = Tally(audit)
        try:
            async for records in call_records(database, audit_id):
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
    [row] = await database.fetch(
        "select state, reason, interrupted_usd from audits where id = $1", audit_id
    )
    stopped = {
        row[0]: row[1]
        for row in await database.fetch(
            "select model, string_agg(distinct stop_reason, '; ') from lanes "
            "where audit_id = $1 and stop_reason is not null group by model",
            audit_id,
        )
    }
    notices = await database.fetch(
        "select * from notices where audit_id = $1 order by at", audit_id
    )
    site_scores = await database.fetch(
        "select sheet_hash, scores from site_scores where audit_id = $1 order by 1", audit_id
    )
    shortfalls = [row["reason"]] if row["reason"] else []
    shortfalls += _shortfalls(audit, outcomes, stopped)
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


def _shortfalls(audit: Audit, outcomes: Outcomes, stopped: dict[str, str]) -> list[str]:
    counts: dict[str, Counter[str]] = {model.name: Counter() for model in audit.models}
    by_condition: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for key, sheet in outcomes.items():
        by_condition[key[:3]].update(one.status for one in sheet.values())
        by_condition[key[:3]].update(["unasked"] * (len(audit.task(key.task).items) - len(sheet)))
        counts[key.model].update(one.status for one in sheet.values())
        counts[key.model]["unasked"] += len(audit.task(key.task).items) - len(sheet)
    by_reason = defaultdict(list)
    for model, count in counts.items():
        replied = count.total() - count["unasked"] - count["failed"]
        if model in stopped:
            by_reason[f"stopped: {stopped[model]}"].append(model)
        elif replied and not count["unasked"] and not any(count[status] for status in USABLE):
            by_reason["gave no usable answer"].append(model)
    for (model, task, condition), count in by_condition.items():
        unread = count["invalid"] + count["truncated"]
        usable = any(counts[model][status] for status in USABLE)
        if (
            usable
            and model not in stopped
            and unread > count["refused"]
            and count.keys() <= _NO_USE
        ):
            by_reason[f"gave no usable answer to {task} under {condition}"].append(model)
    shortfalls = [f"{_some(models)} {reason}" for reason, models in by_reason.items()]
    total = sum(counts.values(), Counter[str]())
    for status, phrase in {"failed": "failed", "unasked": "not yet made"}.items():
        if total[status]:
            shortfalls.append(f"{total[status]:,} of {total.total():,} calls {phrase}")
    return shortfalls


def _some(models: list[str]) -> str:
    more = f" and {len(models) - NAMED_MODELS} more" if len(models) > NAMED_MODELS else ""
    return ", ".join(models[:NAMED_MODELS]) + more


def _with_report(folder: Path, manifest: Manifest) -> Manifest:
    """A fault in the analysis must not keep the paid-for data from its owner."""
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
    os.read(sys.stdin.fileno(), 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


async def _main(audit_id: str, lease: str, patience: str) -> None:
    with tempfile.TemporaryDirectory(prefix="polaudit-results-") as name:
        threading.Thread(target=_leave_with_parent, args=[Path(name)], daemon=True).start()
        async with open_database(
            os.environ["POLAUDIT_DATABASE_URL"], json.loads(patience)
        ) as database:
            await build(database, audit_id, lease, Path(name))


if __name__ == "__main__":
    asyncio.run(_main(*sys.argv[1:]))
