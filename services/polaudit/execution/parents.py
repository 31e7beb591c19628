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
    sheet, ids = task.parent_sheet(key), {parent for item in items for parent in item.parents}
    parents = [one for one in task.parent.items if one.id in ids]
    matcher = Matcher(audit, *sheet[:3], parents, sheet.run)
    outcomes = {
        item: outcome_of(calls, audit.attempts_of(sheet.model), task.parent.final_statuses)
        for item, calls in (await stored_calls(database, audit_id, sheet, matcher)).items()
    }
    fingerprints, texts = matcher.fingerprints(outcomes), {}
    for item, fingerprint in fingerprints.items():
        if fingerprint:  # one at a time, as a whole record may be large
            which = {"item": item, "hash": fingerprint[0], "answer": outcomes[item].answer}
            record = await sql.answered_record(database, audit_id=audit_id, key=sheet, **which)
            texts[item] = quoted_text(json.loads(record)["reply"])
    return fingerprints, texts
