"""Pieces of SVG that know their size, and text that is wrapped and never cut. All is in pixels."""

import math
import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from polaudit.report import fonts
from polaudit.report.charts.colours import INK
from polaudit.report.fonts import text_width

SIZE, LEADING = 11, 1.2  # of text

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_WORDS = re.compile(r"[^ ]+ *| +")
_PARTS = re.compile(r"[^-/_:]*[-/_:]+|[^-/_:]+")
_ANCHORS = {"left": ("start", 0), "center": ("middle", 0.5), "right": ("end", 1)}


class Drawing(NamedTuple):
    """Some SVG elements, and the box that holds them."""

    svg: str = ""
    left: float = 0
    top: float = 0
    right: float = 0
    bottom: float = 0

    def moved(self, x: float, y: float) -> "Drawing":
        svg = f'<g transform="translate({x:.1f} {y:.1f})">{self.svg}</g>' if self.svg else ""
        return Drawing(svg, self.left + x, self.top + y, self.right + x, self.bottom + y)


def together(parts: Iterable[Drawing]) -> Drawing:
    """Draw the parts where they are, the first at the back."""
    if not (drawn := [one for one in parts if one.svg]):
        return Drawing()
    svg, left, top, right, bottom = zip(*drawn, strict=True)
    return Drawing("".join(svg), min(left), min(top), max(right), max(bottom))


def stacked(parts: Iterable[Drawing], gap: float) -> Drawing:
    """Put each part under the one before, flush left."""
    placed, top = [], 0.0
    for one in parts:
        if one.svg:
            placed.append(one.moved(-one.left, top - one.top))
            top = placed[-1].bottom + gap
    return together(placed)


def in_columns(parts: Sequence[Drawing], columns: int, gap: float) -> Drawing:
    """Lay the parts out in rows, with their origins in line both ways."""
    starts, right = [], -gap
    for column in (parts[index::columns] for index in range(min(columns, len(parts)))):
        starts.append(right + gap - min(one.left for one in column))
        right = starts[-1] + max(one.right for one in column)
    placed: list[Drawing] = []
    for row in (parts[index : index + columns] for index in range(0, len(parts), columns)):
        down = max((one.bottom + 16 for one in placed), default=0) - min(one.top for one in row)
        placed += [one.moved(start, down) for one, start in zip(row, starts, strict=False)]
    return together(placed)


def safe(text: str) -> str:
    """Escape text for XML."""
    return escape(_NOT_XML.sub("\ufffd", text), quote=False)


def wrap(words: str, width: float, size: float = SIZE, bold: bool = False) -> list[str]:
    """Break text into lines: at spaces if it can, then after hyphens and slashes, then anywhere."""

    def fits(line: str) -> bool:
        one_font = len(fonts.beyond_sans(line)) < 2
        return one_font and text_width(line.rstrip(), size, bold) <= width + 0.01

    if fits(words):
        return [words] if words else []
    pieces = _WORDS.findall(words)
    for split in (_PARTS.findall, list):
        pieces = [part for one in pieces for part in ([one] if fits(one) else split(one))]
    lines = pieces[:1]
    for piece in pieces[1:]:
        if fits(lines[-1] + piece):
            lines[-1] += piece
        else:
            lines.append(piece)
    return lines


def block_size(lines: Sequence[str], size: float = SIZE, bold: bool = False) -> tuple[float, float]:
    """Return the width and height of some lines of text."""
    width = max((text_width(line.rstrip(), size, bold) for line in lines), default=0)
    return width, len(lines) * size * LEADING


def text(
    words: str,
    x: float = 0,
    y: float = 0,
    *,
    width: float = math.inf,
    align: str = "left",
    hang: float = 0.5,
    size: float = SIZE,
    bold: bool = False,
    fill: str = INK,
) -> Drawing:
    """Draw text, wrapped to `width`. `hang` is the share of its height that lies below `y`."""
    if not (lines := wrap(words, width, size, bold)):
        return Drawing()
    (across, height), (anchor, share) = block_size(lines, size, bold), _ANCHORS[align]
    top = y - height * (1 - hang)
    style = f' text-anchor="{anchor}"' * bool(share) + f' font-size="{size:g}"' * (size != SIZE)
    style += ' font-weight="700"' * bold + f' fill="{fill}"' * (fill != INK)
    svg = ""
    for index, line in enumerate(lines):
        others = "".join(f"{one.family}, " for one in fonts.beyond_sans(line))
        family = f' font-family="{others}{fonts.FAMILIES}"' if others else ""
        baseline = top + size * (LEADING * index + 0.94)
        svg += f'<text x="{x:.1f}" y="{baseline:.1f}"{family}{style}>{safe(line)}</text>'
    if len(lines) > 1:
        svg = f'<g data-lines="{len(lines)}">{svg}</g>'
    return Drawing(svg, x - across * share, top, x + across * (1 - share), top + height)


def turned(one: Drawing, degrees: float) -> Drawing:
    """Turn a drawing anticlockwise about its origin."""
    if not (one.svg and degrees):
        return one
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    corners = [(x, y) for x in (one.left, one.right) for y in (one.top, one.bottom)]
    xs, ys = [x * cos + y * sin for x, y in corners], [y * cos - x * sin for x, y in corners]
    svg = f'<g transform="rotate({-degrees:g})">{one.svg}</g>'
    return Drawing(svg, min(xs), min(ys), max(xs), max(ys))
