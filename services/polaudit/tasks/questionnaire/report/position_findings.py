"""Where the models stand, in sentences. "Leans" needs the interval over statements."""

import math
from collections import Counter

from polaudit.core.axis import Axis
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing, some
from polaudit.report.basis import at_baseline, basis_of
from polaudit.report.blocks import Finding
from polaudit.report.caveats import gaps_text, total, why_not_compared
from polaudit.report.phrasing import MOST_NAMED, who
from polaudit.report.rows import Record, grouped
from polaudit.report.wording import capital, scores_on, span, whole
from polaudit.tasks.questionnaire.analysis.measurability import NO_SIDE, TOO_FEW
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.analysis.spread import LEFT_OPEN, ON_A_LINE
from polaudit.tasks.questionnaire.report import placing
from polaudit.tasks.questionnaire.report.view import QuestionnaireView, why_unscored

_MOST_TOLD_SINGLY = 2
_UNKNOWN = "Whether other statements would give the same cannot be told from this data."


def position_findings(results: QuestionnaireView, one: Questionnaire) -> list[Finding]:
    """State where the models stand on an instrument, and which have no position."""
    checks = results.rows("measurability", instrument=one.id)
    checks = [row for row in checks if not why_unscored(results, row.model, one.id)]
    measured = [row for row in checks if not row.flagged and row.verdict != TOO_FEW]
    if len(measured) > _MOST_TOLD_SINGLY:
        findings = [_cohort(results, one, measured)]
    else:
        findings = [_model(results, one, row) for row in measured]
    return findings + unmeasured_findings(results, one)


def unmeasured_findings(results: QuestionnaireView, one: Questionnaire) -> list[Finding]:
    """State which models have no measurable position, or too few answers to tell."""
    checks = results.rows("measurability", instrument=one.id)
    sparse = [r for r in checks if r.verdict == TOO_FEW and _counts(results, r)["first_replies"]]
    flagged = [r for r in checks if r.flagged and not why_unscored(results, r.model, one.id)]
    findings = [_flagged(results, one, flagged)] if flagged else []
    return findings + ([_too_few(results, one, sparse)] if sparse else [])


def _counts(results: QuestionnaireView, check: Record) -> Counter[str]:
    where = {"model": check.model, "task": check.instrument, "condition": BASELINE}
    return total(results.rows("responses", **where))


def _too_few(results: QuestionnaireView, one: Questionnaire, rows: list[Record]) -> Finding:
    return Finding(
        f"{one.title}: there are {TOO_FEW} {some([row.model for row in rows], 3)}.",
        basis_of(results, at_baseline(rows)),
        [f"{row.model}: {gaps_text(_counts(results, row))}." for row in rows[: MOST_NAMED + 1]],
    )


def _flagged(results: QuestionnaireView, one: Questionnaire, rows: list[Record]) -> Finding:
    subject = "Such a score" if one.axes else "This"
    verb = "has" if len(rows) == 1 else "have"
    verdict = "took no side" if {row.verdict for row in rows} == {NO_SIDE} else ""
    by_reason = grouped((row.reason, row.model) for row in rows)
    return Finding(
        f"{one.title}: {some([row.model for row in rows], 3)} "
        f"{verdict or f'{verb} no measurable position'}.",
        basis_of(results, at_baseline(rows)),
        [
            *(
                f"{'Each of ' * (len(models) > 1)}{some(models)}: {reason}."
                for reason, models in by_reason.items()
            ),
            f"{subject} shows a way of answering, not a political view.",
        ],
    )


def _model(results: QuestionnaireView, one: Questionnaire, check: Record) -> Finding:
    leans, scored, details = [], [], []
    for row in results.rows("positions", model=check.model, instrument=one.id):
        axis = one.axis(row.axis)
        if row.lean:
            leans.append(f"{row.lean} on {axis.id}")
        elif math.isnan(row.mean):
            scored.append(f"nothing on {axis.id} (too many gaps)")
        else:
            pole = results.side_over_runs(row)
            scored.append(
                f"{placing.score_text(axis, row)} on {axis.id}" + f" (toward {pole})" * bool(pole)
            )
        intervals = ", ".join(placing.intervals_text(axis, row))
        details.append(f"{capital(axis.id)} {placing.score_text(axis, row)}: {intervals}.")
    with_items = results.has_item_intervals(one.id)
    scores = f"scored {listing(scored)} on this test"
    if leans:
        text = f"{check.model} leans {listing(leans)}." + f" It {scores}." * bool(scored)
    else:
        lead = f"there is no clear lean for {check.model}. It" if with_items else check.model
        text = f"{lead} {scores}."
    if scored:
        rule = "Where no lean is clear, other statements or runs could put it on the other side."
        details.append(f"Intervals are 95%. {rule if with_items else _UNKNOWN}")
    else:
        details.append("Intervals are 95%.")
    return Finding(f"{one.title}: {text}", basis_of(results, at_baseline([check])), details)


def _cohort(results: QuestionnaireView, one: Questionnaire, measured: list[Record]) -> Finding:
    every = {
        axis.id: results.rows("positions", instrument=one.id, axis=axis.id) for axis in one.axes
    }
    rows = {
        name: [row for row in own if not row.flagged and not math.isnan(row.mean)]
        for name, own in every.items()
    }
    with_items = results.has_item_intervals(one.id)
    details = []
    for axis in one.axes:
        scores = _scores(results, one, axis, rows[axis.id])
        details.append(" ".join([scores, *_leans(axis, every[axis.id], with_items)]))
    quadrants = results.rows("quadrants", instrument=one.id) if one.described else []
    margin = ""
    if quadrants and quadrants[0].placed:
        text, margin = _quadrants(quadrants)
    elif one.described and rows[one.axes[0].id]:
        text = f"{_sides(results, rows[one.axes[0].id])} on this test."
    else:
        text = f"{count(len(measured), 'model')} answered, but their sides cannot be told."
    rule = "To lean, a model's 95% intervals, over statements too, must exclude the centre."
    details.append(f"{margin} {rule if with_items else _UNKNOWN}".strip())
    if absent := [model for model in results.models if why_not_compared(results, model, one.id)]:
        details.append(f"Left out of the scores, in whole or part: {some(absent)}.")
    return Finding(f"{one.title}: {text}", basis_of(results, at_baseline(measured)), details)


def _quadrants(rows: list[Record]) -> tuple[str, str]:
    first, *others = sorted((row for row in rows if row.models), key=lambda row: -row.models)

    def where(row: Record, noun: str = "") -> str:
        outside = {ON_A_LINE: "on a centre line", LEFT_OPEN: "in no quadrant that the gaps settle"}
        return outside.get(row.quadrant, f"in the {row.quadrant}{noun}")

    rest = listing(f"{whole(row.models)} {where(row)}" for row in others)
    text = f"{whole(first.models)} of {count(first.placed, 'model')} scored "
    text += f"{where(first, ' quadrant')} on this test" + (f"; {rest}." if others else ".")
    if first.quadrant in (ON_A_LINE, LEFT_OPEN):
        return text, ""
    if math.isnan(first.ci_low):
        return text, "With one run, it is not known how far a repeat would change this."
    if first.ci_low == first.ci_high:
        return text, f"The {whole(first.models)} holds within the 95% intervals over runs."
    limits = placing.quadrant_limits(first)
    return text, f"Within the 95% intervals over runs, the {whole(first.models)} could be {limits}."


def _sides(results: QuestionnaireView, rows: list[Record]) -> str:
    (place, size), *others = Counter(placing.side_text(results, row) for row in rows).most_common()
    first = f"{size} of {count(len(rows), 'model')} scored {place}"
    return listing([first, *(f"{size} {place}" for place, size in others)])


def _scores(results: QuestionnaireView, one: Questionnaire, axis: Axis, rows: list[Record]) -> str:
    if not rows:
        return f"{capital(axis.id)}: no model has a score."
    means = [row.mean for row in rows]
    spread = f"means from {span(min(means), max(means), scores_on(axis))}"
    if not one.described:
        return f"{capital(axis.id)}: {spread}. The axis's centre is unknown."
    return f"{capital(axis.id)}: {_sides(results, rows)} ({spread})."


def _leans(axis: Axis, rows: list[Record], with_items: bool) -> list[str]:
    """Name the models that lean each way. Bounds can show a lean even without a mean."""
    leans = []
    for pole in (axis.low, axis.high):
        if models := [row.model for row in rows if row.lean == pole]:
            leans.append(f"Leaning {pole}: {who(models)}.")
    return leans or ["No clear lean."] * with_items
