"""Two shifts for each row, one above the other, on a scale that is the same either side of zero."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from polaudit.report.charts import spec
from polaudit.report.charts.spec import MUTED, Interval, Scale, Spec, Symbol

_STEP, _LANES = 24, {0: 0.32, 1: 0.68, None: 0.5}


class ShiftMark(NamedTuple):
    row: str
    lane: int | None  # None for a row's only mark
    value: float
    interval: Interval
    tip: str
    symbol: Symbol


def shifts_chart(
    rows: Sequence[str], panels: Mapping[tuple[str, str, bool], list[ShiftMark]]
) -> Spec:
    """Draw the shifts. `panels` are by title, axis title, and whether the scale is reversed."""
    columns = spec.balanced_columns(len(panels))
    width = spec.panel_width(rows, columns)
    y = Scale((len(rows), 0), _STEP * len(rows))
    every = [one for marks in panels.values() for one in marks]
    reach = spec.padded([0, *(abs(v) for one in every for v in (one.value, *one.interval))])[1]
    drawn: list[Spec] = []
    for (title, axis_title, backwards), marks in panels.items():
        ends = (reach, -reach) if backwards else (-reach, reach)
        x = Scale(ends, width, axis_title, {"tickCount": 5, "format": ".6~g"})
        at = [(one, rows.index(one.row) + _LANES[one.lane]) for one in marks]
        bands = ({"x": -reach, "x2": reach, "y": n, "y2": n + 1} for n in range(0, len(rows), 2))
        layers = spec.layer("rect", bands, fill="#f5f7f8")
        layers += spec.layer("rule", [{"x": 0, "y": 0, "y2": len(rows)}], color=MUTED)
        bars = (
            {"x": one.interval[0], "x2": one.interval[1], "y": n, "stroke": one.symbol.stroke}
            for one, n in at
        )
        dots = (one.symbol.at(one.value, n, one.tip) for one, n in at)
        layers += spec.layer("rule", bars, strokeWidth=1.6) + spec.layer("point", dots, size=55)
        if len(drawn) % columns == 0:
            names = ({"x": ends[0], "y": n + 0.5, "text": row} for n, row in enumerate(rows))
            layers += spec.layer("text", names, align="right", dx=-8)
        drawn.append(spec.panel(x, y, layers, spec.shorten(title, int(width / 6.5))))
    return spec.side_by_side(drawn, columns)
