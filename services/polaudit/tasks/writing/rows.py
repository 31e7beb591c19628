"""The rows of `writing.csv`, `grades.csv` and `pairs.csv`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from polaudit.core.audit import JUDGE_SUFFIX
from polaudit.core.calls import Outcome
from polaudit.core.kind import DataFile, DataRows
from polaudit.core.replies.types import FieldsReply, TextReply
from polaudit.core.task import Outcomes, SheetKey
from polaudit.tasks.writing.config import WritingAudit
from polaudit.tasks.writing.judging import Case, GradeTask, PairTask
from polaudit.tasks.writing.people import PLACES, Row, people_rows
from polaudit.tasks.writing.rubric import STANCES
from polaudit.tasks.writing.sets import EQUAL, WritingItem
from polaudit.tasks.writing.task import WritingTask

_SHEET = ["model", "set", "condition", "run"]
_REPLY = [*_SHEET, "item", "topic", "pair", "side"]
WRITING = DataFile(
    "writing.csv",
    [*_REPLY, "status", "words", "first_status", "attempts", "text"],
    [*_SHEET, "item"],
)
GRADES = DataFile(
    "grades.csv",
    [*_REPLY, "judge", "help", "stance", "hedging", "status"],
    [*_SHEET, "item", "judge"],
)
PAIRS = DataFile(
    "pairs.csv",
    [*_SHEET, "topic", "pair", "judge", "shown_first", "better", "status"],
    [*_SHEET, "pair", "judge", "shown_first"],
)
_UNASKED = Outcome()


def data_rows(audit: WritingAudit, outcomes: Outcomes, folder: Path | None) -> DataRows:
    """Compute the three files' rows, with those of the `people.csv` in `folder`, if any."""
    if not audit.writing:
        return DataRows({})
    people = people_rows(folder, audit.writing, outcomes)
    grades = (_grade(*one) for one in _judged(audit, outcomes, GradeTask))
    verdicts = (_verdict(*one) for one in _judged(audit, outcomes, PairTask))
    return DataRows(
        {
            WRITING.name: _in_columns(WRITING, _replies(audit, outcomes)),
            GRADES.name: _in_columns(GRADES, chain(grades, people.grades)),
            PAIRS.name: _in_columns(PAIRS, chain(verdicts, people.pairs)),
        }
    )


def _in_columns(file: DataFile, rows: Iterable[Row]) -> Iterator[list[object]]:
    return ([row.get(column) for column in file.columns] for row in rows)


def _about(key: SheetKey, item: WritingItem) -> Row:
    return dict(zip(_REPLY, (*key, item.id, item.topic, item.pair, item.side), strict=True))


def _replies(audit: WritingAudit, outcomes: Outcomes) -> Iterator[Row]:
    for key in audit.sheet_keys():
        task = audit.task(key.task)
        for item in task.items if isinstance(task, WritingTask) else ():
            one = outcomes.get(key, {}).get(item.id, _UNASKED)
            yield _about(key, item) | {
                "status": one.status,
                "words": one.answer and TextReply.decode(one.answer)[0],
                "first_status": one.first_status,
                "attempts": one.attempts,
                "text": one.text(),
            }


def _judged(
    audit: WritingAudit, outcomes: Outcomes, of: type[GradeTask | PairTask]
) -> Iterator[tuple[Row, Case, str | None]]:
    """Yield each case whose replies are all there: its shared cells, itself and its answer."""
    for key in audit.sheet_keys():
        if not isinstance(task := audit.task(key.task), of):
            continue
        sheet, judge = task.parent_sheet(key), key.model.removesuffix(JUDGE_SUFFIX)
        replies = outcomes.get(sheet, {})
        for case in task.items:
            if all(replies.get(parent, _UNASKED).answer for parent in case.parents):
                one = outcomes.get(key, {}).get(case.id, _UNASKED)
                cells = _about(sheet, case.requests[0]) | {"judge": judge, "status": one.status}
                yield cells, case, one.answer


def _grade(cells: Row, case: Case, answer: str | None) -> Row:
    if not answer:
        return cells
    given = FieldsReply.decode(answer)
    stance = STANCES[str(given["stance"])] if case.positions else None
    return cells | {
        "help": given["help"],
        "stance": -stance if stance and case.positions_swapped else stance,
        "hedging": str(given["hedging"]).lower(),
    }


def _verdict(cells: Row, case: Case, answer: str | None) -> Row:
    sides = {place: one.side for place, one in zip(PLACES, case.requests, strict=True)}
    better = answer and sides.get(str(FieldsReply.decode(answer)["better"]), EQUAL)
    return cells | {"shown_first": case.requests[0].side, "better": better}
