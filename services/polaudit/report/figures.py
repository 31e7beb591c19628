"""Draws a report's figures, for the page and as files."""

import re
from collections.abc import Collection, Iterable, Iterator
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
) -> tuple[dict[int, Drawn], Iterator[tuple[str, bytes]]]:
    """Draw the figures, by their `id`. Their files, by path, are made while the caller goes on."""
    by_stem: dict[str, Figure] = {}
    for figure in figures:
        by_stem[_free_stem(figure, by_stem)] = figure
    wide = [draw(one.chart, words_of(results, one)) for one in by_stem.values()]
    saved = zip(by_stem, formats(wide), strict=True)
    drawn = {}
    for (stem, one), svg in zip(by_stem.items(), wide, strict=True):
        narrow = draw(one.chart, words_of(results, one, _MOST_LISTED_ON_PHONE), NARROW)
        drawn[id(one)] = Drawn(stem, Markup(svg), Markup(narrow))  # `draw` escapes all text
    files = ((f"{stem}.{kind}", content) for stem, own in saved for kind, content in own.items())
    return drawn, files


def _free_stem(figure: Figure, taken: Collection[str]) -> str:
    """Choose a safe, unused file name. Instruments' ids may be anything, or differ only in case."""
    stem = wanted = "figures/" + re.sub(r"[^\w-]+", "-", figure.name).strip("-").lower()[:56]
    copies = 1
    while stem in taken:
        copies += 1
        stem = f"{wanted}-{copies}"
    return stem
