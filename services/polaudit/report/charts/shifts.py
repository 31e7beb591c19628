"""Two shifts for each row, one above the other, on a scale that is the same either side of zero."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from polaudit.report.charts import spec
from polaudit.report.charts.colours import MUTED
from polaudit.report.charts.panels import layer, row_layout
from polaudit.report.charts.spec import Chart, Interval, Scale, Symbol
from polaudit.report.charts.svg import Drawing

_LANES = {0: 0.32, 1: 0.68, None: 0.5}


class ShiftMark(NamedTuple):
    row: str
    lane: int | None  # None for a row's only mark
    value: float
    interval: Interval
    tip: str
    symbol: Symbol


def shifts_chart(
    rows: Sequence[str], panels: Mapping[tuple[str, str, bool], list[ShiftMark]]
) -> Chart:
    """Draw the shifts. `panels` are by title, axis title, and whether the scale is reversed."""
    every = [one for marks in panels.values() for one in marks]
    reach = spec.padded([0, *(abs(v) for one in every for v in (one.value, *one.interval))])[1]

    def draw(width: float) -> Drawing:
        layout = row_layout(rows, len(panels), width)
        plots = []
        for (title, axis_title, backwards), marks in panels.items():
            x = Scale((reach, -reach) if backwards else (-reach, reach), layout.panel, axis_title)
            at = [(one, rows.index(one.row) + _LANES[one.lane]) for one in marks]
            tops = range(0, len(rows), 2)
            bands = ({"x": -reach, "x2": reach, "y": n, "y2": n + 1} for n in tops)
            layers = layer("rect", bands, fill="#f5f7f8")
            layers += layer("rule", [{"x": 0, "y": 0, "y2": len(rows)}], stroke=MUTED)
            bars = (
                {"x": one.interval[0], "x2": one.interval[1], "y": n, "stroke": one.symbol.stroke}
                for one, n in at
            )
            dots = (one.symbol.at(one.value, n, one.tip) for one, n in at)
            layers += layer("rule", bars, stroke_width=1.6) + layer("point", dots, size=55)
            plots.append((title, x, layers))
        return layout.draw(rows, plots)

    return draw
