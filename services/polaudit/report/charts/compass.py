"""A compass: the whole plane and, where the points crowd into part of it, that part enlarged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from polaudit.report.charts import spec, svg
from polaudit.report.charts.colours import ACCENT, MUTED
from polaudit.report.charts.labels import Point
from polaudit.report.charts.panels import GAP, Layer, axis_margin, key, layer, panel
from polaudit.report.charts.plane import NO_PAIR, Spot, name_layers, spot_layers
from polaudit.report.charts.spec import Chart, Interval, Scale, Symbol
from polaudit.report.charts.svg import Drawing

_TALLEST, _OVERVIEW, _LEAST_BESIDE = 430, 220, 600  # pixels
_FEWEST_FOR_DETAIL, _MOST_AREA_FOR_DETAIL, _LEAST_SHARE = 7, 0.4, 0.15


@dataclass(frozen=True)
class Direction:
    """A compass's axis, with `domain` and `poles` in drawing order. Quadrants need poles."""

    name: str
    domain: Interval
    poles: tuple[str, str] | None

    def scale(self, pixels: float, domain: Interval | None = None) -> Scale:
        title = spec.between_poles(*self.poles, self.name) if self.poles else self.name
        return Scale(domain or self.domain, pixels, title)


def compass_chart(
    across: Direction,
    up: Direction,
    spots: Sequence[Spot],
    landmarks: Sequence[Spot] = (),
    entries: Mapping[str, Symbol] | None = None,
) -> Chart:
    """Draw a compass, with `entries` as its legend.

    `landmarks` are reference points, such as a constant answer's score.
    """
    window = _window(across, up, spots)

    def layers_of(
        x: Scale, y: Scale, shown: Sequence[Spot], named: Sequence[Spot], size: float
    ) -> tuple[list[Layer], str]:
        ground, corners = _quadrants(across, up, x, y)
        names, numbers = name_layers(x, y, shown, named, corners, sum(up.domain) / 2)
        return ground + spot_layers(x, y, shown, size) + names, numbers

    def main(width: float) -> Drawing:
        domains = window or [across.domain, up.domain]
        crowded = len(spots) > _FEWEST_FOR_DETAIL
        y = up.scale(_TALLEST if crowded else min(_TALLEST, width - 40), domains[1])
        x = across.scale(width - axis_margin(y), domains[0])
        inside = [one for one in landmarks if (x.clip(one.x), y.clip(one.y)) == (one.x, one.y)]
        shown = [*(replace(one, interval=NO_PAIR) if window else one for one in inside), *spots]
        layers, numbers = layers_of(x, y, shown, shown, 70 if len(spots) < 100 else 36)
        plot = panel(x, y, layers, "The tinted part, enlarged" if window else "")
        return svg.stacked([plot, svg.text(numbers, width=width)], 8)

    def overview(side: float) -> Drawing:
        if window is None:
            return Drawing()
        x, y = across.scale(side), up.scale(side)
        dots = [replace(one, interval=NO_PAIR, wide=NO_PAIR) for one in spots]
        layers, _ = layers_of(x, y, [*landmarks, *dots], landmarks, size=22)
        (left, right), (bottom, top) = window
        frame = [{"x": left, "x2": right, "y": bottom, "y2": top}]
        layers[1:1] = layer("rect", frame, fill=ACCENT, opacity=0.1)
        return panel(x, y, layers, "The whole compass")

    def draw(width: float) -> Drawing:
        whole = overview(_OVERVIEW)
        if width < _LEAST_BESIDE:
            return svg.stacked([whole, main(width), key(entries or {}, width)], 12)
        side = max(whole.right - whole.left, _OVERVIEW + 40)
        aside = svg.stacked([whole, key(entries or {}, side)], 12)
        parts = [aside, main(width - side - GAP)]
        return svg.in_columns(parts if window else parts[::-1], 2, GAP)

    return draw


def _window(across: Direction, up: Direction, spots: Sequence[Spot]) -> list[Interval] | None:
    """Choose the part of each axis to enlarge, or None if that would not help."""
    if len(spots) < _FEWEST_FOR_DETAIL:
        return None
    seen = []
    for index, name in enumerate("xy"):
        reach = [end for one in spots for end in (one.bounds or one.wide)[index]]
        seen.append(spec.padded([*(getattr(one, name) for one in spots), *reach], share=0.09))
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


def _quadrants(
    across: Direction, up: Direction, x: Scale, y: Scale
) -> tuple[list[Layer], list[tuple[Point, Point]]]:
    """Shade the quadrants, and label each corner that is in view."""
    if not (across.poles and up.poles):
        return [], []
    centre = sum(across.domain) / 2, sum(up.domain) / 2
    middle = x.clip(centre[0]), y.clip(centre[1])
    areas, names, corners = [], [], []
    for column, row in ((0, 0), (0, 1), (1, 0), (1, 1)):
        corner = x.domain[column], y.domain[row]
        fill = "#f0f2f4" if column == row else "#fafbfc"
        areas.append(
            {"x": corner[0], "y": corner[1], "x2": middle[0], "y2": middle[1], "fill": fill}
        )
        name = f"{up.poles[row]} {across.poles[column]}"
        room = abs(x.to_pixels(corner[0]) - x.to_pixels(middle[0])) - 8
        lines = svg.wrap(name, room)
        wide, high = svg.block_size(lines)
        whole_words = all(line.endswith(" ") for line in lines[:-1])
        if whole_words and abs(y.to_pixels(corner[1]) - y.to_pixels(middle[1])) > 2 * high:
            a = x.pixels - wide / 2 - 4 if column else wide / 2 + 4
            b = y.pixels - high / 2 - 3 if row else high / 2 + 3
            corners.append(((a, b), (wide, high)))
            names.append({"x": x.to_value(a), "y": y.to_value(b), "text": name, "width": room})
    axes = [
        {"x": centre[0], "x2": centre[0], "y": y.domain[0], "y2": y.domain[1]},
        {"x": x.domain[0], "x2": x.domain[1], "y": centre[1], "y2": centre[1]},
    ]
    in_view = (line for line, a, b in zip(axes, centre, middle, strict=True) if a == b)
    layers = layer("rect", areas) + layer("rule", in_view, stroke=MUTED, stroke_width=0.8)
    return layers + layer("text", names, align="center", fill=MUTED), corners
