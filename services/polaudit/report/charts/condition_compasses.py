"""A small compass for each model: its baseline, and where each condition put it."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from polaudit.report.charts import spec
from polaudit.report.charts.compass import Direction
from polaudit.report.charts.labels import Point
from polaudit.report.charts.plane import Spot
from polaudit.report.charts.spec import FAINT, MUTED, WIDTH, Scale, Spec

_LARGEST, _GAP, _LINE, _INSET = 400, 14, 13, 7  # pixels
_ROOMY = 200  # a tile this large has room to name its poles


@dataclass(frozen=True)
class ModelCompass:
    name: str
    remark: str
    centre: Spot  # not drawn if it has no score, like any spot
    spots: Sequence[Spot]


def compasses_chart(across: Direction, up: Direction, compasses: Sequence[ModelCompass]) -> Spec:
    """Draw the compasses as tiles of one panel, since a panel each takes seconds to render."""
    columns = min(len(compasses), 3 if len(compasses) <= 9 else 4 if len(compasses) <= 16 else 6)
    side = min(_LARGEST, (WIDTH - _GAP * (columns - 1)) / columns)
    x, y = (Scale(one.domain, side - 2 * _INSET) for one in (across, up))
    # Names are wrapped, since cutting them could leave two alike.
    headings = [textwrap.wrap(one.name, int(side / 6.4)) for one in compasses]
    head = 4 + _LINE * max(
        len(a) + bool(b.remark) for a, b in zip(headings, compasses, strict=True)
    )
    parts: list[list[Spec]] = [[] for _ in range(7)]
    frames, lines, spokes, marks, centres, names, remarks = parts
    poles: list[tuple[Point, str, int]] = []
    for index, compass in enumerate(compasses):
        left, top = (
            index % columns * (side + _GAP),
            index // columns * (side + head + _GAP) + head,
        )
        right, bottom, middle = left + side, top + side, (left + side / 2, top + side / 2)
        frames.append({"x": left, "x2": right, "y": top, "y2": bottom})
        last = top - 9 - _LINE * bool(compass.remark)
        rising = enumerate(reversed(headings[index]))
        names += [{"x": left, "y": last - _LINE * n, "text": line} for n, line in rising]
        remarks.append({"x": left, "y": top - 9, "text": compass.remark})
        if across.poles and up.poles:
            lines.append({"x": left, "x2": right, "y": middle[1], "y2": middle[1]})
            lines.append({"x": middle[0], "x2": middle[0], "y": top, "y2": bottom})
            if side >= _ROOMY or index == 0:
                places = (left + 8, middle[1]), (right - 8, middle[1])
                poles += [(at, name, 270) for at, name in zip(places, across.poles, strict=True)]
                places = (middle[0], bottom - 8), (middle[0], top + 8)
                poles += [(at, name, 0) for at, name in zip(places, up.poles, strict=True)]
        centre, *others = (
            {"x": left + _INSET + x.to_pixels(one.x), "y": bottom - _INSET - y.to_pixels(one.y)}
            | {"tip": one.tip, **one.symbol._asdict()}
            for one in (compass.centre, *compass.spots)
        )
        spokes += [{"x": centre["x"], "y": centre["y"], "x2": m["x"], "y2": m["y"]} for m in others]
        marks += others
        centres.append(centre)
    size = 60 if side >= _ROOMY else 32
    layers = spec.layer("rect", frames, fill="#f7f8fa", stroke="#d8dde2")
    layers += spec.layer("rule", lines, color="#d8dde2")
    for angle in (0, 270):
        texts = (
            {"x": at[0], "y": at[1], "text": spec.shorten(name, 16)}
            for at, name, turned in poles
            if turned == angle
        )
        layers += spec.layer(
            "text", texts, color=MUTED, fontStyle="italic", fontSize=10, angle=angle
        )
    layers += spec.layer("rule", spokes, color=FAINT, strokeWidth=0.8)
    layers += spec.layer("point", marks, size=size) + spec.layer("point", centres, size=size * 0.7)
    layers += spec.layer("text", names, align="left", fontWeight="bold")
    layers += spec.layer("text", remarks, align="left", color=MUTED, fontSize=10)
    width = columns * (side + _GAP) - _GAP
    height = math.ceil(len(compasses) / columns) * (side + head + _GAP) - _GAP
    return spec.panel(Scale((0, width), width), Scale((height, 0), height), layers)
