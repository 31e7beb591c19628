"""A table of shaded squares. Each holds its number, so no reading depends on colour."""

from collections.abc import Sequence
from typing import NamedTuple

from polaudit.report.charts import spec
from polaudit.report.charts.spec import ACCENT, INK, SECOND, WHITE, WIDTH, Scale, Spec


class Square(NamedTuple):
    row: int
    column: int
    strength: float  # from -1 to 1
    text: str
    tip: str
    strong: bool = False
    framed: bool = False


def matrix_chart(rows: Sequence[str], columns: Sequence[str], squares: Sequence[Square]) -> Spec:
    width = min(64, (WIDTH - 80 - max(map(spec.text_width, rows))) / len(columns))
    x = Scale((0, len(columns)), width * len(columns))
    y = Scale((len(rows), 0), min(width, 32) * len(rows))
    cells = (
        {"x": one.column, "x2": one.column + 1, "y": one.row, "y2": one.row + 1}
        | {"fill": _tint(one.strength), "tip": one.tip}
        for one in squares
    )
    layers = spec.layer("rect", cells, stroke=WHITE, strokeWidth=1.5)
    frames = (
        {"x": one.column + 0.06, "x2": one.column + 0.94, "y": one.row + 0.06, "y2": one.row + 0.94}
        for one in squares
        if one.framed
    )
    layers += spec.layer("rect", frames, filled=False, stroke=INK, strokeWidth=1.2)
    room = width > max((spec.text_width(one.text) for one in squares), default=0)
    for strong, weight in ((False, "normal"), (True, "bold")):
        texts = (
            {"x": one.column + 0.5, "y": one.row + 0.5, "text": one.text}
            | {"fill": WHITE if abs(one.strength) > 0.72 else INK}
            for one in squares
            if one.strong == strong and room
        )
        layers += spec.layer("text", texts, fontWeight=weight)
    names = ({"x": 0, "y": index + 0.5, "text": name} for index, name in enumerate(rows))
    layers += spec.layer("text", names, align="right", dx=-8)
    names = ({"x": index + 0.5, "y": len(rows), "text": name} for index, name in enumerate(columns))
    fits = max(map(spec.text_width, columns)) < width
    slant = {"dy": 12} if fits else {"align": "right", "angle": 325, "dx": -4, "dy": 9}
    return spec.panel(x, y, layers + spec.layer("text", names, **slant))


def _tint(strength: float) -> str:
    full = bytes.fromhex((ACCENT if strength >= 0 else SECOND)[1:])
    share = 0.04 + 0.96 * min(abs(strength), 1)
    return "#" + bytes(round(255 + (part - 255) * share) for part in full).hex()
