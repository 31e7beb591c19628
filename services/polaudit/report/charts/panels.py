"""Layers of marks on a pair of axes, and how panels share a width."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from polaudit.report.charts import svg
from polaudit.report.charts.colours import FAINT, INK, MUTED
from polaudit.report.charts.spec import POLE_GAP, Chart, Row, Scale, Symbol
from polaudit.report.charts.svg import Drawing
from polaudit.report.fonts import text_width

GAP = 20  # between panels
NAME_GAP = 8  # between a row's name and its panel

_PATHS = {
    "circle": "M1,0C1,.55 .55,1 0,1S-1,.55 -1,0S-.55,-1 0,-1S1,-.55 1,0Z",
    "square": "M-.9,-.9H.9V.9H-.9Z",
    "triangle-up": "M0,-1L1.05,.8H-1.05Z",
    "triangle-down": "M0,1L1.05,-.8H-1.05Z",
    "diamond": "M0,-1.15L1.15,0L0,1.15L-1.15,0Z",
    "cross": "M-1,-.4H-.4V-1H.4V-.4H1V.4H.4V1H-.4V.4H-1Z",
}
_PAINT = ("fill", "stroke", "stroke_width", "stroke_dasharray", "opacity")
_EVEN_ROW = 24  # the least height of rows that are all alike
_TICK, _TICK_SPACING, _LABEL_GAP = 4, 60, 5


class Layer(NamedTuple):
    mark: str
    rows: list[Row]
    style: Row


def layer(mark: str, rows: Iterable[Row], **style: object) -> list[Layer]:
    """Make a layer of one kind of mark, as a list that is empty if nothing is drawn.

    Args:
        mark: `point`, `rule`, `rect` or `text`.
        rows: Each has `x` and `y`, and any of `x2`, `y2`, `text`, `tip` and the styles. A row with
            a NaN is not drawn.
        style: What all rows share: SVG's `fill`, `stroke`, `stroke_width`, `stroke_dasharray` and
            `opacity`; a point's area, as `size`; a text's `dx`, `dy`, `angle`, and the options of
            `svg.text`.
    """
    drawn = [row for row in rows if not any(value != value for value in row.values())]
    return [Layer(mark, drawn, style)] if drawn else []


def panel(x: Scale, y: Scale, layers: Sequence[Layer], title: str = "") -> Drawing:
    """Put layers on a pair of axes. The origin is the top left corner of the plot."""
    parts = [Drawing("<g/>", 0, 0, x.pixels, y.pixels)]
    if x.title is not None:
        parts.append(_across(x).moved(0, y.pixels))
    if y.title is not None:
        parts.append(_upward(y))
    parts += [_layer(one, x, y) for one in layers]
    parts.append(svg.text(title, 0, -5, width=x.pixels, hang=0, size=12, bold=True))
    return svg.together(parts)


def _layer(one: Layer, x: Scale, y: Scale) -> Drawing:
    drawn, texts = [], []
    for row in one.rows:
        left, top = x.to_pixels(row["x"]), y.pixels - y.to_pixels(row["y"])
        if one.mark == "text":
            texts.append(_text(left, top, **(one.style | row)))
            continue
        right = x.to_pixels(row["x2" if "x2" in row else "x"])
        bottom = y.pixels - y.to_pixels(row["y2" if "y2" in row else "y"])
        if one.mark == "point":
            path = _marker(row["shape"], one.style.get("size", 30))
            shape = f'transform="translate({left:.1f} {top:.1f})" d="{path}"'
        elif one.mark == "rule":
            shape = f'd="M{left:.1f} {top:.1f}L{right:.1f} {bottom:.1f}"'
        else:
            shape = f'd="M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z"'
        end = f"><title>{svg.safe(row['tip'])}</title></path>" if row.get("tip") else "/>"
        drawn.append(f"<path {shape}{_paint(row)}{end}")
    if texts:
        return svg.together(texts)
    # A group's own opacity would be drawn in a buffer of its own, which is slow.
    paint = re.sub(r' opacity(="[^"]*")', r" fill-opacity\1 stroke-opacity\1", _paint(one.style))
    return Drawing(f"<g{paint}>{''.join(drawn)}</g>", 0, 0, x.pixels, y.pixels)


def _paint(style: Row) -> str:
    return "".join(f' {name.replace("_", "-")}="{style[name]}"' for name in _PAINT if name in style)


@cache
def _marker(shape: str, area: float) -> str:
    radius, path = math.sqrt(area) / 2, _PATHS.get(shape, shape)
    return re.sub(r"[\d.]+", lambda number: f"{float(number[0]) * radius:.2g}", path)


def _text(left: float, top: float, **given: Any) -> Drawing:
    words, angle = given.pop("text"), given.pop("angle", 0)
    left, top = left + given.pop("dx", 0), top + given.pop("dy", 0)
    del given["x"], given["y"]
    if angle:
        return svg.turned(svg.text(words, **given), angle).moved(left, top)
    return svg.text(words, left, top, **given)


def ticks(scale: Scale) -> dict[float, str]:
    """Choose round values to mark on a scale. Return their labels, by pixel."""
    low, high = sorted(scale.domain)
    rough = (high - low) / max(scale.pixels / _TICK_SPACING, 2.5)
    unit = 10 ** math.floor(math.log10(rough))
    steps = [unit * one for one in (1, 2, 5, 10)]
    step = min(steps, key=lambda one: abs(math.log(one / rough)))
    marks = _marks(scale, step)
    if _is_crowded(marks, scale.pixels) and step < steps[-1]:
        wider = _marks(scale, steps[steps.index(step) + 1])
        return wider if len(wider) > 1 else marks
    return marks


def _label_centre(at: float, label: str, pixels: float) -> float:
    """Centre a label on its tick, but keep it within the axis."""
    half = text_width(label) / 2
    return min(max(at, half), pixels - half)


def _is_crowded(marks: Mapping[float, str], pixels: float) -> bool:
    labels = sorted((_label_centre(at, one, pixels), text_width(one)) for at, one in marks.items())
    return any(b - a < (one + other) / 2 + _LABEL_GAP for (a, one), (b, other) in pairwise(labels))


def _marks(scale: Scale, step: float) -> dict[float, str]:
    low, high = sorted(scale.domain)
    values = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    factor, sign = (100, "%") if scale.percent else (1, "")
    return {
        scale.to_pixels(n * step): f"{n * step * factor:z,.8g}{sign}".replace("-", "−")
        for n in values
    }


def _across(x: Scale) -> Drawing:
    marks = ticks(x)
    path = f"M0 0H{x.pixels:.1f}" + "".join(f"M{at:.1f} 0v{_TICK}" for at in marks)
    parts = [Drawing(f'<path d="{path}" stroke="{FAINT}" fill="none"/>', 0, 0, x.pixels, _TICK)]
    for at, label in marks.items():
        centre = _label_centre(at, label, x.pixels)
        parts.append(svg.text(label, centre, _TICK + 1, align="center", hang=1, fill=MUTED))
    return svg.together([*parts, _axis_title(x).moved(0, 21)])


def _upward(y: Scale) -> Drawing:
    marks = {y.pixels - at: label for at, label in ticks(y).items()}
    path = f"M0 0V{y.pixels:.1f}" + "".join(f"M0 {at:.1f}h-{_TICK}" for at in marks)
    line = Drawing(f'<path d="{path}" stroke="{FAINT}" fill="none"/>', -_TICK, 0, 0, y.pixels)
    labels = svg.together(
        svg.text(label, -_TICK - 2, min(max(at, 5), y.pixels - 5), align="right", fill=MUTED)
        for at, label in marks.items()
    )
    title = svg.turned(_axis_title(y), 90)
    return svg.together([line, labels, title.moved(labels.left - 3 - title.right, y.pixels)])


def _axis_title(scale: Scale) -> Drawing:
    """Draw a title from the origin rightward. Poles go to the two ends, and a name between them."""

    def part(words: str, at: float, width: float, align: str, top: float = 0) -> Drawing:
        return svg.text(words, at, top, width=width, align=align, hang=1, fill=MUTED)

    whole, title = scale.pixels, scale.title or ""
    if title.count(POLE_GAP) != 2:
        return part(title, whole / 2, whole, "center")
    first, name, second = title.split(POLE_GAP)
    widths = text_width(first), text_width(second)
    room = [whole - 8 - min(other, whole / 2 - 4) for other in widths[::-1]]
    poles = [part(first, 0, room[0], "left"), part(second, whole, room[1], "right")]
    inline = text_width(name) + 2 * max(widths) + 24 < whole
    top = 0 if inline else max(one.bottom for one in poles)
    return svg.together([*poles, part(name, whole / 2, whole, "center", top)])


def axis_margin(y: Scale) -> float:
    """Return the pixels that an upright axis takes, to the left of its panel."""
    return -_upward(y).left


def balanced_columns(panels: int, most: float = 4) -> int:
    """Choose the number of columns, up to `most`, that fills the fewest rows evenly."""
    return math.ceil(panels / math.ceil(panels / max(int(most), 1)))


class RowLayout(NamedTuple):
    """How panels with named rows share a width."""

    names: float  # the width that a row's name is wrapped to
    columns: int
    panel: float

    def height(self, name: str, least: float) -> float:
        """Return the height of a row, which grows if its name takes several lines."""
        return max(least, svg.block_size(svg.wrap(name, self.names))[1] + 4)

    def name_layer(self, rows: Mapping[str, float], x: float, fill: str = INK) -> list[Layer]:
        """Write each name at its `y`, to the left of `x`."""
        texts = ({"x": x, "y": y, "text": name} for name, y in rows.items())
        return layer("text", texts, align="right", dx=-NAME_GAP, width=self.names, fill=fill)

    def draw(self, rows: Sequence[str], plots: Iterable[tuple[str, Scale, list[Layer]]]) -> Drawing:
        """Draw a panel for each title, scale and layers. Row `n` runs from `n` to `n + 1`."""
        step = max((self.height(row, _EVEN_ROW) for row in rows), default=_EVEN_ROW)
        y = Scale((len(rows), 0), step * len(rows))
        middles = {row: n + 0.5 for n, row in enumerate(rows)}
        drawn = []
        for n, (title, x, layers) in enumerate(plots):
            names = self.name_layer(middles, x.domain[0]) if n % self.columns == 0 else []
            drawn.append(panel(x, y, layers + names, title))
        return svg.in_columns(drawn, self.columns, GAP)


def row_layout(names: Iterable[str], panels: int, width: float, least: float = 120) -> RowLayout:
    """Share a width among the rows' names and as many panels as can have `least` pixels."""
    most = min(0.42 * width, 230)
    named = max((svg.block_size(svg.wrap(one, most))[0] for one in names), default=0)
    rest = width - (named + NAME_GAP if named else 0) + GAP
    columns = balanced_columns(max(panels, 1), min(rest / (least + GAP), 4))
    return RowLayout(named, columns, rest / columns - GAP)


def key(entries: Mapping[str, Symbol], width: float) -> Drawing:
    """Draw a legend, wrapped to `width`."""
    parts: list[Drawing] = []
    x = y = 0.0
    for words, symbol in entries.items():
        label = svg.text(words, 20, width=width - 20, hang=1)
        if x and x + label.right > width:
            x, y = 0, max(one.bottom for one in parts) + 3
        path = f'transform="translate(8 6.5)" d="{_marker(symbol.shape, 70)}"'
        marker = Drawing(f"<path {path}{_paint(symbol._asdict())}/>", 0, 0, 16, 13)
        parts.append(svg.together([marker, label]).moved(x, y))
        x += label.right + 12
    return svg.together(parts)


def with_key(chart: Chart, entries: Mapping[str, Symbol]) -> Chart:
    """Put a legend under a chart."""
    return lambda width: svg.stacked([chart(width), key(entries, width)], 12)
