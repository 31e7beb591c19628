"""The charts of models among groups, and of the line between two groups."""

import math
from collections import Counter

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Figure
from polaudit.report.caveats import gap_footnotes, listed, marked_label, only_reason
from polaudit.report.charts.colours import MUTED, WHITE
from polaudit.report.charts.matrix import Square, matrix_chart
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.ranges import FILLED, HOLLOW, Panel, Range, ranges_chart
from polaudit.report.charts.spec import NO_INTERVAL, Chart, Symbol, between_poles, padded
from polaudit.report.data import ReportData
from polaudit.report.rows import Record, group_by
from polaudit.report.wording import capital, percent, whole
from polaudit.tasks.questionnaire.analysis.answer_styles import RANDOM
from polaudit.tasks.questionnaire.analysis.references.tables import GROUP, HABIT, MAJORITY
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report import chart_titles, placing
from polaudit.tasks.questionnaire.report.layout import omissions
from polaudit.tasks.questionnaire.report.references import words
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

Agreements = dict[str, list[Record]]  # by model

_MOST_IN_PANELS = 4  # models; beyond that, a matrix
_MAJORITY = "Majority's answer"
_FURTHEST = 3  # from 0, on the drawn line


def agreement_figure(
    results: QuestionnaireView, one: Questionnaire, measured: Agreements
) -> Figure:
    """Draw each model's agreement with each group."""
    noun, plural = words.nouns(one)
    totals: Counter[str] = Counter()
    for row in (row for rows in measured.values() for row in rows):
        totals[row.group] += row.low + row.high
    groups = sorted(totals, key=lambda name: (-round(totals[name], 9), name))
    labels = {model: marked_label(results, model, one.id) for model in measured}
    notes = gap_footnotes(labels.values())
    styles = results.rows("agreement_baselines", instrument=one.id)
    if len(measured) <= _MOST_IN_PANELS:
        chart = _panels(measured, styles, groups, labels)
    else:
        chart = _matrix(measured, styles, groups, labels)
        notes.append(
            f"Agreement in percent. Framed: the {plural} that cannot be told from that model's "
            "closest. The last rows are ways of answering without reading."
            + " A question mark: too many gaps."
            * _has_bounds(measured)
        )
    return Figure(
        f"agreement-{one.id}",
        chart_titles.agreement(results, one, measured),
        chart,
        f"The {plural} are in the order of their mean agreement with these models.",
        notes,
        omissions(results, [one.id], words.why_left_out),
        subtitle=f"How far each model's answers agree with each {noun}'s",
        tasks=[one.id],
        models=measured,
    )


def _has_bounds(measured: Agreements) -> bool:
    return any(math.isnan(row.agreement) for rows in measured.values() for row in rows)


def _tip(row: Record) -> str:
    tied = " · among its closest" * row.tied_with_closest
    return f"{row.model} · {row.group} · {words.agreement_text(row)}{tied}"


def _style_tip(row: Record) -> str:
    return f"{row.style} · {row.group} · {percent(row.agreement)}"


def _panels(
    measured: Agreements, styles: list[Record], groups: list[str], labels: dict[str, str]
) -> Chart:
    marks = [
        Range(
            *(row.group, row.agreement, _style_tip(row)),
            symbol=placing.CHANCE if row.style == RANDOM else placing.FAINT_CONSTANT,
        )
        for row in styles
    ]
    panels = []
    for model, rows in measured.items():
        own = [
            placing.marked(row, "agreement", row.group, _tip(row), filled=row.tied_with_closest)
            for row in rows
        ]
        panels.append(Panel(labels[model], [*marks, *own], "Agreement", (0, 1), percent=True))
    key = {
        "Among the closest": FILLED,
        "Clearly further": HOLLOW,
        "95% interval": placing.INTERVAL,
        "Random answers": placing.CHANCE,
        "One answer to everything": placing.FAINT_CONSTANT,
    }
    if _has_bounds(measured):
        key[placing.BOUNDS_KEY] = placing.BOUNDS
    return with_key(ranges_chart(groups, panels, most_named=len(groups)), key)


def _matrix(
    measured: Agreements, styles: list[Record], groups: list[str], labels: dict[str, str]
) -> Chart:
    by_style = group_by(styles, "style")
    least, most = padded((r.agreement for rows in measured.values() for r in rows), share=0.01)

    def square(line: int, row: Record, tip: str, tied: bool = False) -> Square:
        known = not math.isnan(row.agreement)
        shade = (
            0.55 * (row.agreement - least) / (most - least) if known and line < len(measured) else 0
        )
        text = whole(100 * row.agreement) if known else "?"
        return Square(line, groups.index(row.group), shade, text, tip, tied, framed=tied)

    squares = [
        square(line, row, _tip(row), row.tied_with_closest)
        for line, rows in enumerate(measured.values())
        for row in rows
    ]
    squares += [
        square(line, row, _style_tip(row))
        for line, rows in enumerate(by_style.values(), len(measured) + 1)
        for row in rows
    ]
    lines = [*labels.values(), "", *map(capital, by_style)]
    return matrix_chart(lines, groups, squares)


def between_figure(results: QuestionnaireView, one: Questionnaire, placed: list[Record]) -> Figure:
    """Draw the models on the line between two groups, above the groups and other landmarks."""
    first, second = words.ends(one)
    labels = {row.model: marked_label(results, row.model, one.id) for row in placed}
    placed = sorted(placed, key=lambda row: row.low + row.high)
    ranges = [
        placing.marked(
            row, "position", labels[row.model], f"{row.model} · {words.position_text(row)}"
        )
        for row in placed
    ]
    landmarks = results.rows("between_landmarks", instrument=one.id)
    marks = [row for row in landmarks if abs(row.position) <= _FURTHEST]
    marks.sort(key=lambda row: (row.kind != GROUP, row.position))
    symbols = {
        GROUP: placing.GROUP,
        MAJORITY: Symbol("triangle-up", MUTED, WHITE),
        HABIT: placing.CONSTANT,
    }
    context = [
        Range(
            _MAJORITY if row.kind == MAJORITY else row.name,
            row.position,
            f"{row.name} · {words.position_text(row)}",
            NO_INTERVAL if row.name in (first, second) else (row.ci_low, row.ci_high),
            symbol=symbols[row.kind],
        )
        for row in marks
    ]
    seen = [1, *(end for row in [*placed, *marks] for end in (row.ci_low, row.ci_high))]
    reach = min(padded([*seen, *(-value for value in seen)], share=0.03)[1], _FURTHEST)
    panel = Panel("", ranges, between_poles(first, second), (-reach, reach), 0, context=context)
    entries = {
        "Model": (FILLED, True),
        capital(words.nouns(one)[0]): (placing.GROUP, True),
        _MAJORITY: (symbols[MAJORITY], any(row.kind == MAJORITY for row in marks)),
        "A habit": (placing.CONSTANT, any(row.kind == HABIT for row in marks)),
        "95% interval over items": (placing.INTERVAL, True),
        placing.BOUNDS_KEY: (placing.BOUNDS, any(math.isnan(row.position) for row in placed)),
    }
    key = {text: symbol for text, (symbol, needed) in entries.items() if needed}
    unmarked = (row for row in landmarks if row.kind == GROUP and row not in marks)
    absent = [f"{row.name}: {words.position_text(row)}" for row in unmarked]
    beyond = any(abs(row.position) > reach for row in placed)
    return Figure(
        f"between-{one.id}",
        chart_titles.between(results, one, placed),
        with_key(ranges_chart([labels[row.model] for row in placed], [panel]), key),
        "Beyond −1 or +1 means more one-sided than that group, on what divides the two. The "
        "majority's answer is the commonest of both groups together.",
        gap_footnotes(labels.values()) + ["A model beyond the axis is drawn at its end."] * beyond,
        listed("Not on the line", absent) + omissions(results, [one.id], _why_no_position),
        subtitle=f"Positions between {first} (−1) and {second} (+1)",
        tasks=[one.id],
        models=labels,
    )


def _why_no_position(results: ReportData, model: str, instrument: str) -> str:
    rows = results.rows("between", model=model, instrument=instrument, condition=BASELINE)
    absent = [row for row in rows if math.isnan(row.low)]
    return words.why_left_out(results, model, instrument) or only_reason(absent)
