"""Named points on two axes: a compass, or any scatter plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polaudit.report.charts import svg
from polaudit.report.charts.colours import INK, MUTED
from polaudit.report.charts.labels import FAR, NEAR, Point, Room
from polaudit.report.charts.panels import Layer, axis_margin, layer, panel
from polaudit.report.charts.spec import NO_INTERVAL, Chart, Interval, Row, Scale, Symbol, padded
from polaudit.report.charts.svg import Drawing

Pair = tuple[Interval, Interval]  # across, and up

NO_PAIR: Pair = (NO_INTERVAL, NO_INTERVAL)
MOST_NAMED = 40  # beyond that, only the outermost are named
_OUTERMOST = 20
_CRAMPED, _FEW = 400, 12  # pixels and names, at which numbers read better than long leaders
_NAME_WIDTH = 150  # pixels, beyond which a name is wrapped


@dataclass(frozen=True)
class Spot:
    """A labelled point. With `bounds` it is a dashed box; with `context` it is drawn behind."""

    label: str
    x: float
    y: float
    tip: str
    symbol: Symbol = Symbol()  # noqa: RUF009 (a tuple)
    interval: Pair = NO_PAIR
    wide: Pair = NO_PAIR
    bounds: Pair | None = None
    context: bool = False


def spot_layers(x: Scale, y: Scale, spots: Sequence[Spot], size: float = 70) -> list[Layer]:
    """Draw the points, with their intervals and bounds."""

    def bars(part: str, **style: object) -> list[Layer]:
        lines = []
        for one in spots:
            (across, up), colour = getattr(one, part), {"stroke": one.symbol.stroke}
            lines.append(_segment(x, y, (across[0], one.y), (across[1], one.y)) | colour)
            lines.append(_segment(x, y, (one.x, up[0]), (one.x, up[1])) | colour)
        return layer("rule", lines, **style)

    layers = bars("wide", stroke_width=8, opacity=0.14)
    layers += bars("interval", stroke_width=2, opacity=0.25)
    boxes = (_box(x, y, one.bounds) | {"tip": one.tip} for one in spots if one.bounds)
    layers += layer("rect", boxes, fill="transparent", stroke=INK, stroke_dasharray="3 2")
    for context, area in ((True, min(size, 36)), (False, size)):
        markers = (
            one.symbol.at(x.clip(one.x), y.clip(one.y), one.tip)
            for one in spots
            if one.context == context and not one.bounds
        )
        layers += layer("point", markers, size=area)
    return layers


def _segment(x: Scale, y: Scale, start: Point, end: Point) -> Row:
    return {
        "x": x.clip(start[0]),
        "y": y.clip(start[1]),
        "x2": x.clip(end[0]),
        "y2": y.clip(end[1]),
    }


def _box(x: Scale, y: Scale, bounds: Pair) -> Row:
    """Return the rectangle for a point's bounds, padded so that it never has zero width."""
    (left, right), (bottom, top) = (
        (min(ends) - (room := abs(one.to_value(3) - one.to_value(0))), max(ends) + room)
        for ends, one in zip(bounds, (x, y), strict=True)
    )
    return _segment(x, y, (left, bottom), (right, top))


def name_layers(
    x: Scale,
    y: Scale,
    spots: Sequence[Spot],
    named: Sequence[Spot],
    taken: Sequence[tuple[Point, Point]] = (),
    level: float = math.nan,
) -> tuple[list[Layer], str]:
    """Label those of `named` for which there is room.

    `taken` has the centre and size of text that is there already, and `level` is the value at which
    a line runs across. A name that finds no room becomes a number.

    Returns:
        The layers, and the line that says which name each number stands for.
    """

    def pixels(one: Spot) -> Point:
        up = _box(x, y, one.bounds)["y2"] if one.bounds else one.y
        return x.to_pixels(x.clip(one.x)), y.to_pixels(y.clip(up))

    def values(point: Point) -> Point:
        return x.to_value(point[0]), y.to_value(point[1])

    room = Room(x.pixels, y.pixels, [pixels(one) for one in spots])
    for centre, size in taken:
        room.reserve(centre, size)
    room.keep_clear((0, y.to_pixels(level)), (x.pixels, y.to_pixels(level)))
    for box in (_box(x, y, one.bounds) for one in spots if one.bounds):
        left, right = x.to_pixels(box["x"]), x.to_pixels(box["x2"])
        for edge in (y.to_pixels(box["y"]), y.to_pixels(box["y2"])):
            room.keep_clear((left, edge), (right, edge))
    own = [one for one in named if not one.context]
    if own:
        middle = np.median([pixels(one) for one in own], axis=0)
        own.sort(key=lambda one: math.dist(pixels(one), middle))  # the crowded choose first
    few = len(own) <= MOST_NAMED
    wishes = [(one, FAR if few else NEAR) for one in (own if few else own[: -_OUTERMOST - 1 : -1])]
    wishes += [(one, NEAR) for one in named if one.context]
    texts, leaders, veils = [], [], []
    numbered: list[str] = []

    def write(one: Spot, label: str, distances: tuple[int, ...], may_cross: bool) -> bool:
        size = svg.block_size(svg.wrap(label, _NAME_WIDTH))
        if not (placed := room.place(pixels(one), size, distances, may_cross)):
            return False
        across, up = values(placed.centre)
        texts.append({"x": across, "y": up, "text": label, "fill": MUTED if one.context else INK})
        (a, b), half, high = placed.centre, size[0] / 2, size[1] / 2 - 1.5
        veils.append(_segment(x, y, values((a - half, b - high)), values((a + half, b + high))))
        if placed.leader:
            leaders.append(_segment(x, y, *map(values, placed.leader)))
        return True

    cramped = x.pixels < _CRAMPED and len(own) > _FEW
    for one, distances in wishes:
        must = distances == FAR
        if (
            not write(one, one.label, distances[:4] if cramped else distances, must and not cramped)
            and must
        ):
            number = str(len(numbered) + 1)
            numbered.append(f"{number if write(one, number, FAR, True) else '–'}\u00a0{one.label}")
    layers = layer("rect", veils, fill="#f4f6f7", opacity=0.8)  # lines must not strike names out
    layers += layer("rule", leaders, stroke=INK, stroke_width=0.6)
    return layers + layer("text", texts, align="center", width=_NAME_WIDTH), "; ".join(numbered)


def scatter_chart(across: str, up: str, spots: Sequence[Spot]) -> Chart:
    """Draw named points, with a line at zero. `across` and `up` are the axes' titles."""

    def draw(width: float) -> Drawing:
        y = Scale(padded([0, *(one.y for one in spots)], 0.1), 380, up)
        x = Scale(padded((one.x for one in spots), 0.12), width - axis_margin(y), across)
        names, numbers = name_layers(x, y, spots, spots, level=0)
        layers = layer("rule", [{"x": x.domain[0], "x2": x.domain[1], "y": 0}], stroke=MUTED)
        plot = panel(x, y, layers + spot_layers(x, y, spots) + names)
        return svg.stacked([plot, svg.text(numbers, width=width)], 8)

    return draw
