"""Puts what a result folder holds back into a database. What is there already is kept."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from polaudit.core.calls import REPLIES, Call, TornLineError, read_calls
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST, Manifest
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import INSERT_CALLS, call_batches, call_columns, call_row
from polaudit.runtime.store import detach_items

ROUNDING_USD = 1e-6


async def restore(
    database: Database, audit_id: str, folder: Path, manifest: Manifest | None
) -> None:
    """Raises InputError if calls that `audit.json` records are in neither file nor database."""
    await database.execute(
        """insert into audits (id, name, spec, spec_hash, state, settled, interrupted_usd)
        values ($1, '', $2, '', 'stopped', true, $3) on conflict (id) do update
        set interrupted_usd = greatest(audits.interrupted_usd, excluded.interrupted_usd),
            spec = coalesce(nullif(audits.spec, ''), excluded.spec)""",
        audit_id,
        detach_items(manifest.audit)[0] if manifest else "",
        manifest.cost.interrupted_usd if manifest else 0,
    )
    rows = (call_row(audit_id, call) for call in _whole_calls(folder / REPLIES))
    for batch in call_batches(rows):
        await database.execute(INSERT_CALLS, *call_columns(batch))
    if manifest:
        await _require_all_calls(database, audit_id, folder, manifest)
        await database.execute(
            "insert into site_scores select $1, * from json_each($2) on conflict do nothing",
            *(audit_id, json.dumps(manifest.site_scores)),
        )


def _whole_calls(path: Path) -> Iterator[Call]:
    """A torn last line is passed over, as the database may hold its call."""
    with contextlib.suppress(FileNotFoundError, TornLineError):
        yield from read_calls(path)


async def _require_all_calls(
    database: Database, audit_id: str, folder: Path, manifest: Manifest
) -> None:
    [(calls, spent)] = await database.fetch(
        "select count(*), coalesce(sum(cost_usd), 0) from calls where audit_id = $1", audit_id
    )
    if calls < manifest.totals.calls or spent < manifest.cost.spent_usd - ROUNDING_USD:
        raise InputError(
            f"{folder / REPLIES}: holds {calls:,} calls, and {MANIFEST} records more, so the rest "
            f"would be paid for again. Restore the file from a copy. If there is none, delete "
            f"{MANIFEST} to go on from the calls that are left."
        )
