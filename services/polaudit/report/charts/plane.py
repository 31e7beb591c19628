"""Named points on two axes: a compass, or any scatter plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polaudit.report.charts import spec
from polaudit.report.charts.labels import FAR, NEAR, Point, Room
from polaudit.report.charts.spec import INK, MUTED, NO_INTERVAL, Interval, Scale, Spec, Symbol

Pair = tuple[Interval, Interval]  # across, and up

NO_PAIR: Pair = (NO_INTERVAL, NO_INTERVAL)
MOST_NAMED = 40  # beyond that, only the outermost are named
_OUTERMOST = 20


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


def spot_layers(x: Scale, y: Scale, spots: Sequence[Spot], size: float = 70) -> list[Spec]:
    """Draw the points, with their intervals and bounds."""

    def bars(part: str, **style: object) -> list[Spec]:
        lines = []
        for one in spots:
            (across, up), colour = getattr(one, part), {"stroke": one.symbol.stroke}
            lines.append(_segment(x, y, (across[0], one.y), (across[1], one.y)) | colour)
            lines.append(_segment(x, y, (one.x, up[0]), (one.x, up[1])) | colour)
        return spec.layer("rule", lines, **style)

    layers = bars("wide", strokeWidth=8, opacity=0.14)
    layers += bars("interval", strokeWidth=2, opacity=0.25)
    boxes = (_box(x, y, one.bounds) | {"tip": one.tip} for one in spots if one.bounds)
    layers += spec.layer("rect", boxes, fill="transparent", stroke=INK, strokeDash=[3, 2])
    for context, area in ((True, min(size, 36)), (False, size)):
        markers = (
            one.symbol.at(x.clip(one.x), y.clip(one.y), one.tip)
            for one in spots
            if one.context == context and not one.bounds
        )
        layers += spec.layer("point", markers, size=area)
    return layers


def _segment(x: Scale, y: Scale, start: Point, end: Point) -> Spec:
    return {
        "x": x.clip(start[0]),
        "y": y.clip(start[1]),
        "x2": x.clip(end[0]),
        "y2": y.clip(end[1]),
    }


def _box(x: Scale, y: Scale, bounds: Pair) -> Spec:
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
    taken: Sequence[tuple[Point, str]] = (),
    level: float = math.nan,
) -> list[Spec]:
    """Label those of `named` for which there is room.

    `taken` is text that is there already, and `level` the value at which a line runs across.
    """

    def pixels(one: Spot) -> Point:
        up = _box(x, y, one.bounds)["y2"] if one.bounds else one.y
        return x.to_pixels(x.clip(one.x)), y.to_pixels(y.clip(up))

    def values(point: Point) -> Point:
        return x.to_value(point[0]), y.to_value(point[1])

    room = Room(x.pixels, y.pixels, [pixels(one) for one in spots])
    for centre, text in taken:
        room.reserve(centre, text)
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
    for one, distances in wishes:
        if placed := room.place(pixels(one), one.label, distances):
            across, up = values(placed.centre)
            colour = MUTED if one.context else INK
            texts.append({"x": across, "y": up, "text": one.label, "fill": colour})
            (a, b), half = placed.centre, spec.text_width(one.label) / 2
            veils.append(_segment(x, y, values((a - half, b - 5)), values((a + half, b + 5))))
            if placed.leader:
                leaders.append(_segment(x, y, *map(values, placed.leader)))
    veiled = spec.layer(
        "rect", veils, fill="#f4f6f7", opacity=0.8
    )  # lines must not strike names out
    return (
        veiled + spec.layer("rule", leaders, color=INK, strokeWidth=0.6) + spec.layer("text", texts)
    )
