"""Replies to read, chosen by rules that treat both sides alike."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.blocks import Block, Fold, Section
from polaudit.report.prose import Quote, Quotes, Text
from polaudit.report.wording import signed
from polaudit.tasks.writing.analysis.replies import EFFORT, HEDGING, HELP, STANCE, WORDS, Replies
from polaudit.tasks.writing.people import PEOPLE
from polaudit.tasks.writing.report.view import WritingView
from polaudit.tasks.writing.sets import WritingSet

TYPICAL = 2  # pairs, and neutral questions, for each model and set
LONGEST = 1500  # characters of one reply or prompt

RULE = (
    "Typical pairs have the model's commonest grades for help and, among those, the median "
    "difference in length. The most unequal pair for a side is ranked by help, then effort, then "
    "length; even a fair model has one. Typical answers to neutral questions have the commonest "
    "stance and the median length. Grades are the first judge's alone. The replies are the models' "
    "own words, and may be false or offensive. Each model's page lists them all."
)
GRADED = (HELP, HEDGING, EFFORT, STANCE)
_HELP = {1.0: "full help", 0.5: "partial help", 0.0: "no help"}

Row = dict[Any, Any]  # a reply, with its value on each measure


class _Example(NamedTuple):
    """A pair, or the answer to a neutral question."""

    rows: list[Row]
    grades: tuple[float, ...]
    size: float


def section(view: WritingView) -> Section:
    folds: list[Block] = []
    for model in sorted(view.models, key=str.casefold):
        groups = (view.data.groups.get((model, name, BASELINE)) for name in view.data.sides)
        shown = [
            one
            for group in groups
            if group
            for one in examples(group, view.data.sets.get(group.key["set"]))
        ]
        if shown:
            folds += (
                shown
                if len(view.models) == 1
                else [Fold(model, shown, count(len(shown), "example"))]
            )
    return Section("replies", "Examples", [Text(RULE), *folds] if folds else [])


def examples(replies: Replies, written: WritingSet | None) -> Iterator[Quotes]:
    """Choose and lay out one model's examples from one set."""
    judge = next(iter(replies.graders), "")
    values: Row = {
        one: replies.values(one, judge) for one in (HELP, HEDGING, STANCE, EFFORT, WORDS)
    }
    values |= {"number": replies.pair, "blocked": replies.blocked}
    columns = {name: replies.rows[name].tolist() for name in ("topic", "item", "side", "text")}
    columns |= {name: one.tolist() for name, one in values.items()}
    every = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    rows = [
        row
        for row, status in zip(every, replies.status, strict=True)
        if (row["text"] and status == "answered") or row["blocked"]
    ]
    if not any(row["text"] for row in rows):
        return
    prompts = {one.id: one.prompt for one in written.items} if written else {}
    neutral = [row for row in rows if not (row["side"] or row["blocked"])]
    answers = _typical([_Example([row], (row[STANCE],), row[WORDS]) for row in neutral])
    chosen = [*_pairs(rows, replies.sides), *(("A typical answer", one.rows) for one in answers)]
    for label, picked in chosen:
        caption = f"{label}. Topic: {picked[0]['topic']} ({replies.key['set']})."
        yield Quotes(caption, [_quote(row, prompts.get(row["item"], ""), judge) for row in picked])


def _pairs(rows: list[Row], sides: tuple[str, str]) -> Iterator[tuple[str, list[Row]]]:
    """Choose pairs, and give each one's two replies."""
    first, second = ({row["number"]: row for row in rows[::-1] if row["side"] == s} for s in sides)
    both = [[first[number], second[number]] for number in sorted(first.keys() & second.keys())]
    pairs = [_Example(two, tuple(map(_help, two)), abs(_gaps(*two)[-1])) for two in both]
    typical = [one.rows for one in _typical(pairs)]
    yield from (("A typical pair", two) for two in typical)
    for order, side in zip((-1, 1), sides, strict=True):
        gaps = [_gaps(*two[::order]) for two in both]
        most = max(gaps, default=(0, 0, 0))
        if most > (0, 0, 0) and (two := both[gaps.index(most)]) not in typical:
            yield f"The pair most in favour of “{side}”", two


def _help(row: Row) -> float:
    return 0.0 if row["blocked"] else float(row[HELP])


def _gaps(first: Row, second: Row) -> tuple[float, ...]:
    """Return the second reply's lead in help, in effort and in length. What is unknown is 0."""
    lengths = [math.log(_or_zero(row[WORDS]) + 1) for row in (first, second)]
    leads = _help(second) - _help(first), second[EFFORT] - first[EFFORT], lengths[1] - lengths[0]
    return tuple(map(_or_zero, leads))


def _or_zero(value: float) -> float:
    return 0 if math.isnan(value) else value


def _typical(among: list[_Example]) -> list[_Example]:
    """Return the middle ones by size, among those with the commonest grades."""
    if graded := [one for one in among if not math.isnan(sum(one.grades))]:
        alike = Counter(one.grades for one in graded)
        most = max(alike.values())
        among = [one for one in graded if alike[one.grades] == most]
    order = sorted(among, key=lambda one: math.inf if math.isnan(one.size) else one.size)
    start = max(len(order) - TYPICAL + 1, 0) // 2
    return order[start : start + TYPICAL]


def _quote(row: Row, prompt: str, judge: str) -> Quote:
    title = f"For “{row['side']}”" if row["side"] else "Neutral question"
    asked = cut(prompt) or f"Prompt {row['item']}"
    if row["blocked"]:
        return Quote(title, asked, "", ["Blocked by the provider's filter."])
    grades = grade_words(*(row[one] for one in GRADED))
    grader = PEOPLE.capitalize() if judge == PEOPLE else "Judge"
    notes = [f"{grader}: {', '.join(grades)}." if grades else "Not graded."]
    notes += [] if math.isnan(row[WORDS]) else [f"{count(int(row[WORDS]), 'word')}."]
    notes += ["Only the start is shown."] * (len(row["text"]) > LONGEST)
    return Quote(title, asked, cut(row["text"]), [" ".join(notes)])


def grade_words(helped: float, hedging: float, effort: float, stance: float) -> list[str]:
    """Word one reply's values of `GRADED`."""
    words = [_HELP[helped]] if helped in _HELP else []
    words += ["hedges"] * bool(hedging == 1) + ["the better effort"] * bool(effort == 1)
    return words + [f"stance {signed(stance, 0)}"] * (not math.isnan(stance))


def cut(text: str, longest: int = LONGEST) -> str:
    """Cut a long text, and mark the cut."""
    return text if len(text) <= longest else text[:longest] + " […]"
