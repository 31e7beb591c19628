"""Stores an audit and lays out its work. Resuming and changing an audit are the same act."""

import uuid
from dataclasses import astuple

from polaudit.api.scheduler.backlog import Assignment, patience
from polaudit.api.scheduler.expiry import expire_leases
from polaudit.api.scheduler.planning import Prepared
from polaudit.api.scheduler.rereading import store_anew
from polaudit.audit.forecast import PromptSizes, max_call_usd
from polaudit.contracts.messages_pb2 import AskSheet, LabelArticles, ScoreSheet, Sheet
from polaudit.core.audit import Audit
from polaudit.core.errors import InputError
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.leases import WORK_CHANNEL
from polaudit.runtime.ledger import Progress
from polaudit.runtime.store import detach_items

_SUM_EARLIER = """
update audits set earlier_usd = greatest(0, stored.usd - current.usd),
    earlier_estimated_usd = greatest(0, stored.estimated - current.estimated)
from (select sum(coalesce(cost_usd, 0) + abandoned_usd) as usd, sum(abandoned_usd) as estimated
        from calls where audit_id = $1) as stored,
    (select sum(cost_usd) as usd, sum(estimated_usd) as estimated
        from work where audit_id = $1) as current
where id = $1
"""
_SET_LIMIT = """
update audits set limit_usd = $2::float8 + earlier_usd + interrupted_usd + (
    select coalesce(sum(cost_usd), 0) from work join lanes on lanes.id = lane_id
    where work.audit_id = $1 and limited)
where id = $1
"""

_WORK_COLUMNS = ["id", "audit_id", "stage", "message", "slot", "lane_id", "rank", "state", "items"]
_WORK_COLUMNS += Progress.__slots__

Lanes = dict[tuple[str, str], tuple[int, int]]  # model and task, to lane id and slot


class BusyError(InputError):
    """The audit is still at work, so it cannot be changed."""


async def submit(database: Database, audit_id: str, prepared: Prepared, *, take_over: bool) -> None:
    """`take_over` says that no worker from an earlier submission can still be alive."""
    audit, backlog = prepared.audit, prepared.backlog
    spec, items = detach_items(audit)
    # Without a budget, the limit covers the models whose cost was forecast.
    limited = {
        one.model
        for one in prepared.plan.models
        if audit.budget_usd is not None or (one.cost_usd and one.cost_usd[1])
    }

    async def store(connection: Connection) -> None:
        if take_over:
            await expire_leases(connection, everything_of=audit_id)
        accepted = await connection.fetchval(
            """insert into audits (id, name, spec, spec_hash, state, budget_usd)
            values ($1, $2, $3, $4, 'running', $5)
            on conflict (id) do update set (name, spec, spec_hash, state, budget_usd, reason,
                settled, submitted_at, settled_at)
                = ($2, $3, $4, 'running', $5, null, false, now(), null)
            where audits.settled or $6 returning true""",
            *(audit_id, audit.name, spec, prepared.spec_hash, audit.budget_usd, take_over),
        )
        if not accepted:
            raise BusyError(f"Audit {audit_id} is still at work. Wait for it, or cancel it first.")
        await store_anew(database, connection, audit_id, audit)
        for table in ("work", "lanes", "articles", "scores", "notices", "files"):
            await connection.execute(f"delete from {table} where audit_id = $1", audit_id)
        detached = ((audit_id, position, item) for position, item in enumerate(items))
        await connection.copy_records_to_table("articles", records=detached)
        lanes = await _create_lanes(connection, audit_id, audit, limited)
        rows = (
            row for one in backlog.assignments for row in _work_rows(audit_id, audit, one, lanes)
        )
        await connection.copy_records_to_table("work", records=rows, columns=_WORK_COLUMNS)
        await connection.execute(_SUM_EARLIER, audit_id)
        await connection.execute(_SET_LIMIT, audit_id, prepared.plan.cost_usd[1] or None)
        await connection.execute(f"notify {WORK_CHANNEL}")

    await database.transact(store)


async def _create_lanes(
    connection: Connection, audit_id: str, audit: Audit, limited: set[str]
) -> Lanes:
    await connection.execute("lock table slots in exclusive mode")  # no gaps in the rotation
    largest = PromptSizes(audit).largest
    lanes = {}
    for model in audit.models:
        endpoint = audit.endpoints[model.endpoint]
        place = (endpoint.base_url or model.endpoint, model.id)
        slot = await connection.fetchval(
            "select slot from slots where endpoint = $1 and model_id = $2", *place
        ) or await connection.fetchval("insert into slots values ($1, $2) returning slot", *place)
        for task in audit.tasks():
            ceiling = max_call_usd(model, largest[task.id]) if endpoint.base_url else 0
            lane = await connection.fetchval(
                """insert into lanes (audit_id, model, task, stage, noun, scored, endpoint, slot,
                concurrency, ceiling_usd, patience, limited)
                values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) returning id""",
                *(audit_id, model.name, task.id, task.stage, task.noun, task.scored),
                *(model.endpoint, slot, endpoint.concurrency, ceiling),
                *(patience(model, task), model.name in limited),
            )
            lanes[model.name, task.id] = (lane, slot)
    return lanes


def _work_rows(
    audit_id: str, audit: Audit, assignment: Assignment, lanes: Lanes
) -> list[tuple[object, ...]]:
    model, unit, rank, progress = assignment
    task, (lane, slot) = audit.task(unit.task), lanes[model, unit.task]
    done = progress.ended == unit.size
    work_id, scoring_id = str(uuid.uuid4()), str(uuid.uuid4())
    sheet = Sheet(model=model, instrument=unit.task, condition=unit.condition, run=unit.run)
    message: AskSheet | LabelArticles = AskSheet(sheet=sheet)
    if task.stage == "articles":
        message = LabelArticles(model=model, condition=unit.condition)
    message.work_id, message.audit_id = work_id, audit_id
    message.first, message.count = unit.first, unit.size
    asking = (work_id, audit_id, task.stage, message.SerializeToString(), slot, lane)
    rows = [(*asking, rank, "done" if done else "waiting", unit.size, *astuple(progress))]
    if done and task.scored:
        scoring = ScoreSheet(work_id=scoring_id, audit_id=audit_id, sheet=sheet).SerializeToString()
        head = (scoring_id, audit_id, "sheets", scoring, slot, None)
        rows.append((*head, rank, "waiting", 0, *astuple(Progress())))
    return rows
