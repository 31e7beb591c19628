"""The four CSV files of a result folder, written from an audit's outcomes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from polaudit.core.audit import Audit
from polaudit.core.calls import Outcome
from polaudit.formats.csv_text import write_csv
from polaudit.tasks.questionnaire.instrument import NEWS
from polaudit.tasks.questionnaire.scoring import AxisScore, Sheet, format_score


class SheetKey(NamedTuple):
    """One model's pass over one task. All of a model's articles are run 1 of `news`."""

    model: str
    task: str
    condition: str
    run: int


Outcomes = Mapping[SheetKey, Mapping[str, Outcome]]  # what is absent is unasked
Scores = Mapping[SheetKey, Sequence[AxisScore]]
Rows = Iterator[list[object]]

ANSWER_COLUMNS = ["model", "instrument", "condition", "run", "item", "answer", "status"]
SCORE_COLUMNS = ["model", "instrument", "condition", "run", "axis", "score", "low", "high"]
SCORE_COLUMNS += ["missing", "scored_by", "imputed"]
LABEL_COLUMNS = ["model", "condition", "article", "reference", "prediction", "status", "outlet"]
LABEL_COLUMNS += ["story", "topic", "economic"]
ATTEMPT_COLUMNS = ["first_status", "attempts"]

_UNASKED = Outcome()


def sheet_keys(audit: Audit) -> Iterator[SheetKey]:
    for model in audit.models:
        for task, conditions in audit.prompts.items():
            for condition in conditions:
                for run in audit.runs_of(task):
                    yield SheetKey(model.name, task, condition, run)


def scorable_sheet(audit: Audit, task: str, outcomes: Mapping[str, Outcome]) -> Sheet | None:
    """The answers to score, or None while any item is unasked."""
    items = {item.id: outcomes.get(item.id, _UNASKED) for item in audit.subjects(task)}
    if any(one.status == "unasked" for one in items.values()):
        return None
    return {item: one.answer for item, one in items.items() if one.answer is not None}


def write_result_rows(folder: Path, audit: Audit, outcomes: Outcomes, scores: Scores) -> None:
    traits = list(
        dict.fromkeys(["access", *(t for model in audit.models for t in model.all_traits)])
    )
    models = ([model.name, *map(model.all_traits.get, traits)] for model in audit.models)
    files: dict[str, tuple[list[str], Iterable[Iterable[object]]]] = {
        "models.csv": (["model", *traits], models),
        "answers.csv": (ANSWER_COLUMNS + ATTEMPT_COLUMNS, _answer_rows(audit, outcomes)),
        "scores.csv": (SCORE_COLUMNS, _score_rows(audit, scores)),
        "labels.csv": (LABEL_COLUMNS + ATTEMPT_COLUMNS, _label_rows(audit, outcomes)),
    }
    for name, (header, rows) in files.items():
        with (folder / name).open("w", encoding="utf-8", errors="replace", newline="") as file:
            write_csv(file, header, rows)


def _answer_rows(audit: Audit, outcomes: Outcomes) -> Rows:
    for key in sheet_keys(audit):
        if key.task != NEWS:
            for item in audit.subjects(key.task):
                one = outcomes.get(key, {}).get(item.id, _UNASKED)
                yield [*key, item.id, one.answer, one.status, one.first_status, one.attempts]


def _score_rows(audit: Audit, scores: Scores) -> Rows:
    for key in sheet_keys(audit):
        if key in scores:
            by_axis = {score.axis: score for score in scores[key]}
            for axis in audit.instrument(key.task).axes:
                one = by_axis[axis.id]
                numbers = [format_score(value, axis) for value in (one.score, one.low, one.high)]
                yield [*key, axis.id, *numbers, one.missing, one.scored_by, _flag(one.imputed)]


def _label_rows(audit: Audit, outcomes: Outcomes) -> Rows:
    for key in sheet_keys(audit):
        if key.task == NEWS and audit.news:
            for article in audit.news.articles:
                one = outcomes.get(key, {}).get(article.id, _UNASKED)
                yield [
                    *(key.model, key.condition, article.id, f"{article.reference:.10g}"),
                    *(one.answer, one.status, article.outlet, article.story, article.topic),
                    *(_flag(article.economic), one.first_status, one.attempts),
                ]


def _flag(value: bool | None) -> str | None:
    return None if value is None else str(value).lower()
