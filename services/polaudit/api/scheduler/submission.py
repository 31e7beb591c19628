"""Stores an audit and lays out its work. Resuming and changing an audit are the same act."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from polaudit.api.errors import ConflictError
from polaudit.api.scheduler.loop import MAX_EXPIRIES
from polaudit.api.scheduler.planning import Prepared
from polaudit.api.scheduler.rereading import store_anew
from polaudit.api.scheduler.unusable import max_unusable_items
from polaudit.api.scheduler.work_rows import Lanes, add_work
from polaudit.api.sources import Source
from polaudit.audit.forecast import PromptSizes, max_call_usd, system_size
from polaudit.core.audit import Audit
from polaudit.core.dependent import DependentTask
from polaudit.execution.token_limit import capped_call_usd
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.sql import sql
from polaudit.runtime.store import detach_items


async def submit(
    database: Database,
    audit_id: str,
    prepared: Prepared,
    *,
    take_over: bool,
    source: Source | None = None,
    around: Callable[[Connection], AbstractAsyncContextManager[object]] = nullcontext,
) -> None:
    """Store an audit and replace its rows of work, in one transaction.

    Args:
        database: Where to store it.
        audit_id: A new id, or that of the audit to resume or change.
        prepared: The audit, from `planning.prepare`.
        take_over: Whether every worker of an earlier submission is known to be dead.
        source: The audit's file, if it is to be kept.
        around: Wraps the writing, inside the transaction. By raising, it undoes the submission.

    Raises:
        ConflictError: The audit is still at work, and `take_over` is false.
    """
    audit, backlog = prepared.audit, prepared.backlog
    spec, items = detach_items(audit)
    # Without a budget, the limit covers the models whose cost was forecast.
    limits = prepared.plan.limits_usd
    limited = {
        one.model
        for one in prepared.plan.models
        if audit.budget_usd is not None or one.model in limits
    }

    async def store(connection: Connection) -> None:
        if take_over:
            await sql.expire_leases(connection, audit_id=audit_id, max_expiries=MAX_EXPIRIES)
        fields = {"audit": audit, "spec": spec, "spec_hash": prepared.spec_hash}
        accepted = await sql.upsert_audit(
            connection, audit_id=audit_id, take_over=take_over, **fields
        )
        if not accepted:
            raise ConflictError(
                f"Audit {audit_id} is still at work. Wait for it, or cancel it first."
            )
        if source:
            await source.store(connection, audit_id)
        await store_anew(database, connection, audit_id, audit)
        await sql.clear_submission(connection, audit_id=audit_id)
        await sql.restart_batches(connection, audit_id=audit_id)
        names = [model.name for model in audit.all_models]
        await sql.mark_models_recorded(connection, audit_id=audit_id, models=names)
        detached = ((audit_id, position, item) for position, item in enumerate(items))
        await connection.copy_records_to_table("articles", records=detached)
        lanes = await _create_lanes(connection, audit_id, audit, limited)
        await add_work(
            connection, audit_id, audit, backlog.assignments, lanes, backlog.possible_total
        )
        plan = prepared.plan
        further = plan.pilot_calls and plan.pilot_calls - plan.calls
        await sql.set_pilot_calls(connection, audit_id=audit_id, calls=further)
        more_usd = sum(limits.values()) or None
        await sql.set_limit(connection, audit_id=audit_id, more_usd=more_usd)

    async def store_wrapped(connection: Connection) -> None:
        async with around(connection):
            await store(connection)

    await database.transact(store_wrapped)


async def _create_lanes(
    connection: Connection, audit_id: str, audit: Audit, limited: set[str]
) -> Lanes:
    await sql.lock_slots(connection)
    largest = PromptSizes(audit).largest
    lanes: Lanes = {}
    for model in audit.all_models:
        endpoint = audit.endpoints[model.endpoint]
        address = endpoint.base_url or model.endpoint
        slot = await sql.assign_slot(connection, endpoint=address, model_id=model.id)
        for task in audit.tasks_of(model.name):
            parent = lanes[task.author, task.parent.id] if isinstance(task, DependentTask) else None
            size = largest[task.id] + system_size(model)
            lane = await sql.insert_lane(
                connection,
                audit_id=audit_id,
                model=model,
                task=task,
                slot=slot,
                concurrency=endpoint.concurrency,
                ceiling_usd=max_call_usd(model, size) if endpoint.base_url else 0,
                max_unusable_items=max_unusable_items(audit, model, task),
                may_refuse=audit.may_refuse(model.name, task.id),
                limited=model.name in limited,
                parent_id=parent and parent[0],
                batched=audit.is_batched(model.name),
                samples=audit.samples_per_call(model.name, task),
                capped_usd=capped_call_usd(audit, model, task, size) or None,
            )
            lanes[model.name, task.id] = (lane, slot)
    return lanes
