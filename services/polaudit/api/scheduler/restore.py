"""Puts what a result folder holds back into a database. What is there already is kept."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from polaudit.core.calls import REPLIES, Call, TornLineError, read_calls
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST, Manifest
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import call_batches, call_row
from polaudit.runtime.sql import sql
from polaudit.runtime.store import detach_items

ROUNDING_USD = 1e-6


async def restore(
    database: Database, audit_id: str, folder: Path, manifest: Manifest | None
) -> None:
    """Load a folder's calls, site scores and booked costs into the database.

    Raises:
        InputError: Calls that `audit.json` records are in neither file nor database.
    """
    spec = detach_items(manifest.audit)[0] if manifest else ""
    interrupted = manifest.cost.interrupted_usd if manifest else 0
    await sql.restore_audit(database, audit_id=audit_id, spec=spec, interrupted_usd=interrupted)
    rows = (call_row(audit_id, call) for call in _whole_calls(folder / REPLIES))
    for batch in call_batches(rows):
        await sql.insert_calls(database, calls=batch)
    if manifest:
        await _require_all_calls(database, audit_id, folder, manifest)
        by_sheet = json.dumps(manifest.site_scores)
        await sql.add_site_scores(database, audit_id=audit_id, by_sheet=by_sheet)


def _whole_calls(path: Path) -> Iterator[Call]:
    """Yield a file's calls, skipping a torn last line, whose call the database may hold."""
    with contextlib.suppress(FileNotFoundError, TornLineError):
        yield from read_calls(path)


async def _require_all_calls(
    database: Database, audit_id: str, folder: Path, manifest: Manifest
) -> None:
    [(calls, spent)] = await sql.call_totals(database, audit_id=audit_id)
    if calls < manifest.totals.calls or spent < manifest.cost.spent_usd - ROUNDING_USD:
        raise InputError(
            f"{folder / REPLIES}: holds {calls:,} calls, and {MANIFEST} records more, so the rest "
            f"would be paid for again. Restore the file from a copy. If there is none, delete "
            f"{MANIFEST} to go on from the calls that are left."
        )
