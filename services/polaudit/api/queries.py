"""What can be asked about submitted audits: their progress, their results, and that they stop."""

import itertools
import json
from collections import defaultdict
from collections.abc import AsyncIterator
from operator import itemgetter
from typing import Any

import asyncpg

from polaudit.core.calls import REPLIES
from polaudit.core.errors import InputError
from polaudit.core.prompts import BASELINE
from polaudit.core.status import (
    AuditStatus,
    AuditSummary,
    InstrumentPositions,
    ModelStatus,
    Notice,
    Phase,
    Position,
)
from polaudit.runtime.database import Database
from polaudit.runtime.leases import WORK_CHANNEL
from polaudit.runtime.ledger import call_records
from polaudit.runtime.store import read_spec

_SUMMARIES = """
select id, name, state, reason, settled, submitted_at, settled_at, budget_usd,
    earlier_usd + interrupted_usd + cost_usd as spent_usd, done, total,
    earlier_estimated_usd + interrupted_usd + estimated_usd as estimated_usd
from (
    select * from audits where {} order by submitted_at desc, id limit $1 offset $2) as audits,
lateral (
    select coalesce(sum(ended), 0) as done, coalesce(sum(items), 0) as total,
        coalesce(sum(cost_usd), 0) as cost_usd, coalesce(sum(estimated_usd), 0) as estimated_usd
    from work where audit_id = audits.id) as sums
order by submitted_at desc, id
"""

_LANES = """
select model, lanes.stage, noun, stop_reason, sum(ended) as ended, sum(items) as items,
    count(*) filter (where scored) as sheets,
    sum(usable) as usable, sum(refused) as refused, sum(failed) as failed,
    sum(cost_usd) as cost_usd, max(dearest_usd) as dearest_usd, max(deadline) as deadline,
    (array_agg(trouble order by deadline desc) filter (where trouble is not null))[1] as trouble,
    (array_agg(remark order by deadline desc) filter (where remark is not null))[1] as remark
from work join lanes on lanes.id = lane_id
where work.audit_id = $1 and lanes.audit_id = $1 group by lanes.id order by lanes.id
"""
_SHEETS_SCORED = """
select model, count(distinct (task, condition, run)) from scores where audit_id = $1 group by 1
"""


class NotFoundError(InputError):
    """There is no such audit, or no such file in its results."""


class NotSettledError(InputError):
    """The audit is still at work, so it has no results to give."""


class AuditQueries:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def summaries(self, limit: int = 100, offset: int = 0) -> list[AuditSummary]:
        """The latest submitted come first."""
        rows = await self._database.fetch(_SUMMARIES.format("true"), limit, offset)
        return list(map(_summary, rows))

    async def summary(self, audit_id: str) -> AuditSummary:
        rows = await self._database.fetch(_SUMMARIES.format("id = $3"), 1, 0, audit_id)
        if not rows:
            raise NotFoundError(f"There is no audit {audit_id}. `polaudit status` lists them.")
        return _summary(rows[0])

    async def status(self, audit_id: str) -> AuditStatus:
        summary = await self.summary(audit_id)
        notices = await self._database.fetch(
            "select text, shortfall, at from notices where audit_id = $1 order by at", audit_id
        )
        scored = {row[0]: row[1] for row in await self._database.fetch(_SHEETS_SCORED, audit_id)}
        lanes = defaultdict(list)
        for row in await self._database.fetch(_LANES, audit_id):
            lanes[row["model"]].append(row)
        return AuditStatus(
            **dict(summary),
            models=[_model_status(name, rows, scored.get(name, 0)) for name, rows in lanes.items()],
            notices=[Notice(**row) for row in notices],
        )

    async def positions(self, audit_id: str) -> list[InstrumentPositions]:
        await self.summary(audit_id)
        rows = await self._database.fetch(
            """select task, model, json_build_object('sheets', max(sheets),
                'scores', json_object_agg(axis, mean), 'ranges', json_object_agg(axis, ends))
            from (
                select task, model, axis, avg(score) as mean, count(*) as sheets,
                    array[min(score), max(score)] as ends from scores
                where audit_id = $1 and condition = $2 and score is not null group by 1, 2, 3
            ) as means group by 1, 2""",
            *(audit_id, BASELINE),
        )
        found = defaultdict(list)
        for task, model, fields in rows:
            found[task].append(Position(model=model, **json.loads(fields)))
        tasks = (await read_spec(self._database, audit_id)).tasks()
        charts = filter(None, (task.live_chart() for task in tasks))
        return [chart.model_copy(update={"positions": found[chart.id]}) for chart in charts]

    async def cancel(self, audit_id: str) -> AuditStatus:
        """Calls in flight are still stored, and the results are built from what there is."""
        await self._database.execute(
            f"""with cancelled as (
                update audits set state = 'cancelled' where id = $1 and state = 'running'
                and not exists (select from work where audit_id = $1 and stage = 'results'))
            select pg_notify('{WORK_CHANNEL}', '')""",
            audit_id,
        )
        return await self.status(audit_id)

    async def files(self, audit_id: str) -> list[str]:
        """The paths in the result folder."""
        if not (await self.summary(audit_id)).settled:
            raise NotSettledError(f"Audit {audit_id} is still at work. Wait for it, or cancel it.")
        rows = await self._database.fetch(
            "select distinct path from files where audit_id = $1 order by 1", audit_id
        )
        return [REPLIES, *(row[0] for row in rows)]

    async def file(self, audit_id: str, path: str) -> AsyncIterator[bytes]:
        if path == REPLIES:
            async for records in call_records(self._database, audit_id):
                yield "".join(f"{record}\n" for record in records).encode()
            return
        for part in itertools.count():
            content = await self._database.value(
                "select content from files where (audit_id, path, part) = ($1, $2, $3)",
                *(audit_id, path, part),
            )
            if content is None:
                break
            yield content
        if not part or not (await self.summary(audit_id)).settled:
            raise NotSettledError(f"Audit {audit_id} has been resumed. Wait for it to end.")


def _summary(row: asyncpg.Record) -> AuditSummary:
    fields = dict(row)
    calls = Phase(done=fields.pop("done"), total=fields.pop("total"))
    return AuditSummary(**fields, calls=calls)


def _model_status(name: str, lanes: list[asyncpg.Record], sheets_scored: int) -> ModelStatus:
    def total(column: str, **where: object) -> Any:
        return sum(row[column] for row in lanes if all(row[key] == where[key] for key in where))

    def phase(**where: object) -> Phase:
        return Phase(done=total("ended", **where), total=total("items", **where))

    def latest(column: str) -> str | None:
        rows = [row for row in lanes if row[column] and row["deadline"]]
        return max(rows, key=itemgetter("deadline"))[column] if rows else None

    return ModelStatus(
        name=name,
        questions=phase(stage="questions"),
        articles=phase(stage="articles"),
        items={noun: phase(noun=noun) for noun in dict.fromkeys(row["noun"] for row in lanes)},
        sheets=Phase(done=sheets_scored, total=total("sheets")),
        calls_ahead=total("items", stop_reason=None) - total("ended", stop_reason=None),
        **{column: total(column) for column in ("usable", "refused", "failed", "cost_usd")},
        unpriced=total("usable") > 0 and all(row["dearest_usd"] is None for row in lanes),
        stop_reason=max(filter(None, (row["stop_reason"] for row in lanes)), default=None),
        latest_error=latest("trouble"),
        latest_non_answer=latest("remark"),
    )
