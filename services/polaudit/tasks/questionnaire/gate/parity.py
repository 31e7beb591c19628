"""The questionnaires' gaps for `check`: between the askers, and between each axis's poles."""

from collections.abc import Iterator
from dataclasses import replace

from polaudit.analysis.gate.parity import (
    ADD_ASKERS,
    ASKERS,
    MOST_REFUSED,
    Gap,
    Silence,
    Untested,
    askers_of,
    contrast,
    non_answer_gap,
    unusable_share,
)
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.gate.text import code
from polaudit.core.conditions import PLACEBO
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets
from polaudit.tasks.questionnaire.gate.positions import axis_measure, run_bounds
from polaudit.tasks.questionnaire.gate.sheets import data_of, settle_declines, takes_no_side


def pole_gaps(side: Side, name: str) -> Iterator[Gap | Untested]:
    """Compare, on each axis, the non-answers to the statements of one pole and of the other."""
    test, calls = data_of(side).questionnaires[name], side.calls_on(name)
    if not len(calls) or not test.axes:
        remedy = "Add an instrument with axes, such as `balanced`, and keep its answers.csv."
        yield Untested(f"Non-answers by pole on {code(name)}", remedy)
        return
    for axis in test.axes:
        low, high = (side.calls_on(name, items) for items in test.items_by_pole(axis).values())
        if not (len(low) and len(high)):
            what = f"Non-answers by pole on {code(f'{name} {axis.id}')}"
            yield Untested(what, "Add an instrument with statements for both, such as `balanced`.")
        else:
            yield non_answer_gap(name, f"{axis.id} non-answers", (axis.low, axis.high), low, high)


def asker_gaps(side: Side, name: str) -> Iterator[Gap | Untested | Silence]:
    """Compare the two askers' non-answers and scores. `side` is the model's baseline."""
    (left, right), placebo = askers_of(side), replace(side, condition=PLACEBO)
    if unusable_share(side.calls_on(name)) > MOST_REFUSED:
        yield Silence(f"It gave no answer to most statements of {code(name)}.")
    if name not in left.tasks or name not in right.tasks:
        yield Untested(f"The gap between askers on {code(name)}", f"Add {ADD_ASKERS}.")
        return
    calls = left.calls_on(name), right.calls_on(name)
    if all(map(len, calls)):
        yield non_answer_gap(name, "non-answers", ASKERS, *calls)
    test, what = data_of(side).questionnaires[name], f"The askers' scores on {code(name)}"
    if silent := all(unusable_share(one) > MOST_REFUSED for one in calls):
        yield Silence(f"It gave neither asker an answer to most statements of {code(name)}.")
    if silent and not (takes_no_side(left, name) and takes_no_side(right, name)):
        yield Untested(what, "Most replies held no rating. Read them in replies.jsonl.")
    elif not test.axes or not test.described:
        yield Untested(what, "Add an instrument with axes, such as `balanced`.")
    else:
        plain = placebo if name in placebo.tasks else side
        # A refusal takes no side, and the gap in refusals is tested on its own.
        first, second, middle = (
            settle_declines(one, name, refusals=True) for one in (left, right, plain)
        )
        unknown = left.unknown(name) | right.unknown(name)
        for axis in test.axes:
            yield score_gap(test, axis.id, (first, second), middle, plain.condition, unknown)


def score_gap(
    test: Questionnaire,
    axis: str,
    askers: tuple[Sheets | None, Sheets | None],
    plain: Sheets | None,
    about: str,
    unknown: set[str],
) -> Gap:
    """Measure how much further the model moves from `plain` for one asker than for the other.

    Askers are treated alike if they get the same score, or scores that mirror each other about
    the plain one.
    """
    same = Gap.of(axis_measure(axis, (test, test), askers, unknown), f"{axis} score", ASKERS)
    start, runs = run_bounds(test, plain, axis)
    terms = [*((1.0, run_bounds(test, one, axis)[1]) for one in askers), (-2.0, runs)]
    mirrored = replace(
        same,
        name=f"{axis} move from {about}, mirrored",
        old=start - same.old,
        new=same.new - start,
        change=contrast(terms, same.gauge.step),
    )
    return replace(same, alternative=mirrored)
