"""Grading in the browser: draws the sample that `polaudit label` would, and keeps the answers."""

import asyncio
import json
from collections.abc import Mapping

from polaudit.api.errors import ConflictError, NotFoundError
from polaudit.api.queries import AuditQueries
from polaudit.core.audit import Audit
from polaudit.core.errors import InputError
from polaudit.core.labelling import Labelling, Step
from polaudit.core.schema import Strict
from polaudit.core.tally import Tally
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.ledger import call_records
from polaudit.runtime.sql import WORK_CHANNEL, sql
from polaudit.runtime.store import read_answers, read_spec


class StepState(Strict):
    id: str
    replies: int  # how many it grades; 0 for a comparison
    answered: bool
    uncounted: bool  # whether the results lack its latest answers


class GradingStatus(Strict):
    """How far people are with an audit's sample. It tells nothing about any model."""

    available: bool  # whether the audit has replies of a sort that people can grade
    instructions: list[str] = []
    sample_advice: str = ""
    steps: list[StepState] = []


class ShownStep(Step):
    answers: dict[str, str] = {}


class Grading:
    """Serves an audit's sample step by step. An unknown audit or step raises NotFoundError."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._queries = AuditQueries(database)

    async def status(self, audit_id: str) -> GradingStatus:
        """Return the instructions, and the steps in their order."""
        await self._queries.summary(audit_id)
        audit = await read_spec(self._database, audit_id)
        if not audit.labellings():
            return GradingStatus(available=False)
        rows = await sql.grading_steps(self._database, audit_id=audit_id)
        return GradingStatus(
            available=True,
            instructions=_labelling(audit).instructions(audit),
            sample_advice=_labelling(audit).sample_advice,
            steps=[StepState(**row) for row in rows],
        )

    async def draw(self, audit_id: str, size: int, seed: int | None) -> None:
        """Draw `size` replies that have no grade yet, in place of any steps that are unanswered.

        Raises:
            InputError: If the audit is at work, or has no such reply.
        """
        await self._require_settled(audit_id)
        audit = await read_spec(self._database, audit_id)
        labelling, tally = _labelling(audit), Tally(audit)
        kind = next(kind for kind in audit.kinds if kind.labelling is labelling)
        tasks = [task.id for task in kind.tasks(audit) if not task.for_judges]
        async for records in call_records(self._database, audit_id, only=tasks):
            await asyncio.to_thread(_add, tally, records)
        answers = await read_answers(self._database, audit_id)
        seed = audit.seed if seed is None else seed
        steps = await asyncio.to_thread(
            lambda: labelling.steps(audit_id, audit, tally.outcomes(), answers, size, seed)
        )
        if not steps:
            raise InputError("This audit has no reply that is still to be graded.")

        async def replace(connection: Connection) -> None:
            await sql.lock_audit(connection, audit_id=audit_id)
            await sql.drop_open_steps(connection, audit_id=audit_id)
            await sql.add_grading_steps(
                connection,
                audit_id=audit_id,
                ids=[step.id for step in steps],
                replies=[step.replies for step in steps],
                steps=[json.dumps(step.model_dump()) for step in steps],
            )

        await self._database.transact(replace)

    async def step(self, audit_id: str, step_id: str) -> ShownStep:
        """Return what to show, with the answers that it has."""
        if not (rows := await sql.grading_step(self._database, audit_id=audit_id, id=step_id)):
            raise _no_step()
        return ShownStep(**json.loads(rows[0]["step"]), answers=json.loads(rows[0][1] or "{}"))

    async def answer(self, audit_id: str, step_id: str, answers: Mapping[str, str]) -> None:
        """Store or replace a step's answers, or raise InputError unless each question has one."""
        questions = (await self.step(audit_id, step_id)).questions
        for question in questions:
            if answers.get(question.name) not in question.choices:
                raise InputError(
                    f"Give `{question.name}` as one of: {', '.join(question.choices)}."
                )
        given = json.dumps({question.name: answers[question.name] for question in questions})
        if not await sql.answer_step(self._database, audit_id=audit_id, id=step_id, answers=given):
            raise _no_step()

    async def rebuild(self, audit_id: str) -> None:
        """Have the results built again, with the answers so far. No call is made."""
        await self._require_settled(audit_id)
        await sql.reopen_results(self._database, audit_id=audit_id)
        await sql.notify(self._database, channel=WORK_CHANNEL)

    async def _require_settled(self, audit_id: str) -> None:
        if not (await self._queries.summary(audit_id)).settled:
            raise ConflictError(f"Audit {audit_id} is still at work. Wait for it to end.")


def _labelling(audit: Audit) -> Labelling:
    if labellings := audit.labellings():
        return labellings[0]
    raise InputError("This audit asks for no replies that people can grade.")


def _add(tally: Tally, records: list[str]) -> None:
    for record in records:
        tally.add(json.loads(record))


def _no_step() -> NotFoundError:
    return NotFoundError("The sample has no such step. Another sample may have been drawn.")
