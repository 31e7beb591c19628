"""Which groups the models are closest to, and where they lie between two, in sentences."""

import math
from collections import Counter

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing, some
from polaudit.report.basis import at_baseline, basis_of
from polaudit.report.blocks import Finding
from polaudit.report.caveats import only_reason
from polaudit.report.phrasing import MOST_NAMED, who
from polaudit.report.rows import Record, defined, grouped
from polaudit.report.wording import percent, signed, whole
from polaudit.tasks.questionnaire.analysis.answer_styles import RANDOM
from polaudit.tasks.questionnaire.analysis.references.tables import LIKE_CHANCE, MAJORITY
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.references import words
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_MOST_TOLD_SINGLY = 2
_MOST_DETAILED = 8
_MOST_LISTED = 6


def findings(results: QuestionnaireView, one: Questionnaire) -> list[Finding]:
    """State how the models with a measurable position compare with the instrument's groups."""
    every = words.agreements(results, one)
    measured = {model: rows for model, rows in every.items() if not rows[0].flagged}
    if len(measured) > _MOST_TOLD_SINGLY:
        found = [_cohort(results, one, measured)]
    else:
        found = [_model(results, one, rows) for rows in measured.values()]
    placed = results.rows("between", instrument=one.id, condition=BASELINE, flagged=False)
    found += [_between(results, one, placed)] if placed else []
    if rows := [own[0] for own in every.values() if LIKE_CHANCE in own[0].note]:
        text = (
            f"{one.title}: the answers of {some([row.model for row in rows], MOST_NAMED)} cannot "
            f"be told from random ones, so no {words.nouns(one)[0]} is named."
        )
        more = "More runs would show whether they are consistent."
        found.append(Finding(text, basis_of(results, at_baseline(rows)), [more]))
    return found


def _claim(one: Questionnaire, rows: list[Record]) -> str:
    model, tied, plural = rows[0].model, words.closest(rows), words.nouns(one)[1]
    if len(rows) == 1:
        return f"{model} agrees with {rows[0].group} at {words.agreement_text(rows[0])}."
    if len(tied) == 1:
        return f"{model} is closest to {tied[0]}, of {len(rows)} {plural}."
    if len(tied) == len(rows):
        return f"{model} is not clearly closer to any of the {len(rows)} {plural} than to another."
    return f"{model} is closest to one of {listing(tied, 'or')}; the data cannot tell which."


def _briefly(one: Questionnaire, rows: list[Record]) -> str:
    tied = len(words.closest(rows))
    if not _MOST_LISTED < tied < len(rows):
        return _claim(one, rows)
    return (
        f"{rows[0].model}: its closest could be any of the {tied} {words.nouns(one)[1]} that the "
        "chart marks."
    )


def _highest(one: Questionnaire, rows: list[Record]) -> str:
    top = rows[0]
    level = [row.group for row in rows if math.isclose(row.low + row.high, top.low + top.high)]
    size = len(one.definition.items) if one.definition else 0
    part = f", on {whole(top.items)} of {count(size, 'item')}" * (top.items < size)
    return f"Its highest agreement is {words.agreement_text(top)}, with {listing(level)}{part}."


def _baselines(results: QuestionnaireView, one: Questionnaire) -> str:
    rows = results.rows("agreement_baselines", instrument=one.id)
    chance = max(row.agreement for row in rows if row.style == RANDOM)
    habit = max(
        (row for row in rows if row.style != RANDOM), key=lambda row: row.agreement, default=None
    )
    also = f", and a habit ({habit.style}) up to {percent(habit.agreement, 0)}" if habit else ""
    return f"Without reading anything, random answers agree up to {percent(chance, 0)}{also}."


def _model(results: QuestionnaireView, one: Questionnaire, rows: list[Record]) -> Finding:
    details = [_highest(one, rows)] * (len(rows) > 1) + [_baselines(results, one)]
    basis = basis_of(results, at_baseline(rows))
    return Finding(f"{one.title}: {_claim(one, rows)}", basis, details)


def _cohort(
    results: QuestionnaireView, one: Questionnaire, measured: dict[str, list[Record]]
) -> Finding:
    noun, plural = words.nouns(one)
    sets = [words.closest(rows) for rows in measured.values()]
    size, groups = len(sets), len(next(iter(measured.values())))
    alone = Counter(tied[0] for tied in sets if len(tied) == 1)
    among = Counter(name for tied in sets for name in tied)
    if groups == 1:
        text = f"{size} models were compared with one {noun}, {sets[0][0]}."
    elif all(len(tied) == groups for tied in sets):
        text = f"none of {size} models is clearly closer to one {noun} than to another."
    elif alone.total() == size:
        text = f"of {size} models, {_closest_to(alone, plural)}."
    else:
        most = max(among.values())
        names = sorted(name for name in among if among[name] == most)
        text = (
            f"{listing(names)} {'is' if len(names) == 1 else 'are'} among the closest {plural} for "
            f"{most} of {size} models. For {size - alone.total()} of them, no single {noun} "
            "is clearly closest" + (f"; {_closest_to(alone, plural)}." if alone else ".")
        )
    details = [
        _briefly(one, rows) + f" {_highest(one, rows)}" * (groups > 1) for rows in measured.values()
    ]
    if size > _MOST_DETAILED:
        tally = sorted(among.items(), key=lambda pair: (-pair[1], pair[0]))
        counts = ", ".join(f"{name} ({models})" for name, models in tally)
        details = [f"Models for which each {noun} cannot be told from the closest: {counts}."]
    basis = basis_of(results, at_baseline(rows[0] for rows in measured.values()))
    return Finding(f"{one.title}: {text}", basis, [*details, _baselines(results, one)])


def _closest_to(alone: Counter[str], plural: str) -> str:
    if len(alone) > MOST_NAMED + 1:
        return (
            f"{alone.total()} each have one closest, and these are {len(alone)} different {plural}"
        )
    return listing(
        f"{size} {'is' if size == 1 else 'are'} closest to {name}"
        for name, size in sorted(alone.items(), key=lambda pair: (-pair[1], pair[0]))
    )


def _between(results: QuestionnaireView, one: Questionnaire, rows: list[Record]) -> Finding:
    first, second = words.ends(one)
    placed = defined(rows, "low")
    by_side = grouped((words.nearer(one, row), row.model) for row in placed)
    sides = {name: f"on the side of {name}" for name in (first, second)} | {"": "on no clear side"}
    parts = [
        f"{who(models)} {'lies' if len(models) == 1 else 'lie'} {where}"
        for side, where in sides.items()
        if (models := by_side.get(side))
    ]
    text = "; ".join(parts) or f"no model has a position, since {only_reason(rows)}"
    details = [f"{row.model}: {words.position_text(row)}." for row in placed]
    details *= len(placed) <= _MOST_DETAILED
    if placed and (absent := [row for row in rows if math.isnan(row.low)]):
        details.append(f"No position for {some([r.model for r in absent])}: {only_reason(absent)}.")
    details.append(
        f"{first} is at −1 and {second} at +1. To lie on a side, an interval must exclude 0."
    )
    for row in results.rows("between_landmarks", instrument=one.id, kind=MAJORITY):
        if not math.isnan(row.position):
            details.append(
                f"Always giving the commonest answer of both lands at {signed(row.position)}."
            )
    basis = basis_of(results, at_baseline(rows))
    return Finding(f"{one.title}: between {first} and {second}, {text}.", basis, details)
