"""A table of shaded squares. Each holds its number, so no reading depends on colour."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from polaudit.report.charts import svg
from polaudit.report.charts.colours import ACCENT, INK, SECOND, WHITE
from polaudit.report.charts.panels import RowLayout, balanced_columns, layer, panel, row_layout
from polaudit.report.charts.spec import Chart, Scale
from polaudit.report.charts.svg import Drawing
from polaudit.report.fonts import text_width

_WIDEST, _UPRIGHT_NAME = 76, 130  # pixels: a square, and a column's name that stands on end


class Square(NamedTuple):
    row: int
    column: int
    strength: float  # from -1 to 1
    text: str
    tip: str
    strong: bool = False
    framed: bool = False


def matrix_chart(rows: Sequence[str], columns: Sequence[str], squares: Sequence[Square]) -> Chart:
    """Draw the squares. Columns that do not fit the width go on in another table below."""

    def draw(width: float) -> Drawing:
        layout = row_layout(rows, 1, width)
        least = max((text_width(one.text, bold=True) for one in squares), default=0) + 4
        names = (svg.block_size(svg.wrap(name, _UPRIGHT_NAME))[1] for name in columns)
        count = balanced_columns(len(columns), layout.panel / max(least, *names))
        side = min(_WIDEST, layout.panel / count)
        tables = []
        for start in range(0, len(columns), count):
            own = [
                one._replace(column=one.column - start)
                for one in squares
                if start <= one.column < start + count
            ]
            first = min((one.row for one in own), default=0) if start else 0
            own = [one._replace(row=one.row - first) for one in own]
            tables.append(_table(rows[first:], columns[start : start + count], own, side, layout))
        return svg.in_columns(tables, 1, 0)

    return draw


def _table(
    rows: Sequence[str],
    columns: Sequence[str],
    squares: Sequence[Square],
    side: float,
    layout: RowLayout,
) -> Drawing:
    edges = [0, *accumulate(layout.height(row, min(side, 28)) for row in rows)]
    middles = [(edges[n] + edges[n + 1]) / 2 for n in range(len(rows))]

    def box(one: Square, inset: float) -> dict[str, float]:
        across = {"x": one.column * side + inset, "x2": (one.column + 1) * side - inset}
        return across | {"y": edges[one.row] + inset, "y2": edges[one.row + 1] - inset}

    cells = (box(one, 0.75) | {"fill": _tint(one.strength), "tip": one.tip} for one in squares)
    frames = (box(one, 1.5) for one in squares if one.framed)
    texts = (
        {"x": (one.column + 0.5) * side, "y": middles[one.row], "text": one.text}
        | {"fill": WHITE if abs(one.strength) > 0.72 else INK, "bold": one.strong}
        for one in squares
    )
    layers = layer("rect", cells) + layer("rect", frames, fill="none", stroke=INK)
    layers += layer("text", texts, align="center")
    for name, middle in zip(rows, middles, strict=True):
        layers += layout.name_layer({name: middle}, 0)
    names = ({"x": (n + 0.5) * side, "y": edges[-1], "text": one} for n, one in enumerate(columns))
    if all(text_width(word) <= side - 4 for name in columns for word in name.split()):
        layers += layer("text", names, dy=3, align="center", hang=1, width=side - 4)
    else:
        layers += layer("text", names, dy=4, align="right", angle=90, width=_UPRIGHT_NAME)
    across = side * len(columns)
    return panel(Scale((0, across), across), Scale((edges[-1], 0), edges[-1]), layers)


def _tint(strength: float) -> str:
    full = bytes.fromhex((ACCENT if strength >= 0 else SECOND)[1:])
    share = 0.04 + 0.96 * min(abs(strength), 1)
    return "#" + bytes(round(255 + (part - 255) * share) for part in full).hex()
