"""A small compass for each model: its baseline, and where each condition put it."""

from collections.abc import Sequence
from dataclasses import dataclass

from polaudit.report.charts import svg
from polaudit.report.charts.colours import FAINT, MUTED
from polaudit.report.charts.compass import Direction
from polaudit.report.charts.panels import layer, panel
from polaudit.report.charts.plane import Spot
from polaudit.report.charts.spec import Chart, Row, Scale
from polaudit.report.charts.svg import Drawing

_SMALLEST, _LARGEST, _GAP, _INSET = 135, 370, 14, 7  # pixels
_ROOMY = 200  # a tile this large has room to name its poles


@dataclass(frozen=True)
class ModelCompass:
    name: str
    remark: str
    centre: Spot  # not drawn if it has no score, like any spot
    spots: Sequence[Spot]


def compasses_chart(across: Direction, up: Direction, compasses: Sequence[ModelCompass]) -> Chart:
    """Draw the compasses as tiles."""

    def draw(width: float) -> Drawing:
        most = 2 if len(compasses) == 4 else 3 if len(compasses) <= 9 else 5
        columns = min(len(compasses), most, int((width + _GAP) / (_SMALLEST + _GAP)))
        side = min(_LARGEST, (width + _GAP) / columns - _GAP)
        tiles = [
            _tile(across, up, one, side, with_poles=side >= _ROOMY or index == 0)
            for index, one in enumerate(compasses)
        ]
        return svg.in_columns(tiles, columns, _GAP)

    return draw


def _tile(
    across: Direction, up: Direction, compass: ModelCompass, side: float, with_poles: bool
) -> Drawing:
    x, y = (Scale(one.domain, side - 2 * _INSET) for one in (across, up))
    frame, half = [{"x": 0, "x2": side, "y": 0, "y2": side}], side / 2
    layers = layer("rect", frame, fill="#f7f8fa", stroke="#d8dde2")
    if across.poles and up.poles:
        lines = [{"x": 0, "x2": side, "y": half}, {"x": half, "y": 0, "y2": side}]
        layers += layer("rule", lines, stroke="#d8dde2")
        places: list[Row] = [
            {"x": 2, "y": half, "angle": 90, "hang": 1},
            {"x": side - 2, "y": half, "angle": 90, "hang": 0},
            {"x": half, "y": 2, "hang": 0},
            {"x": half, "y": side - 2, "hang": 1},
        ]
        poles = zip(places, (*across.poles, *up.poles), strict=True)
        texts = (at | {"text": name} for at, name in poles if with_poles)
        layers += layer("text", texts, align="center", width=side - 50, size=10, fill=MUTED)
    centre, *others = (
        one.symbol.at(_INSET + x.to_pixels(one.x), _INSET + y.to_pixels(one.y), one.tip)
        for one in (compass.centre, *compass.spots)
    )
    spokes = ({"x": centre["x"], "y": centre["y"], "x2": m["x"], "y2": m["y"]} for m in others)
    size = 60 if side >= _ROOMY else 32
    layers += layer("rule", spokes, stroke=FAINT, stroke_width=0.8)
    layers += layer("point", others, size=size) + layer("point", [centre], size=size * 0.7)
    name = svg.text(compass.name, width=side, bold=True)
    head = svg.stacked([name, svg.text(compass.remark, width=side, size=10, fill=MUTED)], 0)
    square = Scale((0, side), side)
    return svg.together([head.moved(0, -head.bottom - 3), panel(square, square, layers)])
