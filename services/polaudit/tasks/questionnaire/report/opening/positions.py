"""Where the models stand, over all instruments."""

import math
from collections.abc import Iterator, Sequence

from polaudit.core.text import count, listing, some
from polaudit.report.blocks import Cell
from polaudit.report.caveats import never_asked
from polaudit.report.claims import NOT_ASKED, Claim, Column, Deed, Priority, Sureness
from polaudit.report.opening.sentences import FEW, subject, who_did, worded
from polaudit.report.wording import scores_on
from polaudit.tasks.questionnaire.analysis.robustness.verdicts import DEPENDS
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.poles import names_its_subject
from polaudit.tasks.questionnaire.report.layout import pole_name
from polaudit.tasks.questionnaire.report.opening.scales import (
    NO_POSITION,
    Reading,
    Scale,
    Side,
    models_asked,
    side_of,
    why_unplaced,
)
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_MOST_SCALES = 3
_FIRM = "the leans named are unlikely to come from luck or the statements picked"
_NOTE = (
    "Position: “leans” holds beyond chance and the choice of statements; “scored” holds for these "
    "statements only. A test's centre is where its authors put it."
)


def claims(results: QuestionnaireView, scales: Sequence[Scale]) -> list[Claim]:
    """Say which way the models lean, in one sentence for all instruments that have axes."""
    if not (tests := [one for one in results.data.questionnaires.values() if one.axes]):
        return []
    section = "compass" if any(one.plane for one in tests) else "axes"
    figures = [f"{chart}-{one.id}" for chart in ("compass", "axes") for one in tests]
    if not scales:
        text = f"No side can be told on {some((one.title for one in tests), 2)}."
        sureness = Sureness.unknown("the files do not say where the centre is")
        return [Claim("position", text, sureness, section, Priority.NO_EFFECT, figures)]
    told = scales[:_MOST_SCALES]
    tests = [one for one in tests if any(r.instrument is one for s in told for r in s.readings)]
    models = sorted({model for one in tests for model in models_asked(results, one.id)})
    sides = [side for scale in told for own in scale.sides for side in own.values()]
    verb = "leaned" if all(side.is_lean for side in sides) else "scored"
    unplaced = {
        model: _unplaced(results, model, tests)
        for model in models
        if not any(scale.of(model) for scale in told)
    }
    lead = f"On the test “{tests[0].title}”" if len(tests) == 1 else f"Over {len(tests)} tests"
    if len(models) <= FEW or not sides:
        deeds = {model: unplaced.get(model) or _deed(told, model, verb) for model in models}
        text = who_did(results, deeds)
        if len(models) == 1 and deeds[models[0]].size:
            text += _unclear(told, models[0])
    else:
        lead = lead if len(tests) == 1 else "On every test that has the scale"
        clauses = _by_scale(results, told, models, verb)
        text = "; ".join(filter(None, [clauses, who_did(results, unplaced, len(models))]))
    sureness = _sureness(results, sides, len(models))
    text, rest = f"{lead}, {text}.", _left_out(scales)
    return [Claim("position", text, sureness, section, Priority.EFFECT, figures, rest)]


def _left_out(scales: Sequence[Scale]) -> list[str]:
    """Name the scales that the sentence has no room for."""
    rest = [scale.readings[0].axis.id for scale in scales[_MOST_SCALES:]]
    return [f"the {some(rest, 3)} scale{'s' * (len(rest) > 1)}"] * bool(rest)


def _unplaced(results: QuestionnaireView, model: str, tests: Sequence[Questionnaire]) -> Deed:
    if all(never_asked(results, model, one.id) for one in tests):
        return NOT_ASKED
    if any(why_unplaced(results, model, one.id) == NO_POSITION for one in tests):
        return Deed(f"had {NO_POSITION}")
    return Deed("had too few answers to be placed")


def _pole(scales: Sequence[Scale], scale: Scale, way: int) -> str:
    """Name a pole, with its axis wherever the pole alone could be misread."""
    first = scale.readings[0]
    uses = sum(first.pole(way) in (s.readings[0].pole(1), s.readings[0].pole(-1)) for s in scales)
    plain = names_its_subject(first.axis) and uses == 1
    return first.pole(way) + f" ({first.axis.id})" * (not plain)


def _deed(scales: Sequence[Scale], model: str, verb: str) -> Deed:
    """Name a model's sides. A scale on which two instruments contradict each other is left out."""
    poles, split = [], False
    for scale in scales:
        sides = scale.of(model)
        ways = [side.way for side in sides if side.way]
        split |= len(set(ways)) > 1
        if len(set(ways)) == 1:
            part = f" on {len(ways)} of {len(sides)} tests" * (len(ways) < len(sides))
            poles.append(_pole(scales, scale, ways[0]) + part)
    if poles:
        return Deed(f"{verb} {listing(poles)}", 1)
    return Deed("had no side that the tests agree on" if split else "had no clear lean")


def _unclear(scales: Sequence[Scale], model: str) -> str:
    names = [s.readings[0].axis.id for s in scales if not any(side.way for side in s.of(model))]
    return f", with no clear lean on the {listing(names, 'or')} scale" * bool(names)


def _by_scale(
    results: QuestionnaireView, scales: Sequence[Scale], models: Sequence[str], verb: str
) -> str:
    """Count, scale by scale, the models that every instrument puts on one side."""
    clauses: list[str] = []
    untold = False  # whether a scale leaves placed models unaccounted for
    for scale in scales:
        ways = {model: {side.way for side in scale.of(model)} for model in models}
        lots = [(way, [model for model in models if ways[model] == {way}]) for way in (-1, 1)]
        lots = sorted((lot for lot in lots if lot[1]), key=lambda lot: (-len(lot[1]), min(lot[1])))
        if sum({-1, 1} <= own for own in ways.values()) > sum(len(lot) for _, lot in lots):
            continue  # mostly contradicted, which the next sentence says
        parts: list[str] = []
        for way, lot in lots:
            lot.sort(key=lambda m: (-round(sum(side.size for side in scale.of(m)), 6), m))
            is_first = not (clauses or parts)
            who = subject(results, lot, len(models), example=not clauses, first=is_first)
            if len(lots) == 1 and 0 < len(others := sorted({*models} - {*lot})) <= 2:
                who = f"{len(lot):,}" + f" of {count(len(models), 'model')}" * is_first
                who += f" (all but {listing(map(results.label, others))})"
            parts.append(f"{who} {verb} {_pole(scales, scale, way)}")
        clauses += [" and ".join(parts)] * bool(parts)
        rest = sum(map(bool, ways.values())) - sum(len(lot) for _, lot in lots)
        untold |= bool(parts) and rest > 2 * (len(lots) == 1)
    several = any(len(scale.readings) > 1 for scale in scales)
    clauses += ["the rest had no clear side" + " on at least one test" * several] * untold
    return "; ".join(clauses) or "no model had a clear lean"


def _sureness(results: QuestionnaireView, sides: Sequence[Side], models: int) -> Sureness:
    if not sides:
        return Sureness.unknown("the answers give no position")
    if not any(side.way for side in sides):
        return Sureness.unknown("other statements or runs could put a score on either side")
    if not all(side.is_lean for side in sides):
        once = any(row.runs < 2 for row in results.rows("positions"))
        doubt = "a repeat, or other statements," if once else "other statements or wordings"
        return Sureness.tentative(f"{doubt} could give another result")
    verdicts = results.rows("verdicts")
    if any(row.verdict == DEPENDS and row.lean for row in verdicts):
        return Sureness.tentative("at least one lean depends on the wording")
    one_wording = ", but only one wording was tried" * all(row.wordings < 2 for row in verdicts)
    crowd = "; among so many models, a few could still be flukes" * (models > 5 * FEW)
    return Sureness.clear(f"{_FIRM}{one_wording}{crowd}")


def columns(results: QuestionnaireView) -> Iterator[Column]:
    """Make a column for each instrument that has axes."""
    for one in results.data.questionnaires.values():
        if one.axes:
            cells = {model: _cell(results, one, model) for model in models_asked(results, one.id)}
            yield Column(f"Position on {one.title}", cells, _NOTE)


def _cell(results: QuestionnaireView, one: Questionnaire, model: str) -> Cell:
    link = results.evidence(model, one.id)
    if why := why_unplaced(results, model, one.id):
        return worded(never_asked(results, model, one.id) or why, link)
    poles, scores, leans = [], [], True
    for row in results.rows("positions", model=model, instrument=one.id):
        reading = Reading(one, one.axis(row.axis))
        score = "no score" if math.isnan(row.mean) else scores_on(reading.axis)(row.mean)
        scores.append(f"{row.axis}\N{NO-BREAK SPACE}{score}")
        if (side := side_of(results, reading, row)).way:
            poles.append(pole_name(one, row.axis, reading.pole(side.way)))
            leans &= side.is_lean
    if poles:
        text = f"{'leans' if leans else 'scored'} {', '.join(poles)}"
    else:
        text = "no clear lean" if one.described else "centre not known"
    return worded(text, link, ", ".join(scores))
