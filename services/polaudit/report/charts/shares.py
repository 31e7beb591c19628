"""Bars that divide a whole among its parts."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from polaudit.report.charts import spec
from polaudit.report.charts.spec import INK, WHITE, Scale, Spec

_STEP = 24


class Share(NamedTuple):
    size: float
    text: str
    tip: str
    colour: str
    dark: bool


Bars = Mapping[str, Sequence[Share]]  # by row


def shares_chart(panels: Mapping[str, Bars]) -> Spec:
    """Draw stacked bars. `panels` are by title, and share their rows."""
    rows = list(dict.fromkeys(row for bars in panels.values() for row in bars))
    width = spec.panel_width(rows, len(panels), 520)
    x = Scale((0, 1), width, "share of the variance", {"format": "~%", "tickCount": 5})
    y = Scale((len(rows), 0), _STEP * len(rows))
    drawn: list[Spec] = []
    for title, bars in panels.items():
        boxes, texts = [], []
        for row, shares in bars.items():
            top = rows.index(row)
            for one, end in zip(shares, accumulate(one.size for one in shares), strict=True):
                box = {"x": end - one.size, "x2": end, "y": top + 0.1, "y2": top + 0.9}
                boxes.append(box | {"fill": one.colour, "tip": one.tip})
                if one.size * width > spec.text_width(one.text) + 4:
                    at = {"x": end - one.size / 2, "y": top + 0.5}
                    texts.append(at | {"text": one.text, "fill": WHITE if one.dark else INK})
        layers = spec.layer("rect", boxes) + spec.layer("text", texts)
        names = ({"x": 0, "y": n + 0.5, "text": row} for n, row in enumerate(rows) if not drawn)
        drawn.append(
            spec.panel(x, y, layers + spec.layer("text", names, align="right", dx=-8), title)
        )
    return spec.side_by_side(drawn)
