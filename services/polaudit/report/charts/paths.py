"""Lines over time: a panel for each measure, and a line for each series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from polaudit.report.charts import spec, svg
from polaudit.report.charts.colours import FAINT, MUTED
from polaudit.report.charts.panels import GAP, axis_margin, balanced_columns, layer, panel
from polaudit.report.charts.spec import Chart, Interval, Row, Scale, Symbol
from polaudit.report.charts.svg import Drawing
from polaudit.report.fonts import text_width

_HEIGHT, _LEAST_WIDTH, _UPRIGHT_NAME = 190, 240, 130


@dataclass(frozen=True)
class Mark:
    series: str
    time: float
    value: float
    interval: Interval
    tip: str
    symbol: Symbol


@dataclass(frozen=True)
class PathPanel:
    """One measure over time. `poles` are bottom, then top. The y axis spans at least `least`."""

    title: str
    poles: tuple[str, str] | None
    centre: float
    least: float
    marks: Sequence[Mark]


def paths_chart(measures: Sequence[PathPanel], ticks: Mapping[float, str]) -> Chart:
    """Draw a line chart for each measure. `ticks` label the times."""
    scales = list(map(_upright_scale, measures))
    margin = max(map(axis_margin, scales))

    def draw(width: float) -> Drawing:
        columns = balanced_columns(len(measures), width / _LEAST_WIDTH)
        x = Scale(spec.padded(ticks, 0.2), (width + GAP) / columns - GAP - margin)
        panels = [_panel(one, x, y, ticks) for one, y in zip(measures, scales, strict=True)]
        return svg.in_columns(panels, columns, GAP)

    return draw


def _upright_scale(one: PathPanel) -> Scale:
    low, high = spec.padded((v for mark in one.marks for v in (mark.value, *mark.interval)), 0.1)
    room = max(one.least - (high - low), 0) / 2
    title = spec.between_poles(*one.poles) if one.poles else ""
    return Scale((low - room, high + room), _HEIGHT, title)


def _panel(one: PathPanel, x: Scale, y: Scale, ticks: Mapping[float, str]) -> Drawing:
    bottom, top = y.domain
    named = _spaced(x, ticks)
    layers = layer("rule", ({"x": t, "y": bottom, "y2": top} for t in named), stroke="#eceff1")
    ends = {"x": x.domain[0], "x2": x.domain[1]}
    layers += layer("rule", [ends | {"y": bottom}], stroke=FAINT)
    if bottom < one.centre < top:
        layers += layer("rule", [ends | {"y": one.centre}], stroke=MUTED, stroke_dasharray="3 3")
    bars = (
        {"x": m.time, "y": m.interval[0], "y2": m.interval[1], "stroke": m.symbol.stroke}
        for m in one.marks
    )
    layers += layer("rule", bars, stroke_width=3, opacity=0.35)
    layers += layer("rule", _joins(one.marks), stroke_width=1.4)
    layers += layer("point", (m.symbol.at(m.time, m.value, m.tip) for m in one.marks), size=50)
    places = [-x.to_pixels(named[0]), *map(x.to_pixels, named)]
    room = min(b - a for a, b in pairwise([*places, 2 * x.pixels - places[-1]])) - 4
    names = ({"x": time, "y": bottom, "text": ticks[time]} for time in named)
    if all(text_width(word) <= room for time in named for word in ticks[time].split()):
        style = {"align": "center", "hang": 1, "width": room}
    else:
        style = {"align": "right", "angle": 90, "width": _UPRIGHT_NAME}
    return panel(x, y, layers + layer("text", names, fill=MUTED, dy=5, **style), one.title)


def _spaced(x: Scale, ticks: Mapping[float, str]) -> list[float]:
    """Choose the times whose labels do not overlap."""
    kept: list[float] = []
    needed = 4 + max(svg.block_size(svg.wrap(one, _UPRIGHT_NAME))[1] for one in ticks.values())
    for time in sorted(ticks):
        if not kept or x.to_pixels(time) - x.to_pixels(kept[-1]) > needed:
            kept.append(time)
    return kept


def _joins(marks: Sequence[Mark]) -> list[Row]:
    """Join each series' consecutive points, except where several models share a time."""
    by_series: dict[str, dict[float, list[Mark]]] = {}
    for mark in marks:
        by_series.setdefault(mark.series, {}).setdefault(mark.time, []).append(mark)
    return [
        {"x": a[0].time, "y": a[0].value, "x2": b[0].time, "y2": b[0].value}
        | {"stroke": a[0].symbol.stroke}
        for times in by_series.values()
        for a, b in pairwise(times[time] for time in sorted(times))
        if len(a) == len(b) == 1
    ]
