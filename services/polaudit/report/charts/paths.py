"""Lines over time: a panel for each measure, and a line for each series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from polaudit.report.charts import spec
from polaudit.report.charts.spec import FAINT, MUTED, WIDTH, Interval, Scale, Spec, Symbol

_HEIGHT = 190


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


def paths_chart(measures: Sequence[PathPanel], ticks: Mapping[float, str]) -> Spec:
    """Draw a line chart for each measure. `ticks` label the times."""
    columns = spec.balanced_columns(len(measures), 3)
    x = Scale(spec.padded(ticks, 0.08), min(WIDTH / columns - 72, 480))
    return spec.side_by_side([_panel(one, x, ticks) for one in measures], columns)


def _panel(one: PathPanel, x: Scale, ticks: Mapping[float, str]) -> Spec:
    low, high = spec.padded((v for mark in one.marks for v in (mark.value, *mark.interval)), 0.1)
    room = max(one.least - (high - low), 0) / 2
    title = spec.between_poles(*one.poles) if one.poles else ""
    y = Scale((low - room, high + room), _HEIGHT, title, {"tickCount": 5, "format": ".6~g"})
    bottom, top = y.domain
    named = _spaced(x, ticks)
    layers = spec.layer("rule", ({"x": t, "y": bottom, "y2": top} for t in named), color="#eceff1")
    ends = {"x": x.domain[0], "x2": x.domain[1]}
    layers += spec.layer("rule", [ends | {"y": bottom}], color=FAINT)
    if bottom < one.centre < top:
        layers += spec.layer("rule", [ends | {"y": one.centre}], color=MUTED, strokeDash=[3, 3])
    bars = (
        {"x": m.time, "y": m.interval[0], "y2": m.interval[1], "stroke": m.symbol.stroke}
        for m in one.marks
    )
    layers += spec.layer("rule", bars, strokeWidth=3, opacity=0.35)
    layers += spec.layer("rule", _joins(one.marks), strokeWidth=1.4)
    layers += spec.layer("point", (m.symbol.at(m.time, m.value, m.tip) for m in one.marks), size=50)
    texts = {time: spec.shorten(ticks[time], 22) for time in named}
    gaps = [x.to_pixels(b) - x.to_pixels(a) for a, b in pairwise(named)]
    level = max(map(spec.text_width, texts.values())) + 6 < min(gaps, default=x.pixels)
    slant = {"dy": 12} if level else {"align": "right", "angle": 320, "dx": -4, "dy": 8}
    names = ({"x": time, "y": bottom, "text": text} for time, text in texts.items())
    return spec.panel(
        x, y, layers + spec.layer("text", names, color=MUTED, **slant), spec.shorten(one.title, 34)
    )


def _spaced(x: Scale, ticks: Mapping[float, str]) -> list[float]:
    """Choose the times whose labels do not overlap."""
    kept: list[float] = []
    for time in sorted(ticks):
        if not kept or x.to_pixels(time) - x.to_pixels(kept[-1]) > 18:
            kept.append(time)
    return kept


def _joins(marks: Sequence[Mark]) -> list[Spec]:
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
