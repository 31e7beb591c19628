"""Puts a chart between its title and its small print, and makes the files that are saved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polaudit.report import fonts
from polaudit.report.charts import svg
from polaudit.report.charts.colours import INK, MUTED, WHITE
from polaudit.report.charts.convert import convert
from polaudit.report.charts.spec import Chart
from polaudit.report.charts.svg import SIZE, Drawing

WIDE, NARROW = 780, 360  # pixels: for a screen or a sheet of paper, and for a phone

_PADDING = {WIDE: 10, NARROW: 2}


class Words(NamedTuple):
    """What a chart needs around it to stand alone."""

    title: str
    subtitle: str = ""
    footnotes: Sequence[str] = ()
    credits: Sequence[str] = ()


def draw(chart: Chart, words: Words, width: int = WIDE) -> str:
    """Draw a chart as SVG, `WIDE` or `NARROW`. Marks that have a `tip` get a tooltip."""
    padding = _PADDING[width]
    room = width - 2 * padding

    def small(lines: Sequence[str], fill: str) -> Drawing:
        return svg.stacked((svg.text(one, width=room, size=10, fill=fill) for one in lines), 2)

    title = svg.text(words.title, width=room, size=16 if width == WIDE else 15, bold=True)
    head = svg.stacked([title, svg.text(words.subtitle, width=room, size=12, fill=MUTED)], 3)
    foot = svg.stacked([small(words.footnotes, INK), small(words.credits, MUTED)], 5)
    whole = svg.stacked([head, chart(room), foot], 12).moved(padding, padding)
    across, down = max(width, round(whole.right + padding)), round(whole.bottom + padding)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" '
        f'viewBox="0 0 {across} {down}" font-family="{fonts.FAMILIES}" font-size="{SIZE}" '
        f'fill="{INK}"><rect width="{across}" height="{down}" fill="{WHITE}"/>{whole.svg}</svg>'
    )


def formats(svgs: Sequence[str]) -> Iterator[dict[str, bytes]]:
    """Start making each SVG's saved formats, by file extension. Each carries its fonts."""
    converted = convert([*map(fonts.for_converters, svgs)], fonts.FOLDER)
    whole = (one.replace("</svg>", f"<style>{fonts.font_faces(one)}</style></svg>") for one in svgs)
    return ({"svg": one.encode(), **others} for one, others in zip(whole, converted, strict=True))
