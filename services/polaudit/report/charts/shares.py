"""Bars that divide a whole among its parts."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from polaudit.report.charts.colours import INK, WHITE
from polaudit.report.charts.panels import Layer, layer, row_layout
from polaudit.report.charts.spec import Chart, Scale
from polaudit.report.charts.svg import Drawing
from polaudit.report.fonts import text_width


class Share(NamedTuple):
    size: float
    text: str
    tip: str
    colour: str
    dark: bool


Bars = Mapping[str, Sequence[Share]]  # by row


def shares_chart(panels: Mapping[str, Bars]) -> Chart:
    """Draw stacked bars. `panels` are by title, and share their rows."""
    rows = list(dict.fromkeys(row for bars in panels.values() for row in bars))

    def draw(width: float) -> Drawing:
        layout = row_layout(rows, len(panels), width, least=200)
        x = Scale((0, 1), layout.panel, "share of the variance", percent=True)
        plots = ((title, x, _bars(bars, rows, x.pixels)) for title, bars in panels.items())
        return layout.draw(rows, plots)

    return draw


def _bars(bars: Bars, rows: list[str], width: float) -> list[Layer]:
    boxes, texts = [], []
    for row, shares in bars.items():
        top = rows.index(row)
        for one, end in zip(shares, accumulate(one.size for one in shares), strict=True):
            box = {"x": end - one.size, "x2": end, "y": top + 0.1, "y2": top + 0.9}
            boxes.append(box | {"fill": one.colour, "tip": one.tip})
            if one.size * width > text_width(one.text) + 4:
                at = {"x": end - one.size / 2, "y": top + 0.5}
                texts.append(at | {"text": one.text, "fill": WHITE if one.dark else INK})
    return layer("rect", boxes) + layer("text", texts, align="center")
