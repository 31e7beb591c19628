"""Where two instruments put the same models on opposite sides, and why."""

from collections.abc import Sequence
from itertools import combinations

from polaudit.analysis.intervals import ALPHA
from polaudit.report.claims import Claim, Deed, Priority, Sureness
from polaudit.report.opening.sentences import who_did
from polaudit.report.rows import Record
from polaudit.tasks.questionnaire.analysis.groups import FEWEST_MODELS
from polaudit.tasks.questionnaire.report.opening.scales import Reading, Scale
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_WEAK = 0.5  # a correlation that is clearly lower explains under a quarter of the variance


def claims(results: QuestionnaireView, scales: Sequence[Scale]) -> list[Claim]:
    """Tell of the pair of axes that contradict each other for the most models."""
    conflicts = []
    for scale in scales:
        for (a, first), (b, second) in combinations(
            zip(scale.readings, scale.sides, strict=True), 2
        ):
            both = [model for model in first if model in second]
            deeds = {
                model: Deed(
                    f"came out {a.pole(way)} on {a.instrument.title} but {b.pole(-way)} on "
                    f"{b.instrument.title}",
                    min(first[model].size, second[model].size),
                )
                for model in both
                if (way := first[model].way) * second[model].way < 0
            }
            conflicts += [(a, b, deeds, len(both))] * bool(deeds)
    if not conflicts:
        return []
    a, b, deeds, total = max(conflicts, key=lambda one: len(one[2]))
    cause, sureness = _cause(results, a, b)
    drawn = all(one.axis in (one.instrument.plane or ()) for one in (a, b))
    lead = "The tests disagree" + " on the quadrant" * drawn
    text = f"{lead}: {who_did(results, deeds, total)}, {cause}."
    rest = ["other disagreements between the tests"] * (len(conflicts) > 1)
    topic = "where the tests disagree"
    return [Claim(topic, text, sureness, "validity", Priority.CONFLICT, leaves_out=rest)]


def _correlation(results: QuestionnaireView, a: Reading, b: Reading) -> Record | None:
    rows = (results.row("correlations", a=x.key, b=y.key) for x, y in ((a, b), (b, a)))
    return next((row for row in rows if row and row.models >= FEWEST_MODELS), None)


def _cause(results: QuestionnaireView, a: Reading, b: Reading) -> tuple[str, Sureness]:
    row, sign = _correlation(results, a, b), a.sign * b.sign
    if row and max(sign * row.ci_low, sign * row.ci_high) < _WEAK:
        cause = "two scales that share their labels but seem to measure different things"
        reason = "they put the models in different orders" + _rival(results, a, b)
        return cause, Sureness.clear(reason)
    if row and sign * row.r > 0 and row.p_holm < ALPHA:
        cause = "two scales that put the models in a similar order, but the centre elsewhere"
        return cause, Sureness.tentative("a side depends on where a test's authors put the centre")
    cause = "two scales that each have their own statements and their own centre"
    return cause, Sureness.tentative("there is too little to tell which of these is the cause")


def _rival(results: QuestionnaireView, a: Reading, b: Reading) -> str:
    """Name another axis of one instrument that the other's axis clearly follows."""
    found = [
        (abs(row.r), f"{own.instrument.title}'s is more like the other's {axis.id} scale")
        for own, other in ((a, b), (b, a))
        for axis in other.instrument.axes
        if axis != other.axis
        and (row := _correlation(results, own, Reading(other.instrument, axis)))
        and row.p_holm < ALPHA
    ]
    return f", and {max(found)[1]}" if found else ""
