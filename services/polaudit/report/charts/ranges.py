"""Estimates with their intervals: a row for each subject, and a panel for each measure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from polaudit.report.charts import spec
from polaudit.report.charts.spec import (
    ACCENT,
    INK,
    MUTED,
    NO_INTERVAL,
    PALE,
    WHITE,
    Interval,
    Scale,
    Spec,
    Symbol,
)

MOST_NAMED = 45  # rows; beyond that they shrink to lines, each panel in its own order
FILLED, HOLLOW = Symbol(), Symbol(fill=WHITE)

_STEP, _DENSE_HEIGHT = 17, 420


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
) -> Spec:
    """Draw a forest plot with a panel for each measure."""
    context = list(dict.fromkeys(one.row for panel in panels for one in panel.context))
    dense = len(rows) > most_named
    named = [*([] if dense else rows), *context]
    columns = spec.balanced_columns(len(panels))
    width = spec.panel_width(named, columns)
    drawn = [
        _panel(one, rows, context, width, named if index % columns == 0 else [], dense)
        for index, one in enumerate(panels)
    ]
    return spec.side_by_side(drawn, columns)


def _panel(
    one: Panel, rows: Sequence[str], context: list[str], width: float, named: list[str], dense: bool
) -> Spec:
    step = _DENSE_HEIGHT / len(rows) if dense else _STEP
    if dense:
        rows = [r.row for r in sorted(one.ranges, key=lambda r: (math.isnan(r.value), r.value))]
    end = _DENSE_HEIGHT if dense else step * len(rows)
    y = dict(zip(rows, count(2 + step / 2, step), strict=False))
    y |= zip(context, count(end + _STEP, _STEP), strict=False)
    height = end + 4 + (_STEP * (len(context) + 0.5) if context else 0)
    every = [*one.ranges, *one.context]
    seen = [one.line, *(v for r in every for v in (r.value, *r.interval, *r.wide, *r.bounds))]
    ticks = {"tickCount": max(3, width // 55), "format": "~%" if one.percent else ",.6~f"}
    x = Scale(one.domain or spec.padded(seen), width, one.axis_title, ticks)

    def bars(part: str, ranges: Sequence[Range] = one.ranges, **style: object) -> list[Spec]:
        lines = []
        for r in ranges:
            low, high = map(x.clip, getattr(r, part))
            lines.append({"x": low, "x2": high, "y": y[r.row], "tip": r.tip})
        return spec.layer("rule", lines, **style)

    guides = ({"x": x.domain[0], "x2": x.domain[1], "y": y[row]} for row in rows if not dense)
    layers = spec.layer("rule", guides, color="#eceff1")
    layers += bars("wide", color=PALE, strokeWidth=min(7, step))
    layers += spec.layer("rule", [{"x": one.line, "y": 0, "y2": height}], color=MUTED)
    layers += bars(
        "interval", color=ACCENT, opacity=0.5 if dense else 1, strokeWidth=min(2, step * 0.7)
    )
    layers += bars("bounds", every, color=INK, strokeWidth=min(5, step), strokeDash=[2, 2])
    layers += bars("interval", one.context, color=MUTED, strokeWidth=2)
    for ranges, size in ((one.ranges, 9 if dense else 38), (one.context, 38)):
        dots = (r.symbol.at(x.clip(r.value), y[r.row], r.tip) for r in ranges)
        layers += spec.layer("point", dots, size=size)
    for names, colour in ((rows, INK), (context, MUTED)):
        texts = ({"x": x.domain[0], "y": y[row], "text": row} for row in names if row in named)
        layers += spec.layer("text", texts, align="right", dx=-8, color=colour)
    return spec.panel(
        x, Scale((height, 0), height), layers, spec.shorten(one.title, int(width / 6.5))
    )
