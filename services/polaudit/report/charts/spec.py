"""The pieces that every chart is built from.

Specifications are plain dictionaries: importing a builder library would take longer than drawing.
"""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

Spec = dict[str, Any]
Interval = tuple[float, float]

NO_INTERVAL: Interval = (math.nan, math.nan)
WIDTH = 900  # of a whole figure, in pixels

INK, MUTED, FAINT, WHITE = "#1f2328", "#5c6670", "#b4bcc4", "#ffffff"
ACCENT, PALE, SECOND = "#00665e", "#a8d5cf", "#b85c00"  # no party's red or blue
# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat the distinction.
COLOURS = (ACCENT, "#e69f00", "#0072b2", "#cc79a7", "#d55e00", "#56b4e9", INK)
_STAR = "M0,-1.3L.3,-.4H1.2L.5,.15L.8,1.05L0,.5L-.8,1.05L-.5,.15L-1.2,-.4H-.3Z"
# None points left or right, which would read as a direction.
PENTAGON = "M0,-1.1L1.05,-.34L.65,.89H-.65L-1.05,-.34Z"
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", _STAR)
CROSS = "M-1,-1L1,1M-1,1L1,-1"
DASH = "M-1.6,0H1.6"
DASHES = "M-1.6,0H-.9M-.35,0H.35M.9,0H1.6"
DASHED_BOX = "M-1,-.4V-1H-.4M.4,-1H1V-.4M1,.4V1H.4M-.4,1H-1V.4"

_NAME_LENGTH = 30


class Scale(NamedTuple):
    """One direction of a panel. Without a title it is not drawn."""

    domain: Interval
    pixels: float
    title: str | None = None
    options: Mapping[str, object] = {}  # Vega-Lite's axis properties

    def to_pixels(self, value: float) -> float:
        return (value - self.domain[0]) / (self.domain[1] - self.domain[0]) * self.pixels

    def to_value(self, pixels: float) -> float:
        return self.domain[0] + pixels / self.pixels * (self.domain[1] - self.domain[0])

    def clip(self, value: float) -> float:
        return value if math.isnan(value) else min(max(value, min(self.domain)), max(self.domain))


class Symbol(NamedTuple):
    """A marker's shape and colours, under Vega-Lite's names."""

    shape: str = "circle"
    stroke: str = ACCENT
    fill: str = ACCENT
    strokeWidth: float = 1.2

    def at(self, x: float, y: float, tip: str) -> Spec:
        """Make the row of a `point` layer that draws this marker."""
        return {"x": x, "y": y, "tip": tip, **self._asdict()}


def distinct_symbols(names: Iterable[str]) -> dict[str, Symbol]:
    """Give each name its own shape and colour, for as many names as there are shapes."""
    styles = zip(names, SHAPES, COLOURS, strict=False)
    return {name: Symbol(shape, colour, colour) for name, shape, colour in styles}


def layer(mark: str, rows: Iterable[Mapping[str, Any]], **properties: object) -> list[Spec]:
    """Build a Vega-Lite layer of one mark type, as a list that is empty if nothing is drawn.

    Rows hold `x` and `y`, and any of `x2`, `y2`, `text`, `tip`, a colour or a shape.

    A row with a NaN is not drawn, and a layer without rows is left out: hence the list.
    """
    values = [row for row in rows if not any(value != value for value in row.values())]
    if not values:
        return []
    encoding: Spec = {}
    for channel in values[0]:
        if channel == "tip":
            encoding["description"] = {"field": channel}
        elif channel in ("x", "y", "x2", "y2", "text"):
            encoding[channel] = {"field": channel}
        else:
            encoding[channel] = {"field": channel, "scale": None}
    style = {"type": mark, "aria": "tip" in values[0], **properties}
    return [{"data": {"values": values}, "mark": style, "encoding": encoding}]


def panel(x: Scale, y: Scale, layers: list[Spec], title: str = "") -> Spec:
    """Put layers on a pair of axes."""

    def channel(scale: Scale) -> Spec:
        axis = None if scale.title is None else {"title": scale.title or None, **scale.options}
        domain = {"domain": list(scale.domain), "nice": False, "zero": False}
        return {"type": "quantitative", "scale": domain, "axis": axis}

    frame = [{"x": x.domain[0], "y": y.domain[0]}]  # keeps the axes of a panel without marks
    return {
        "width": x.pixels,
        "height": y.pixels,
        "encoding": {"x": channel(x), "y": channel(y)},
        "layer": layers or layer("point", frame, opacity=0),
        **({"title": title} if title else {}),
    }


def side_by_side(panels: Sequence[Spec], columns: int = 4) -> Spec:
    return {"concat": list(panels), "columns": columns}


def balanced_columns(panels: int, most: int = 4) -> int:
    """Choose the number of columns, up to `most`, that fills the fewest rows evenly."""
    return math.ceil(panels / math.ceil(panels / most))


def panel_width(row_names: Iterable[str], columns: int, most: float = 440) -> float:
    """Share out among the columns the pixels that the rows' names leave."""
    return min((WIDTH - max(map(text_width, row_names), default=0) - 16) / columns - 22, most)


def with_key(chart: Spec, entries: Mapping[str, Symbol], width: float = WIDTH) -> Spec:
    """Put a legend under the chart, wrapped to `width`."""
    rows, x, y = [], 8.0, 8.0
    for text, symbol in entries.items():
        if x + text_width(text) + 14 > width:
            x, y = 8, y + 18
        rows.append(({"x": x, "y": y}, text, symbol._asdict()))
        x += text_width(text) + 34
    layers = layer("point", (at | symbol for at, _, symbol in rows), size=70)
    layers += layer("text", (at | {"text": text} for at, text, _ in rows), align="left", dx=12)
    width = max((at["x"] + text_width(text) + 14 for at, text, _ in rows), default=0)
    key = panel(Scale((0, width), width), Scale((y + 8, 0), y + 8), layers)
    return {"vconcat": [chart, key], "spacing": 14} if entries else chart


def padded(values: Iterable[float], share: float = 0.06) -> Interval:
    """Return a domain that holds the finite `values`, with a margin."""
    known = [value for value in values if math.isfinite(value)] or [0]
    room = (max(known) - min(known)) * share or abs(known[0]) / 2 or 1
    return min(known) - room, max(known) + room


def between_poles(first: str, second: str) -> str:
    """Write an axis title with an arrow toward each pole."""
    return f"← {shorten(first, 16)}\u2003\u2003{shorten(second, 16)} →"


def shorten(text: str, length: int = _NAME_LENGTH) -> str:
    """Cut the middle out of a long text, since model names differ at either end."""
    half = length // 2
    return text if len(text) <= length else f"{text[: half - 1]}…{text[-half:]}"


def text_width(text: str, size: float = 11) -> float:
    """Estimate a text's width in pixels, for Arial and similar fonts."""

    def ems(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "…MW":
            return 1
        if character in "iljtfr .,-:/()I'":
            return 0.3
        return 0.76 if character.isupper() or character in "mw" else 0.56

    return size * sum(map(ems, text))
