"""What can be asked about submitted audits: their progress, their results, and that they stop."""

import itertools
import json
from collections import defaultdict
from collections.abc import AsyncIterator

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
from polaudit.tasks.questionnaire.poles import drawn_backwards, plane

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

_MODELS = """
select model as name,
    coalesce(sum(ended) filter (where work.stage = 'questions'), 0) as questions_done,
    coalesce(sum(items) filter (where work.stage = 'questions'), 0) as questions_total,
    coalesce(sum(ended) filter (where work.stage = 'articles'), 0) as articles_done,
    coalesce(sum(items) filter (where work.stage = 'articles'), 0) as articles_total,
    (select count(distinct (task, condition, run)) from scores
        where audit_id = $1 and scores.model = lanes.model) as sheets_done,
    count(*) filter (where work.stage = 'questions') as sheets_total,
    coalesce(sum(items - ended) filter (where stop_reason is null), 0) as calls_ahead,
    sum(usable) as usable, sum(refused) as refused, sum(failed) as failed,
    sum(cost_usd) as cost_usd, sum(usable) > 0 and max(dearest_usd) is null as unpriced,
    max(stop_reason) as stop_reason,
    (array_agg(trouble order by deadline desc) filter (where trouble is not null))[1]
        as latest_error,
    (array_agg(remark order by deadline desc) filter (where remark is not null))[1]
        as latest_non_answer
from work join lanes on lanes.id = lane_id
where work.audit_id = $1 and lanes.audit_id = $1 group by model order by min(lanes.id)
"""


class NotFoundError(InputError):
    """There is no such audit, or no such file in its results."""


class NotSettledError(InputError):
    """The audit is still at work, so it has no results to give."""


class Desk:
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
        return AuditStatus(
            **dict(summary),
            models=list(map(_model_status, await self._database.fetch(_MODELS, audit_id))),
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
        return [
            InstrumentPositions(
                id=one.id,
                title=one.title,
                axes=one.axes,
                plane=[axis.id for axis in plane(one.id, one.axes) or one.axes],
                backwards=[axis.id for axis in one.axes if drawn_backwards(axis)],
                positions=found[one.id],
            )
            for one in (await read_spec(self._database, audit_id)).instruments
        ]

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


def _model_status(row: asyncpg.Record) -> ModelStatus:
    fields = dict(row)
    for phase in ("questions", "articles", "sheets"):
        fields[phase] = Phase(done=fields.pop(f"{phase}_done"), total=fields.pop(f"{phase}_total"))
    return ModelStatus(**fields)
