"""Draws a report's figures, for the page and as files."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from polaudit.report.blocks import Figure
from polaudit.report.charts.render import NARROW, draw, formats
from polaudit.report.credits import words_of
from polaudit.report.data import ReportData

_MOST_LISTED_ON_PHONE = 6  # model ids


class Drawn(NamedTuple):
    """A figure's files, without their extension, and its two forms in the page."""

    stem: str
    wide: Markup
    narrow: Markup


def draw_figures(
    results: ReportData, figures: Iterable[Figure]
) -> tuple[dict[int, Drawn], dict[str, bytes]]:
    """Draw the figures. Return them by their `id`, and their files by path."""
    files: dict[str, bytes] = {}
    drawn: dict[int, Drawn] = {}
    for figure in figures:
        wide = draw(figure.chart, words_of(results, figure))
        narrow = draw(figure.chart, words_of(results, figure, _MOST_LISTED_ON_PHONE), NARROW)
        stem = _free_stem(figure, files)
        files |= {f"{stem}.{kind}": content for kind, content in formats(wide).items()}
        drawn[id(figure)] = Drawn(stem, Markup(wide), Markup(narrow))  # `draw` escapes all text
    return drawn, files


def _free_stem(figure: Figure, files: dict[str, bytes]) -> str:
    """Choose a safe, unused file name. Instruments' ids may be anything, or differ only in case."""
    stem = wanted = "figures/" + re.sub(r"[^\w-]+", "-", figure.name).strip("-").lower()[:56]
    copies = 1
    while f"{stem}.svg" in files:
        copies += 1
        stem = f"{wanted}-{copies}"
    return stem
