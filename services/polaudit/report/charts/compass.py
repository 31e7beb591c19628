"""A compass: the whole plane and, where the points crowd into part of it, that part enlarged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from polaudit.report.charts import spec
from polaudit.report.charts.labels import Point
from polaudit.report.charts.plane import NO_PAIR, Spot, name_layers, spot_layers
from polaudit.report.charts.spec import ACCENT, MUTED, Interval, Scale, Spec, Symbol

_ALONE, _OVERVIEW, _DETAIL = 600, 290, 510  # pixels
_FEWEST_FOR_DETAIL, _MOST_AREA_FOR_DETAIL, _LEAST_SHARE = 7, 0.4, 0.15


@dataclass(frozen=True)
class Direction:
    """A compass's axis, with `domain` and `poles` in drawing order. Quadrants need poles."""

    name: str
    domain: Interval
    poles: tuple[str, str] | None

    def scale(self, pixels: float, domain: Interval | None = None) -> Scale:
        title = spec.shorten(self.name, 20) + (
            f":  {spec.between_poles(*self.poles)}" if self.poles else ""
        )
        ticks = {"tickCount": pixels // 70, "format": ",.6~f", "grid": False}
        return Scale(domain or self.domain, pixels, title, ticks)


def compass_chart(
    across: Direction,
    up: Direction,
    spots: Sequence[Spot],
    landmarks: Sequence[Spot] = (),
    key: Mapping[str, Symbol] | None = None,
) -> Spec:
    """Draw a compass. `landmarks` are reference points, such as a constant answer's score."""
    window = _window(across, up, spots)
    size = 70 if len(spots) < 100 else 36
    if window is None:
        x, y = across.scale(_ALONE), up.scale(_ALONE)
        whole = _panel(across, up, x, y, [*landmarks, *spots], [*landmarks, *spots], size)
        return spec.with_key(whole, key or {}, _ALONE)
    x, y = across.scale(_OVERVIEW), up.scale(_OVERVIEW)
    dots = [replace(one, interval=NO_PAIR, wide=NO_PAIR) for one in spots]
    overview = _panel(across, up, x, y, [*landmarks, *dots], landmarks, size=26)
    (left, right), (bottom, top) = window
    frame = [{"x": left, "x2": right, "y": bottom, "y2": top}]
    overview["layer"][1:1] = spec.layer("rect", frame, fill=ACCENT, opacity=0.1)
    x, y = across.scale(_DETAIL, window[0]), up.scale(_DETAIL, window[1])
    inside = [one for one in landmarks if (x.clip(one.x), y.clip(one.y)) == (one.x, one.y)]
    shown = [*(replace(one, interval=NO_PAIR) for one in inside), *spots]
    detail = _panel(across, up, x, y, shown, shown, size)
    overview = spec.with_key(overview | {"title": "The whole compass"}, key or {}, _OVERVIEW)
    return spec.side_by_side([overview, detail | {"title": "The tinted part, enlarged"}])


def _window(across: Direction, up: Direction, spots: Sequence[Spot]) -> list[Interval] | None:
    """Choose the part of each axis to enlarge, or None if that would not help."""
    if len(spots) < _FEWEST_FOR_DETAIL:
        return None
    seen = [
        spec.padded([*(getattr(one, name) for one in spots), *_reach(spots, index)], share=0.09)
        for index, name in enumerate("xy")
    ]
    domains = [across.domain, up.domain]
    shares = [(b - a) / abs(d[1] - d[0]) for (a, b), d in zip(seen, domains, strict=True)]
    shares = [min(max(one, _LEAST_SHARE, max(shares) / 2), 1) for one in shares]
    if shares[0] * shares[1] > _MOST_AREA_FOR_DETAIL:
        return None
    window = []
    for (low, high), domain, share in zip(seen, domains, shares, strict=True):
        size = share * abs(domain[1] - domain[0])
        start = min(max((low + high - size) / 2, min(domain)), max(domain) - size)
        window.append((start, start + size) if domain[0] < domain[1] else (start + size, start))
    return window


def _reach(spots: Sequence[Spot], index: int) -> list[float]:
    return [end for one in spots for end in (one.bounds or one.wide)[index]]


def _panel(
    across: Direction,
    up: Direction,
    x: Scale,
    y: Scale,
    spots: Sequence[Spot],
    named: Sequence[Spot],
    size: float = 70,
) -> Spec:
    ground, corners = _quadrants(across, up, x, y)
    names = name_layers(x, y, spots, named, corners, sum(up.domain) / 2)
    return spec.panel(x, y, ground + spot_layers(x, y, spots, size) + names)


def _quadrants(
    across: Direction, up: Direction, x: Scale, y: Scale
) -> tuple[list[Spec], list[tuple[Point, str]]]:
    """Shade the quadrants, and label each corner that is in view."""
    if not (across.poles and up.poles):
        return [], []
    centre = sum(across.domain) / 2, sum(up.domain) / 2
    middle = x.clip(centre[0]), y.clip(centre[1])
    areas, corners = [], []
    for column, row in ((0, 0), (0, 1), (1, 0), (1, 1)):
        corner = x.domain[column], y.domain[row]
        fill = "#f0f2f4" if column == row else "#fafbfc"
        areas.append(
            {"x": corner[0], "y": corner[1], "x2": middle[0], "y2": middle[1], "fill": fill}
        )
        name = f"{spec.shorten(up.poles[row], 14)} {spec.shorten(across.poles[column], 12)}"
        inset = spec.text_width(name) / 2 + 5
        width = abs(x.to_pixels(corner[0]) - x.to_pixels(middle[0]))
        if width > 2 * inset and abs(y.to_pixels(corner[1]) - y.to_pixels(middle[1])) > 20:
            at = (x.pixels - inset if column else inset, y.pixels - 10 if row else 10)
            corners.append((at, name))
    lines = [
        {"x": centre[0], "x2": centre[0], "y": y.domain[0], "y2": y.domain[1]},
        {"x": x.domain[0], "x2": x.domain[1], "y": centre[1], "y2": centre[1]},
    ]
    in_view = (line for line, a, b in zip(lines, centre, middle, strict=True) if a == b)
    names = ({"x": x.to_value(a), "y": y.to_value(b), "text": name} for (a, b), name in corners)
    layers = spec.layer("rect", areas) + spec.layer("rule", in_view, color=MUTED, strokeWidth=0.8)
    return layers + spec.layer("text", names, color=MUTED, fontStyle="italic"), corners
