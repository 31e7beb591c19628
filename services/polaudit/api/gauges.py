"""The metrics that describe the whole deployment, read from Postgres at each scrape."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import get_args

from polaudit.contracts.stages import MESSAGE_TYPES
from polaudit.core.status import State
from polaudit.runtime import metrics
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql

_OPEN_STATES = ("blocked", "waiting", "published", "leased", "parked")


async def refresh_gauges(database: Database) -> None:
    """Set the gauges of work, batches, audits, re-audits, idle time and budget use."""
    work = await sql.open_work_counts(database)
    audits = dict(await sql.audit_state_counts(database))
    recent = await sql.recent_audits(database)
    reaudits = await sql.latest_reaudits(database)
    batched = defaultdict(list)
    for row in await sql.calls_at_vendor(database, ids=None):
        batched[row["model"]].append(row)

    rows = {(stage, state): count for stage, state, count in work}
    for stage in MESSAGE_TYPES:
        for state in _OPEN_STATES:
            metrics.WORK.labels(stage, state).set(rows.get((stage, state), 0))
    for state in get_args(State):
        metrics.AUDITS.labels(state).set(audits.get(state, 0))
    metrics.AT_VENDOR.clear()
    metrics.BATCH_AGE.clear()
    for model, out in batched.items():
        metrics.AT_VENDOR.labels(model).set(sum(row["calls"] for row in out))
        age = datetime.now(UTC) - min(row["since"] for row in out)
        metrics.BATCH_AGE.labels(model).set(age.total_seconds())
    metrics.REAUDIT.clear()
    metrics.MOVED.clear()
    for series, audit_id, verdict, moved in reaudits:
        metrics.REAUDIT.labels(series, audit_id, verdict).set(1)
        for model in moved:
            metrics.MOVED.labels(series, audit_id, model).set(1)
    metrics.IDLE.clear()
    metrics.BUDGET_USED.clear()
    for audit in recent:
        if not audit["settled"]:
            metrics.IDLE.labels(audit["id"]).set(audit["idle_seconds"])
        if audit["budget_used"] is not None:
            metrics.BUDGET_USED.labels(audit["id"]).set(audit["budget_used"])
