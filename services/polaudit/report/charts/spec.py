"""What every chart is described with: scales and symbols."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from polaudit.report.charts.colours import ACCENT, COLOURS
from polaudit.report.charts.svg import Drawing

Chart = Callable[[float], Drawing]  # draws itself within so many pixels of width
Row = dict[str, Any]  # one mark of a layer
Interval = tuple[float, float]

NO_INTERVAL: Interval = (math.nan, math.nan)
POLE_GAP = "\u2003\u2003"

_STAR = "M0,-1.3L.3,-.4H1.2L.5,.15L.8,1.05L0,.5L-.8,1.05L-.5,.15L-1.2,-.4H-.3Z"
# None points left or right, which would read as a direction.
PENTAGON = "M0,-1.1L1.05,-.34L.65,.89H-.65L-1.05,-.34Z"
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", _STAR)
CROSS = "M-1,-1L1,1M-1,1L1,-1"
DASH = "M-1.6,0H1.6"
DASHES = "M-1.6,0H-.9M-.35,0H.35M.9,0H1.6"
DASHED_BOX = "M-1,-.4V-1H-.4M.4,-1H1V-.4M1,.4V1H.4M-.4,1H-1V.4"


class Scale(NamedTuple):
    """One direction of a panel. Without a title it is not drawn."""

    domain: Interval
    pixels: float
    title: str | None = None
    percent: bool = False

    def to_pixels(self, value: float) -> float:
        return (value - self.domain[0]) / (self.domain[1] - self.domain[0]) * self.pixels

    def to_value(self, pixels: float) -> float:
        return self.domain[0] + pixels / self.pixels * (self.domain[1] - self.domain[0])

    def clip(self, value: float) -> float:
        return value if math.isnan(value) else min(max(value, min(self.domain)), max(self.domain))


class Symbol(NamedTuple):
    """A marker. `shape` is one of `SHAPES`, or an SVG path that spans about -1 to 1."""

    shape: str = "circle"
    stroke: str = ACCENT
    fill: str = ACCENT
    stroke_width: float = 1.2

    def at(self, x: float, y: float, tip: str) -> Row:
        """Make the row of a `point` layer that draws this marker."""
        return {"x": x, "y": y, "tip": tip, **self._asdict()}


def distinct_symbols(names: Iterable[str]) -> dict[str, Symbol]:
    """Give each name its own shape and colour, for as many names as there are shapes."""
    styles = zip(names, SHAPES, COLOURS, strict=False)
    return {name: Symbol(shape, colour, colour) for name, shape, colour in styles}


def padded(values: Iterable[float], share: float = 0.06) -> Interval:
    """Return a domain that holds the finite `values`, with a margin."""
    known = [value for value in values if math.isfinite(value)] or [0]
    room = (max(known) - min(known)) * share or abs(known[0]) / 2 or 1
    return min(known) - room, max(known) + room


def between_poles(first: str, second: str, name: str = "") -> str:
    """Write an axis title with an arrow toward each pole, and any `name` between them."""
    return POLE_GAP.join([f"←\u00a0{first}", name, f"{second}\u00a0→"])
