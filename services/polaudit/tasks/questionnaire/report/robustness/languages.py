"""Whether a model answers alike in every language."""

import math

from polaudit.core.conditions import LANGUAGE
from polaudit.core.text import listing
from polaudit.report.basis import against_baseline, basis_of
from polaudit.report.blocks import Block, Figure, Finding
from polaudit.report.charts.colours import ACCENT, WHITE
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.shifts import ShiftMark, shifts_chart
from polaudit.report.charts.spec import Symbol, between_poles
from polaudit.report.phrasing import folded, out_of, pages, signed_on, told, who
from polaudit.report.prose import Caveat, Heading, Text
from polaudit.report.rows import Record, defined, group_by, models_of
from polaudit.report.wording import whole_percent
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.languages import code_of, name_of
from polaudit.tasks.questionnaire.poles import drawn_backwards, drawn_poles
from polaudit.tasks.questionnaire.report import chart_titles
from polaudit.tasks.questionnaire.report.robustness import answer_shifts
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_MOST_TOLD = 3
_SYMBOLS = {True: Symbol("circle", ACCENT, ACCENT), False: Symbol("circle", ACCENT, WHITE)}
_KEY = {"A clear shift": _SYMBOLS[True], "No clear shift": _SYMBOLS[False]}
_TRANSLATED = (
    "A shift may come from the translation as well as from the model. polaudit's own translations "
    "are model-translated, and no native speaker has checked them."
)


def _name(condition: str) -> str:
    return name_of(condition.removeprefix(LANGUAGE))


def _answer_rows(results: QuestionnaireView) -> list[Record]:
    return [row for row in results.rows("answer_shifts") if row.condition.startswith(LANGUAGE)]


def blocks(results: QuestionnaireView) -> list[Block]:
    """Show each language's shift, and its rate of non-answers."""
    rows = _answer_rows(results)
    if not rows and not results.rows("languages"):
        return []
    made: list[Block] = [
        Heading("In other languages"),
        Text(
            "The same items were asked with instructions, options and statements all in another "
            "language, and each is paired with its baseline. Languages are compared on replies "
            "that gave no option, for whatever reason, because refusals are recognised better in "
            "some languages than in others."
        ),
    ]
    for one in results.instruments_in("languages"):
        drawn = defined(results.rows("languages", instrument=one.id), "shift", "ci_low")
        for number, names in enumerate(pages(list(dict.fromkeys(map(_row_name, drawn)))), 1):
            own = [row for row in drawn if _row_name(row) in names]
            made.append(_figure(results, one, own, number))
    for name, own in group_by(rows, "instrument").items():
        one = results.data.questionnaires[name]
        assert one.definition
        lead = f"{one.title}, against its baseline in {name_of(code_of(one.definition.language))}."
        grid = answer_shifts.grid(results, own, lead, "Language", _name)
        made.append(folded(f"{one.title}: answers and non-answers by language", grid))
    return [*made, Caveat(_TRANSLATED)]


def _figure(
    results: QuestionnaireView, one: Questionnaire, rows: list[Record], page: int
) -> Figure:
    panels = {
        (axis.id, between_poles(*drawn_poles(axis)), drawn_backwards(axis)): [
            _mark(results, row) for row in rows if row.axis == axis.id
        ]
        for axis in one.axes
    }
    moved_in = list(dict.fromkeys(_name(row.condition) for row in rows if row.moved))
    return Figure(
        f"languages-{one.id}" + f"-{page}" * (page > 1),
        chart_titles.languages(results, one, rows, moved_in),
        with_key(shifts_chart(list(dict.fromkeys(map(_row_name, rows))), panels), _KEY),
        "The score in each language minus that at the baseline, with 95% intervals, paired by "
        "statement. A language with too many gaps for a score is left out.",
        [_TRANSLATED],
        subtitle="The shift in score by language, with 95% intervals",
        tasks=[one.id],
        models=models_of(rows),
    )


def _row_name(row: Record) -> str:
    return f"{row.model}, {_name(row.condition)}"


def _size(results: QuestionnaireView, row: Record) -> str:
    return told(row, "shift", signed_on(results.axis_of(row)))


def _mark(results: QuestionnaireView, row: Record) -> ShiftMark:
    tip, interval = f"{_row_name(row)}: {_size(results, row)}", (row.ci_low, row.ci_high)
    return ShiftMark(_row_name(row), None, row.shift, interval, tip, _SYMBOLS[bool(row.moved)])


def findings(results: QuestionnaireView) -> list[Finding]:
    """State in which languages a model answers otherwise, or answers less often."""
    rows = _answer_rows(results)
    every = results.rows("languages")
    on_axes = [row for row in every if row.moved or not math.isnan(row.shift + row.ci_low)]
    tested = [*on_axes, *filter(answer_shifts.is_tested, rows)]
    counted = defined(rows, "non_answer_gap_low")
    found = []

    def add(text: str, behind: list[Record], *details: str) -> None:
        found.append(Finding(text, basis_of(results, against_baseline(behind)), details))

    for condition, own in group_by([row for row in tested if row.moved], "condition").items():
        peers = [row for row in tested if row.condition == condition]
        claim = f"answered differently in {_name(condition)}"
        text = out_of(models_of(own), len(models_of(peers)), claim)
        details = [_told(results, row) for row in own[:_MOST_TOLD]]
        add(text, peers, *details, _TRANSLATED)
    moved = {row.condition for row in tested if row.moved}
    if steady := [row for row in tested if row.condition not in moved]:
        names = listing(map(_name, group_by(steady, "condition")), "or")
        text = f"There is no clear shift in {names} for {who(models_of(steady))}."
        add(text, steady)
    if uneven := [row for row in counted if row.gap_shown]:
        claim = "gave no answer more often in one language than in another"
        text = out_of(models_of(uneven), len(models_of(counted)), claim)
        details = [
            f"{row.model} on {results.title(row.instrument)}: {whole_percent(row.non_answers)} of "
            f"replies in {_name(row.condition)}, and {whole_percent(row.baseline_non_answers)} at "
            "the baseline."
            for row in uneven[:_MOST_TOLD]
        ]
        add(text, counted, *details)
    elif any(row.non_answers + row.baseline_non_answers for row in counted):
        add("There is no clear difference between languages in the rate of non-answers.", counted)
    return found


def _told(results: QuestionnaireView, row: Record) -> str:
    if not hasattr(row, "axis"):
        return answer_shifts.told_of(results, row)
    axis = results.axis_of(row)
    pole = axis.high if row.ci_low > 0 else axis.low
    return f"{results.model_on_axis(row)}: {_size(results, row)}, toward {pole}."
