"""A page for each model, down to its replies, and the tables that lead to them."""

from collections.abc import Sequence
from dataclasses import replace

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.blocks import (
    ALL_REPLIES,
    OTHER_REPLIES,
    Block,
    Cell,
    Fold,
    Grid,
    ModelPage,
    ReplyFold,
    Section,
)
from polaudit.report.data import Part, ReportData
from polaudit.report.phrasing import trait_name
from polaudit.report.prose import Facts, Heading, Text
from polaudit.report.rows import Record
from polaudit.report.sections import answers
from polaudit.report.wording import capital, text_cell, whole

MOST_PARSED_AT_ONCE = 40  # models' pages; with more, the report would be slow to open
NOT_ON_RECORD = "single replies are not on record"

_LEAD = (
    "Open a model for its scores and its replies. The address then leads back to the same place. "
    "A list of replies is printed only if it is open."
)


def section(results: ReportData) -> Section:
    parts: dict[str, list[Part]] = {one: [] for one in sorted(results.models, key=str.casefold)}
    tasks = list(results.cohort.kinds)
    for part in sorted(results.parts, key=lambda part: tasks.index(part[1])):
        parts[part[0]].append(part)
    pages = [_page(results, model, own) for model, own in parts.items()]
    blocks = [Text(_LEAD), *pages, Heading("All models together"), *_indexes(results, list(parts))]
    return Section("models", "Models", blocks if pages else [])


def _indexes(results: ReportData, models: Sequence[str]) -> list[Block]:
    """Lead from a figure on all models to each one's replies, with a table for each condition."""
    tasks: dict[str, dict[str, None]] = {BASELINE: {}}
    for _, task, condition in results.parts:
        tasks.setdefault(condition, {})[task] = None
    baseline, *others = (
        Fold(
            "Every model's replies"
            if condition == BASELINE
            else f"Under {results.condition_name(condition)}",
            [_index(results, models, list(own), condition)],
            anchor=results.all_evidence(condition),
        )
        for condition, own in tasks.items()
    )
    varied = Fold("Every model's replies under other conditions", others, anchor=OTHER_REPLIES)
    return [baseline, varied] if others else [baseline]


def _index(results: ReportData, models: Sequence[str], tasks: list[str], condition: str) -> Grid:
    def cell(model: str, task: str) -> Cell:
        if (model, task, condition) not in results.parts:
            return Cell("not asked")
        counts = results.parts[model, task, condition]
        size = whole(counts.questions) if counts else "scores only"
        return Cell(size, link=results.evidence(model, task, condition))

    return Grid(
        "A figure on several models rests on all of these. Each number counts the questions, and "
        "leads to their replies.",
        ["Model", *map(results.title, tasks)],
        [[results.link(model), *(cell(model, task) for task in tasks)] for model in models],
    )


def _page(results: ReportData, model: str, parts: list[Part]) -> ModelPage:
    traits, kinds = results.cohort.models.loc[[model]].iloc[0], results.kinds.values()
    rows = results.rows("responses", model=model)
    details = [block for kind in kinds for block in kind.model_details(model)]
    all_replies = results.evidence(model, "")

    def task_cell(row: Record) -> Cell:
        behind = results.evidence(model, row.task) if row.condition == BASELINE else all_replies
        return text_cell(answers.task_name(results, row), row_link=behind)

    blocks = [
        Facts([(capital(trait_name(str(name))), value) for name, value in traits.items()]),
        *(block for kind in kinds for block in kind.model_blocks(model)),
        answers.outcomes("What became of its questions.", "Task", rows, task_cell),
        *sorted(details, key=lambda block: isinstance(block, Fold)),  # folds go last
        Heading("Its replies", all_replies),
        *_replies(results, parts),
    ]
    aside = " · ".join(filter(None, (traits.get(name) for name in ("provider", "access"))))
    own = _leading_to(all_replies, blocks)
    deferred = len(results.models) > MOST_PARSED_AT_ONCE
    anchor, alone = results.anchor(model), len(results.models) == 1
    return ModelPage(model, own, aside, anchor, results.label(model), deferred, alone)


def _leading_to(replies: str, blocks: Sequence[Block]) -> list[Block]:
    """Make numbers that would lead to every model's replies lead to one model's."""

    def linked(block: Block) -> Block:
        if isinstance(block, Fold):
            return replace(block, blocks=_leading_to(replies, block.blocks))
        if isinstance(block, Grid) and block.link == ALL_REPLIES:
            return replace(block, link=replies)
        return block

    return list(map(linked, blocks))


def _replies(results: ReportData, parts: list[Part]) -> list[Block]:
    if not parts:
        return [Text("None is on record.")]
    baseline: list[Block] = [_fold(results, part) for part in parts if part[2] == BASELINE]
    others = [_fold(results, part) for part in parts if part[2] != BASELINE]
    return baseline + [Fold("Under other conditions", others)] * bool(others)


def _fold(results: ReportData, part: Part) -> ReplyFold:
    model, task, condition = part
    counts = results.parts[part]
    return ReplyFold(
        results.title(task)
        + f", under {results.condition_name(condition)}" * (condition != BASELINE),
        f"{model} · {count(counts.questions, 'question') if counts else NOT_ON_RECORD}",
        results.evidence(*part),
        results.kind_of(task).replies(part),
        {name: results.evidence(*part, name) for name in results.groups_of(part)},
        (task, condition),
    )
