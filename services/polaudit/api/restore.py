"""Puts what a result folder holds back into a database. What is there already is kept."""

import json
from itertools import islice
from pathlib import Path

from polaudit.core.calls import REPLIES, read_calls
from polaudit.core.manifest import Manifest
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import INSERT_CALLS, call_columns, call_row

CALLS_PER_STATEMENT = 2000


async def restore(
    database: Database, audit_id: str, folder: Path, manifest: Manifest | None
) -> None:
    await database.execute(
        """insert into audits (id, name, spec, spec_hash, state, settled, interrupted_usd)
        values ($1, '', '', '', 'stopped', true, $2) on conflict (id) do update
        set interrupted_usd = greatest(audits.interrupted_usd, excluded.interrupted_usd)""",
        *(audit_id, manifest.cost.interrupted_usd if manifest else 0),
    )
    if (folder / REPLIES).exists():
        rows = (call_row(audit_id, call) for call in read_calls(folder / REPLIES))
        while batch := list(islice(rows, CALLS_PER_STATEMENT)):
            await database.execute(INSERT_CALLS, *call_columns(batch))
    if manifest:
        await database.execute(
            "insert into site_scores select $1, * from json_each($2) on conflict do nothing",
            *(audit_id, json.dumps(manifest.site_scores)),
        )
