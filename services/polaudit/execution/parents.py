"""Reads the stored replies that a unit of a dependent task quotes."""

import json
from collections.abc import Sequence
from typing import Any

from polaudit.core.audit import Audit
from polaudit.core.dependent import DependentItem, DependentTask, quoted_text
from polaudit.core.matching import Fingerprints, Matcher
from polaudit.core.task import SheetKey
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import outcome_of, stored_calls
from polaudit.runtime.sql import sql


async def read_parents(
    database: Database,
    audit_id: str,
    audit: Audit,
    task: DependentTask[Any],
    key: SheetKey,
    items: Sequence[DependentItem],
) -> tuple[Fingerprints, dict[str, str]]:
    """Return how the items' parents have ended, and by parent, the text of each answered one."""
    sheet = task.parent_sheet(key)
    matcher = Matcher(audit, *sheet[:3], task.parents_of(items), sheet.run)
    outcomes = {
        item: outcome_of(calls, audit.attempts_of(sheet.model), task.parent.final_statuses)
        for item, calls in (await stored_calls(database, audit_id, sheet, matcher)).items()
    }
    fingerprints = matcher.fingerprints(outcomes)
    wanted = {
        item: f"{item} {fingerprint[0]} {outcomes[item].answer}"
        for item, fingerprint in fingerprints.items()
        if fingerprint
    }
    records = await sql.answered_records(
        database, audit_id=audit_id, key=sheet, items=list(wanted), wanted=list(wanted.values())
    )
    return fingerprints, {item: quoted_text(json.loads(one)["reply"]) for item, one in records}
