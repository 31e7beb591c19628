"""Writes assignments into the table `work`."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple

from polaudit.api.scheduler.backlog import Assignment
from polaudit.contracts.messages_pb2 import AskSheet, LabelArticles, ScoreSheet, Sheet
from polaudit.core.audit import Audit
from polaudit.core.task import Unit
from polaudit.runtime.database import Connection
from polaudit.runtime.ledger import Progress
from polaudit.runtime.sql import WORK_CHANNEL, sql

_WORK_COLUMNS = ["id", "audit_id", "stage", "message", "slot", "lane_id", "rank", "state", "items"]
_WORK_COLUMNS += ["parent_id", "bundle", *Progress().columns()]

Lanes = dict[tuple[str, str], tuple[int, int]]  # model and task, to lane id and slot


async def add_work(
    connection: Connection,
    audit_id: str,
    audit: Audit,
    assignments: Sequence[Assignment],
    lanes: Lanes,
    possible_calls: int,
) -> None:
    """Add rows of work inside a transaction, and record how many calls may still follow them."""
    rows = _work_rows(audit_id, audit, assignments, lanes)
    await connection.copy_records_to_table("work", records=rows, columns=_WORK_COLUMNS)
    await sql.book_earlier_calls(connection, audit_id=audit_id)
    await sql.set_possible_calls(connection, audit_id=audit_id, calls=possible_calls)
    await sql.notify(connection, channel=WORK_CHANNEL)


def _work_rows(
    audit_id: str, audit: Audit, assignments: Sequence[Assignment], lanes: Lanes
) -> Iterator[tuple[object, ...]]:
    """Yield each unit's row, and if its sheet is already whole, the row that scores it."""
    parents = {one.parent for one in assignments}
    unfinished: dict[tuple[str, Unit] | None, str] = {}  # the ids of the parents' rows
    bundles = _Bundles(audit)
    for one in assignments:
        model, unit = one.model, one.unit
        task, (lane, slot) = audit.task(unit.task), lanes[model, unit.task]
        work_id, parent_id = str(uuid.uuid4()), unfinished.get(one.parent)
        if one.left and (model, unit) in parents:
            unfinished[model, unit] = work_id
        sheet = Sheet(model=model, instrument=unit.task, condition=unit.condition, run=unit.run)
        message: AskSheet | LabelArticles = AskSheet(sheet=sheet)
        if task.stage == "articles":
            message = LabelArticles(model=model, condition=unit.condition)
        message.work_id, message.audit_id = work_id, audit_id
        message.first, message.count = unit.first, unit.size
        ready = "parked" if one.at_vendor else "waiting"
        state = "done" if not one.left else "blocked" if parent_id else ready
        head: tuple[object, ...]
        head = (work_id, audit_id, task.stage, message.SerializeToString(), slot, lane)
        bundle = bundles.place(one)
        yield (*head, one.rank, state, one.items, parent_id, bundle, *astuple(one.progress))
        if not one.left and task.scored:
            scoring = ScoreSheet(work_id=str(uuid.uuid4()), audit_id=audit_id, sheet=sheet)
            head = (scoring.work_id, audit_id, "sheets", scoring.SerializeToString(), slot, None)
            yield (*head, one.rank, "waiting", 0, None, None, *astuple(Progress()))


class _Bundles:
    """Deals the runs of each unit into bundles, as many to each as one request can serve."""

    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._dealt: Counter[tuple[str, Unit]] = Counter()
        self._ids: defaultdict[object, uuid.UUID] = defaultdict(uuid.uuid4)

    def place(self, one: Assignment) -> uuid.UUID | None:
        """Return the bundle of the next run of a unit, or None if it shares no requests."""
        samples = self._audit.samples_per_call(one.model, self._audit.task(one.unit.task))
        if samples == 1 or not one.left:
            return None
        prompts = one.model, one.unit._replace(run=0)
        number = self._dealt[prompts] // samples
        self._dealt[prompts] += 1
        return self._ids[prompts, number]
