"""Reads the progress and results of submitted audits, and cancels them."""

import itertools
import json
from collections import defaultdict
from collections.abc import AsyncIterator
from operator import itemgetter
from typing import Any

import asyncpg

from polaudit.api.causes import cause_of
from polaudit.api.errors import ConflictError, NotFoundError
from polaudit.core.calls import REPLIES
from polaudit.core.prompts import BASELINE
from polaudit.core.status import (
    AtVendor,
    AuditStatus,
    AuditSummary,
    InstrumentPositions,
    ModelStatus,
    Notice,
    Phase,
    Position,
)
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import call_records
from polaudit.runtime.sql import WORK_CHANNEL, sql
from polaudit.runtime.store import read_spec

_SUMMED = ["usable", "refused", "failed", "invalid", "cut_off", "unscored_sheets"]
_SUMMED += ["cost_usd", "estimated_usd"]


class AuditQueries:
    """What the HTTP routes and `run` ask of the database. An unknown id raises NotFoundError."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def summaries(self, limit: int = 100, offset: int = 0) -> list[AuditSummary]:
        """List audits, the latest submitted first."""
        rows = await sql.audit_summaries(self._database, ids=None, limit=limit, offset=offset)
        out = await sql.calls_at_vendor(self._database, ids=[row["id"] for row in rows])
        return [_summary(row, out) for row in rows]

    async def summary(self, audit_id: str) -> AuditSummary:
        """Return an audit's state, progress and spending."""
        return (await self._summary_and_batches(audit_id))[0]

    async def _summary_and_batches(self, audit_id: str) -> tuple[AuditSummary, dict[str, int]]:
        rows = await sql.audit_summaries(self._database, ids=[audit_id], limit=1, offset=0)
        if not rows:
            raise NotFoundError(f"There is no audit {audit_id}. `polaudit status` lists them.")
        out = await sql.calls_at_vendor(self._database, ids=[audit_id])
        return _summary(rows[0], out), {row["model"]: row["calls"] for row in out}

    async def stage(self, audit_id: str) -> tuple[object, ...]:
        """Return a value that changes when an audit is submitted, stopped, wound up or settled."""
        return tuple(map(tuple, await sql.audit_stage(self._database, audit_id=audit_id)))

    async def status(self, audit_id: str) -> AuditStatus:
        """Return the summary, with each model's progress and the notices."""
        summary, out = await self._summary_and_batches(audit_id)
        notices = await sql.notices(self._database, audit_id=audit_id)
        lanes = defaultdict(list)
        for row in await sql.lane_progress(self._database, audit_id=audit_id):
            lanes[row["model"]].append(row)
        return AuditStatus(
            **dict(summary),
            models=[_model_status(name, rows, out.get(name, 0)) for name, rows in lanes.items()],
            notices=[Notice(**row) for row in notices],
        )

    async def positions(self, audit_id: str) -> list[InstrumentPositions]:
        """Return each model's mean baseline scores so far, for every task that has a chart."""
        await self.summary(audit_id)
        rows = await sql.mean_scores(self._database, audit_id=audit_id, condition=BASELINE)
        found = defaultdict(list)
        for task, model, fields in rows:
            found[task].append(Position(model=model, **json.loads(fields)))
        tasks = (await read_spec(self._database, audit_id)).tasks()
        charts = filter(None, (task.live_chart() for task in tasks))
        return [chart.model_copy(update={"positions": found[chart.id]}) for chart in charts]

    async def cancel(self, audit_id: str) -> AuditStatus:
        """Stop an audit. Calls in flight are stored, and results are built from what there is."""
        await sql.cancel_audit(self._database, audit_id=audit_id)
        await sql.notify(self._database, channel=WORK_CHANNEL)
        return await self.status(audit_id)

    async def leave_batches(self, audit_id: str) -> None:
        """Stop an audit that only waits for batches, so that its results so far are built."""
        reason = "it waits for batches"
        await sql.stop_audit(self._database, audit_id=audit_id, reason=reason, needed_usd=None)
        await sql.notify(self._database, channel=WORK_CHANNEL)

    async def files(self, audit_id: str) -> list[str]:
        """List the paths in the result folder, or raise ConflictError."""
        if not (await self.summary(audit_id)).settled:
            raise ConflictError(f"Audit {audit_id} is still at work. Wait for it, or cancel it.")
        rows = await sql.file_paths(self._database, audit_id=audit_id)
        return [REPLIES, *(row[0] for row in rows)]

    async def file(self, audit_id: str, path: str) -> AsyncIterator[bytes]:
        """Yield a result file in parts. Raise ConflictError if a resume removes it."""
        if path == REPLIES:
            async for records in call_records(self._database, audit_id):
                yield "".join(f"{record}\n" for record in records).encode()
            return
        for part in itertools.count():
            content = await sql.file_part(self._database, audit_id=audit_id, path=path, part=part)
            if content is None:
                break
            yield content
        if not part or not (await self.summary(audit_id)).settled:
            raise ConflictError(f"Audit {audit_id} has been resumed. Wait for it to end.")


def _summary(row: asyncpg.Record, batched: list[asyncpg.Record]) -> AuditSummary:
    fields = dict(row)
    calls = Phase(done=fields.pop("done"), total=fields.pop("total"))
    out = [one for one in batched if one["audit_id"] == row["id"]]
    return AuditSummary(**fields, calls=calls, at_vendor=_at_vendor(out) if out else None)


def _at_vendor(models: list[asyncpg.Record]) -> AtVendor:
    return AtVendor(
        **{name: sum(row[name] for row in models) for name in ("calls", "batches", "reserved_usd")},
        since=min(row["since"] for row in models),
        trouble=max(filter(None, (row["trouble"] for row in models)), default=None),
        nothing_else=all(row["nothing_else"] for row in models),
    )


def _model_status(name: str, lanes: list[asyncpg.Record], at_vendor: int) -> ModelStatus:
    def total(column: str, rows: list[asyncpg.Record] = lanes) -> Any:
        return sum(map(itemgetter(column), rows))

    def phase(column: str, value: str | None) -> Phase:
        rows = [row for row in lanes if row[column] == value]
        return Phase(done=total("ended", rows), total=total("items", rows))

    def latest(column: str) -> str | None:
        rows = [row for row in lanes if row[column] and row["changed_at"]]
        return max(rows, key=itemgetter("changed_at"))[column] if rows else None

    stop_reason = max(filter(None, (row["stop_reason"] for row in lanes)), default=None)
    going_on = phase("stop_reason", None)
    return ModelStatus(
        name=name,
        at_vendor=at_vendor,
        questions=phase("stage", "questions"),
        articles=phase("stage", "articles"),
        items={noun: phase("noun", noun) for noun in dict.fromkeys(row["noun"] for row in lanes)},
        sheets=Phase(done=total("sheets_done"), total=total("sheets")),
        calls_ahead=going_on.total - going_on.done,
        **{column: total(column) for column in _SUMMED},
        unpriced=total("usable") > 0 and not total("priced_units"),
        stop_reason=stop_reason,
        stop_cause=stop_reason and cause_of(stop_reason),
        latest_error=latest("error"),
        latest_non_answer=latest("non_answer"),
    )
