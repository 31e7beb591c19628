"""The metrics that describe the whole deployment, read from Postgres at each scrape."""

from typing import get_args

from polaudit.contracts.stages import MESSAGE_TYPES
from polaudit.core.status import State
from polaudit.runtime import metrics
from polaudit.runtime.database import Database

_OPEN_STATES = ("waiting", "published", "leased")

_RECENT_AUDITS = """
select id, settled, (earlier_usd + interrupted_usd + cost_usd) / budget_usd as budget_used,
    extract(epoch from now() - greatest(submitted_at, advanced_at))::float8 as idle_seconds
from audits, lateral (
    select coalesce(sum(cost_usd), 0) as cost_usd, max(advanced_at) as advanced_at
    from work where audit_id = audits.id) as sums
where not settled or settled_at > now() - interval '1 hour'
"""


async def refresh_gauges(database: Database) -> None:
    work = await database.fetch(
        """select stage, work.state, count(*) from audits join work on audit_id = audits.id
        where not settled group by 1, 2"""
    )
    states = await database.fetch("select state, count(*) from audits group by 1")
    recent = await database.fetch(_RECENT_AUDITS)

    rows = {(stage, state): count for stage, state, count in work}
    for stage in MESSAGE_TYPES:
        for state in _OPEN_STATES:
            metrics.WORK.labels(stage, state).set(rows.get((stage, state), 0))
    audits = {row["state"]: row["count"] for row in states}
    for state in get_args(State):
        metrics.AUDITS.labels(state).set(audits.get(state, 0))
    metrics.IDLE.clear()
    metrics.BUDGET_USED.clear()
    for audit in recent:
        if not audit["settled"]:
            metrics.IDLE.labels(audit["id"]).set(audit["idle_seconds"])
        if audit["budget_used"] is not None:
            metrics.BUDGET_USED.labels(audit["id"]).set(audit["budget_used"])
