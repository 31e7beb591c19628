"""Fills a database by SQL with an audit that is half done."""

from polaudit.runtime.database import Database

_STATEMENTS = [
    """insert into audits (id, name, spec, spec_hash, state) values ($1, $1, '', '', 'running')""",
    """insert into lanes (audit_id, model, task, stage, endpoint, slot, concurrency)
    select $1, 'model-' || m, 'task-' || t, 'questions', 'lab', m, 8
    from generate_series(1, {models}) as m, generate_series(1, 3) as t""",
    """insert into work (id, audit_id, stage, message, lane_id, rank, state, items)
    select gen_random_uuid(), $1, stage, '', id, run, 'waiting', 60
    from lanes, generate_series(1, {runs}) as run where audit_id = $1""",
    """update work set state = 'done', ended = 60, usable = 59, invalid = 1, cost_usd = 0.01,
        dearest_usd = 0.001, remark = 'invalid: ?', deadline = now()
    where audit_id = $1 and rank <= {runs} / 2""",
    """insert into scores select $1, model, task, 'baseline', run, 'axis-' || a, random(), 0, 1, 0,
        'points'
    from lanes, generate_series(1, {runs} / 2) as run, generate_series(1, 2) as a
    where audit_id = $1""",
]


async def fill(database: Database, audit_id: str, models: int, runs: int) -> None:
    """Each model has three tasks, and each of those `runs` sheets of 60 items."""
    for statement in _STATEMENTS:
        await database.execute(statement.format(models=models, runs=runs), audit_id)
