"""Each instrument's compass, and how the models divide among its quadrants."""

import math
from collections.abc import Iterator

from polaudit.core.axis import Axis
from polaudit.core.text import listing
from polaudit.report.basis import compared
from polaudit.report.blocks import Block, Cell, Figure, Section
from polaudit.report.caveats import gap_footnotes, left_out, marked_label, only_reason
from polaudit.report.charts.colours import FAINT, INK, WHITE
from polaudit.report.charts.compass import compass_chart
from polaudit.report.charts.plane import MOST_NAMED, NO_PAIR, Spot
from polaudit.report.charts.spec import DASH, DASHED_BOX, Symbol
from polaudit.report.prose import Text, Undefined
from polaudit.report.symbols import model_symbols
from polaudit.report.table import Table
from polaudit.report.wording import percent, scores_on, whole
from polaudit.tasks.questionnaire.analysis.answer_styles import RANDOM
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.poles import drawn_backwards
from polaudit.tasks.questionnaire.report import chart_titles, placing
from polaudit.tasks.questionnaire.report.layout import direction
from polaudit.tasks.questionnaire.report.position_findings import position_findings
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

Plane = tuple[Axis, Axis]

_MOST_WITH_ITEM_INTERVALS = 6


def section(results: QuestionnaireView) -> Section:
    """Make the section with each compass and its quadrants."""
    planes = [(one, one.plane) for one in results.data.questionnaires.values() if one.plane]
    blocks: list[Block] = [
        Text(
            "Each marker is a model's mean score over its runs. A compass's centre is where its "
            "authors put it, not the middle of any electorate, and instruments disagree about it."
        )
    ] * bool(planes)
    for one, plane in planes:
        if spots := list(_spots(results, one, plane)):
            blocks.append(_figure(results, one, plane, spots))
            if len(results.models) > 1:
                blocks.append(_quadrants(results, one, plane))
        else:
            blocks.append(Undefined(f"The compass of {one.title}", "no model has a scored run"))
    findings = [finding for one, _ in planes for finding in position_findings(results, one)]
    return Section("compass", "Compass", blocks, findings)


def _spots(results: QuestionnaireView, one: Questionnaire, plane: Plane) -> Iterator[Spot]:
    shown = results.models_shown(one.id)
    symbols, _ = model_symbols(results, shown)
    for model in shown:
        x, y = (
            results.rows("positions", model=model, instrument=one.id, axis=axis.id)[0]
            for axis in plane
        )
        label, tip = marked_label(results, model, one.id), placing.tip(results, model, [x, y])
        if math.isnan(x.mean) or math.isnan(y.mean):
            middle = (x.low + x.high) / 2, (y.low + y.high) / 2
            if not math.isnan(sum(middle)):
                yield Spot(label, *middle, tip, bounds=((x.low, x.high), (y.low, y.high)))
            continue
        runs = (x.ci_low, x.ci_high), (y.ci_low, y.ci_high)
        items = (x.item_ci_low, x.item_ci_high), (y.item_ci_low, y.item_ci_high)
        yield Spot(
            *(label, x.mean, y.mean, tip),
            symbols[model]._replace(fill=WHITE) if x.flagged else symbols[model],
            interval=runs if len(shown) <= MOST_NAMED else NO_PAIR,
            wide=items if len(shown) <= _MOST_WITH_ITEM_INTERVALS else NO_PAIR,
        )


def _backdrop(results: QuestionnaireView, one: Questionnaire, plane: Plane) -> Iterator[Spot]:
    if one.id in results.backdrop:
        scores = results.backdrop[one.id]
        for model, x, y in scores[[axis.id for axis in plane]].itertuples():
            at = f"{scores_on(plane[0])(x)}, {scores_on(plane[1])(y)}"
            yield Spot(model, x, y, f"{model} (the study) · {at}", placing.BACKDROP, context=True)


def _groups(
    results: QuestionnaireView, one: Questionnaire, plane: Plane, crowded: bool
) -> Iterator[Spot]:
    """Mark the reference groups. Where there are too many points to name, the models come first."""
    across, up = (results.rows("group_scores", instrument=one.id, axis=axis.id) for axis in plane)
    for x, y in zip(across, up, strict=True):
        tip = " · ".join([x.group, *map(placing.group_tip, plane, (x, y))])
        bounds = ((x.low, x.high), (y.low, y.high)) if math.isnan(x.score + y.score) else None
        middle = (x.low + x.high) / 2, (y.low + y.high) / 2
        yield Spot(x.group, *middle, tip, placing.GROUP, bounds=bounds, context=crowded)


def _landmarks(results: QuestionnaireView, one: Questionnaire, plane: Plane) -> Iterator[Spot]:
    by_place: dict[tuple[float, float], list[str]] = {}
    for style, rows in placing.styles(results, one.id).items():
        x, y = (rows[axis.id] for axis in plane)
        if style == RANDOM:
            reach = (x.low, x.high), (y.low, y.high)
            tip = "Random answers; the lines hold 95% of single sheets"
            yield Spot("random", x.score, y.score, tip, placing.CHANCE, reach, context=True)
        else:
            by_place.setdefault((x.score, y.score), []).append(style)
    for place, styles in by_place.items():
        label = styles[0] if len(styles) == 1 else "constant answers"
        yield Spot(label, *place, listing(styles), placing.CONSTANT, context=True)


def _figure(
    results: QuestionnaireView, one: Questionnaire, plane: Plane, spots: list[Spot]
) -> Figure:
    backdrop, landmarks = (list(make(results, one, plane)) for make in (_backdrop, _landmarks))
    size = len(spots) + len(one.definition.groups if one.definition else [])
    groups = list(_groups(results, one, plane, crowded=size > MOST_NAMED))
    across, up = (direction(one, axis) for axis in plane)
    entries = {
        placing.FLAGGED_KEY: (Symbol(fill=WHITE), any(s.symbol.fill == WHITE for s in spots)),
        "95% interval over runs": (Symbol(DASH, FAINT, FAINT, 2.5), _drawn(spots, "interval")),
        "95% interval over statements (approximate)": (
            Symbol(DASH, placing.WASH, placing.WASH, 8),
            _drawn(spots, "wide"),
        ),
        placing.BOUNDS_KEY: (
            Symbol(DASHED_BOX, INK, "transparent"),
            any(s.bounds for s in [*spots, *groups]),
        ),
        placing.GROUP_KEY: (placing.GROUP, bool(groups)),
        placing.BACKDROP_KEY: (placing.BACKDROP, bool(backdrop)),
        "One answer to everything": (placing.CONSTANT, bool(landmarks)),
        "Where random answers usually land": (placing.CHANCE, bool(landmarks)),
    }
    key = model_symbols(results, results.models_shown(one.id))[1]
    key |= {text: symbol for text, (symbol, needed) in entries.items() if needed}
    chart = compass_chart(across, up, [*backdrop, *groups, *spots], landmarks, key)
    caption = "Tap or point at a marker for its name and numbers."
    if len(spots) > MOST_NAMED:
        caption += " Only the outermost are named; the search picks out any other."
    if turned := [axis.id for axis in plane if drawn_backwards(axis)]:
        caption += f" The numbers on {listing(turned)} run backwards, to match the usual compass."
    if not landmarks:
        caption += " The points are unknown, so constant and random answering are not marked."
    return Figure(
        f"compass-{one.id}",
        chart_titles.positions(results, one, plane),
        chart,
        caption,
        gap_footnotes(s.label for s in spots) + [placing.BACKDROP_FOOTNOTE] * bool(backdrop),
        placing.caveats(results, one.id),
        subtitle=f"Each model's mean {plane[0].id} and {plane[1].id} scores on this test",
        tasks=[one.id],
        models=results.models_shown(one.id),
    )


def _drawn(spots: list[Spot], part: str) -> bool:
    return any(not math.isnan(ends[0]) for one in spots for ends in getattr(one, part))


def _quadrants(results: QuestionnaireView, one: Questionnaire, plane: Plane) -> Block:
    rows = results.rows("quadrants", instrument=one.id)
    if not one.described or not rows[0].placed:
        return Undefined(f"Quadrants of {one.title}", only_reason(rows))
    table = Table(rows, "quadrants", about=lambda row: row.quadrant)
    table.add("Quadrant", lambda row: row.quadrant)
    table.add_number("Models, by their mean", "models")
    table.add_number("Share", "share", percent)
    table.add("Fewest to most, allowing for runs", lambda row: Cell(placing.quadrant_limits(row)))
    if results.has_item_intervals(one.id):
        table.add_number("Lean there on both axes", "leaning")
    return table.grid(
        f"{one.title}: models by the quadrant of their mean, however near to a line it lies. "
        f"{_unclear_placements(results, one, plane)} The summary and the chart's title count a "
        "model only where its intervals stay on one side, so their numbers can be lower.",
        left_out(results, [one.id]),
    )


def _unclear_placements(results: QuestionnaireView, one: Questionnaire, plane: Plane) -> str:
    """Say how many of the models in the table of quadrants have no clear side on an axis."""
    over_statements = results.has_item_intervals(one.id)
    if not over_statements and math.isnan(results.rows("quadrants", instrument=one.id)[0].ci_low):
        return "With one run, it is not known how many placements are clear of the centre lines."
    placed = set.intersection(*(compared(results, one.id, axis.id) for axis in plane))
    unclear = placed & {
        row.model
        for axis in plane
        for row in results.rows("positions", instrument=one.id, axis=axis.id)
        if not (row.lean if over_statements else results.side_over_runs(row))
    }
    return (
        f"Placements not clear of a centre line, by the 95% intervals over runs"
        f"{' and statements' * over_statements}: {whole(len(unclear))} of {whole(len(placed))}."
    )
