"""Estimates with their intervals: a row for each subject, and a panel for each measure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from polaudit.report.charts import spec, svg
from polaudit.report.charts.colours import ACCENT, INK, MUTED, PALE, WHITE
from polaudit.report.charts.panels import GAP, Layer, RowLayout, layer, panel, row_layout
from polaudit.report.charts.spec import NO_INTERVAL, Chart, Interval, Scale, Symbol
from polaudit.report.charts.svg import Drawing

MOST_NAMED = 45  # rows; beyond that they shrink to lines, each panel in its own order
FILLED, HOLLOW = Symbol(), Symbol(fill=WHITE)

_STEP, _DENSE_HEIGHT, _END_ROOM = 17, 360, 38


@dataclass(frozen=True)
class Range:
    """An estimate. `wide` is a second, paler interval; `bounds` stand for an unknown value."""

    row: str
    value: float
    tip: str
    interval: Interval = NO_INTERVAL
    wide: Interval = NO_INTERVAL
    bounds: Interval = NO_INTERVAL
    symbol: Symbol = FILLED


@dataclass(frozen=True)
class Panel:
    """One measure's estimates. `context` rows go below them, and `line` is a reference value."""

    title: str
    ranges: Sequence[Range]
    axis_title: str = ""
    domain: Interval | None = None
    line: float = math.nan
    percent: bool = False
    context: Sequence[Range] = ()


def ranges_chart(
    rows: Sequence[str], panels: Sequence[Panel], most_named: int = MOST_NAMED
) -> Chart:
    """Draw a forest plot with a panel for each measure."""
    context = list(dict.fromkeys(row.row for one in panels for row in one.context))
    dense = len(rows) > most_named

    def draw(width: float) -> Drawing:
        layout = row_layout([*([] if dense else rows), *context], len(panels), width)
        drawn = [
            _panel(one, rows, context, layout, index % layout.columns == 0, dense)
            for index, one in enumerate(panels)
        ]
        return svg.in_columns(drawn, layout.columns, GAP)

    return draw


def _spaced(names: Sequence[str], top: float, layout: RowLayout) -> tuple[dict[str, float], float]:
    """Return the middle of each named row, and the bottom of the last."""
    middles = {}
    for name in names:
        height = layout.height(name, _STEP)
        middles[name], top = top + height / 2, top + height
    return middles, top


def _dense(one: Panel, x: Scale, step: float) -> tuple[dict[str, float], list[Layer]]:
    """Put the rows in the order of their values, and name the first and the last."""
    side = -1 if x.domain[0] > x.domain[1] else 1
    ranges = sorted(one.ranges, key=lambda r: (math.isnan(r.value), side * r.value))
    rows = list(dict.fromkeys(r.row for r in ranges))
    known = [r.row for r in ranges if not math.isnan(r.value)]
    ends: list[spec.Row] = [
        {"x": x.domain[0], "y": _END_ROOM - 2, "hang": 0},
        {"x": x.domain[1], "y": _END_ROOM + _DENSE_HEIGHT + 3, "hang": 1, "align": "right"},
    ]
    texts = (
        at | {"text": name} for at, name in zip(ends, known[:1] + known[1:][-1:], strict=False)
    )
    fitting = (row for row in texts if len(svg.wrap(str(row["text"]), x.pixels, 10)) <= 3)
    y = {row: _END_ROOM + step * (index + 0.5) for index, row in enumerate(rows)}
    return y, layer("text", fitting, width=x.pixels, size=10)


def _panel(
    one: Panel, rows: Sequence[str], context: list[str], layout: RowLayout, named: bool, dense: bool
) -> Drawing:
    every = [*one.ranges, *one.context]
    seen = [one.line, *(v for r in every for v in (r.value, *r.interval, *r.wide, *r.bounds))]
    x = Scale(one.domain or spec.padded(seen), layout.panel, one.axis_title, one.percent)
    step = _DENSE_HEIGHT / len(rows) if dense else _STEP
    end: float
    if dense:
        (y, names), end = _dense(one, x, step), _DENSE_HEIGHT + 2 * _END_ROOM
    else:
        y, end = _spaced(rows, 2.0, layout)
        names = layout.name_layer(y, x.domain[0]) * named
    below, height = _spaced(context, end + (_STEP / 2 if context else 2), layout)
    names += layout.name_layer(below, x.domain[0], MUTED) * named
    y |= below

    def bars(part: str, ranges: Sequence[Range] = one.ranges, **style: object) -> list[Layer]:
        lines = []
        for r in ranges:
            low, high = map(x.clip, getattr(r, part))
            lines.append({"x": low, "x2": high, "y": y[r.row], "tip": r.tip})
        return layer("rule", lines, **style)

    guides = ({"x": x.domain[0], "x2": x.domain[1], "y": y[row]} for row in rows if not dense)
    layers = layer("rule", guides, stroke="#eceff1")
    layers += bars("wide", stroke=PALE, stroke_width=min(7, step))
    layers += layer("rule", [{"x": one.line, "y": 0, "y2": height}], stroke=MUTED)
    layers += bars(
        "interval",
        stroke=ACCENT,
        opacity=0.5 if dense else 1,
        stroke_width=min(2, round(step * 0.7, 2)),
    )
    layers += bars("bounds", every, stroke=INK, stroke_width=min(5, step), stroke_dasharray="2 2")
    layers += bars("interval", one.context, stroke=MUTED, stroke_width=2)
    for ranges, size in ((one.ranges, 9 if dense else 38), (one.context, 38)):
        dots = (r.symbol.at(x.clip(r.value), y[r.row], r.tip) for r in ranges)
        layers += layer("point", dots, size=size)
    return panel(x, Scale((height, 0), height), layers + names, one.title)
