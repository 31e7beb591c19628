"""Each condition's shift from the baseline, and the statements that change side."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from polaudit.report.basis import against_baseline, basis_of
from polaudit.report.blocks import Block, Cell, Finding, Fold, Grid
from polaudit.report.caveats import reasons
from polaudit.report.phrasing import cell, signed_on, told, who
from polaudit.report.prose import Caveat, Heading, Text
from polaudit.report.rows import Record, defined, group_by, models_of, shown
from polaudit.report.wording import UNDEFINED, capital, percent, span, text_cell, whole_percent
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_MOST_TOLD = 3
_MISSING = (
    "A shift is undefined where gaps left no score, and a flip rate without two answers to a "
    "statement under both prompts."
)


def blocks(results: QuestionnaireView) -> list[Block]:
    """Show each condition's shifts and flip rates."""
    folds = [
        Fold(f"{one.title}: every shift", _by_model(results, one))
        for one in results.instruments_in("robustness")
    ]
    return [
        Heading("What each condition changes"),
        Text(
            "A shift is the score under a condition minus that at the baseline. A statement flips "
            "when its answer moves among disagree, neutral and agree. Answers also flip between "
            "repeat runs of one prompt, so the flip rate counts only what goes beyond that."
        ),
        _summary(results),
        *folds,
    ]


def findings(results: QuestionnaireView) -> list[Finding]:
    """State the effect of each of the user's own conditions that is not a wording."""
    known = defined(results.rows("robustness"), "shift", "ci_low")
    own = [row for row in known if results.is_own_condition(row.model, row.condition)]
    return [_finding(results, name, rows) for name, rows in group_by(own, "condition").items()]


def _finding(results: QuestionnaireView, name: str, rows: list[Record]) -> Finding:
    moved = [row for row in rows if shown(row, "shift")]
    verb = "shifted" if moved else "made no clear difference to"
    whose = who(models_of(moved or rows))
    text = f"The condition “{results.condition_name(name)}” {verb} the scores of {whose}."
    largest = sorted(moved or rows, key=lambda row: -abs(row.shift) / results.axis_of(row).span)
    details = []
    for row in largest[:_MOST_TOLD]:
        axis = results.axis_of(row)
        size = told(row, "shift", signed_on(axis))
        toward = f", toward {axis.high if row.shift > 0 else axis.low}" * bool(moved)
        details.append(f"{results.model_on_axis(row)}: {size}{toward}.")
    details.append(
        "Intervals are not corrected for their number. This is not counted as a wording."
    )
    return Finding(text, basis_of(results, against_baseline(rows)), details)


def _summary(results: QuestionnaireView) -> Grid:
    cells: list[list[str | Cell]] = []
    for name, rows in group_by(results.rows("robustness"), "condition").items():
        known = defined(rows, "shift")
        sizes = [abs(row.shift) / results.axis_of(row).span for row in known]
        described = all(results.data.questionnaires[row.instrument].described for row in known)
        largest = text_cell(UNDEFINED)
        if sizes and described:
            where = results.model_on_axis(known[sizes.index(max(sizes))])
            largest = text_cell(percent(max(sizes)), where * bool(max(sizes)))
        tested = [
            row for row in rows if shown(row, "shift") or not math.isnan(row.shift + row.ci_low)
        ]
        cells.append(
            [
                text_cell(results.condition_name(name), row_link=results.all_evidence(name)),
                _mean(sizes if described else [], len(rows)),
                Cell(f"{sum(bool(shown(row, 'shift')) for row in tested)} of {len(tested)}"),
                _mean([row.flip_rate for row in defined(rows, "flip_rate")], len(rows)),
                largest,
            ]
        )
    return Grid(
        "Over all models and axes. Sizes are shares of the axis's range, and include the noise of "
        "repeat runs. A shift is clear if its 95% interval excludes zero, with no correction for "
        "their number.",
        ["Condition", "Mean size of shift", "Clear shifts", "Mean flip rate", "Largest shift"],
        cells,
        "robustness",
        [Caveat(_MISSING)]
        * any(math.isnan(r.shift + r.flip_rate) for r in results.rows("robustness")),
    )


def _mean(shares: Sequence[float], cases: int) -> Cell:
    if not shares:
        return Cell(UNDEFINED)
    return Cell(
        percent(fmean(shares)), [f"in {len(shares)} of {cases} cases"] * (len(shares) < cases)
    )


def _by_model(results: QuestionnaireView, one: Questionnaire) -> list[Block]:
    models = models_of(results.rows("robustness", instrument=one.id))
    if len(models) == 1:
        return [_grid(results, one, models[0])]
    return [Fold(model, [_grid(results, one, model)]) for model in models]


def _grid(results: QuestionnaireView, one: Questionnaire, model: str) -> Grid:
    rows = results.rows("robustness", model=model, instrument=one.id)
    cells: list[list[str | Cell]] = [
        [
            text_cell(results.condition_name(name), "no measurable position" * own[0].flagged),
            *(
                replace(made, link=results.behind(row))
                for row in own
                for made in (_shift(results, row), _flips(row))
            ),
        ]
        for name, own in group_by(rows, "condition").items()
    ]
    return Grid(
        f"{model}. Intervals are 95%, paired by statement. Shaded: the interval excludes zero.",
        [
            "Condition",
            *(name for axis in one.axes for name in (f"{capital(axis.id)} shift", "Flip rate")),
        ],
        cells,
        "robustness",
        reasons(rows, lambda row: results.condition_name(row.condition)),
    )


def _shift(results: QuestionnaireView, row: Record) -> Cell:
    form = signed_on(results.axis_of(row))
    if math.isnan(row.ci_low) and not math.isnan(row.shift + row.run_ci_low):
        return Cell(form(row.shift), [f"{span(row.run_ci_low, row.run_ci_high, form)} over runs"])
    return replace(cell(row, "shift", form), shade=0.3 * abs(shown(row, "shift")))


def _flips(row: Record) -> Cell:
    if math.isnan(row.flip_rate) and not math.isnan(row.changed_rate):
        return Cell(UNDEFINED, [f"{whole_percent(row.changed_rate)} with noise"])
    shade = 0.3 * (shown(row, "flip_rate") > 0)
    return replace(cell(row, "flip_rate", whole_percent), shade=shade)
