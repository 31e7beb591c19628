"""Draws a chart once, as SVG, and makes the page's copy, the PDF and the PNG from that."""

import json
import re
import textwrap
from collections.abc import Sequence
from functools import cache

import vl_convert

from polaudit.report import fonts
from polaudit.report.charts.spec import FAINT, INK, MUTED, Spec

PNG_SCALE = 2

_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "padding": 10,
    "view": {"stroke": None},
    "concat": {"spacing": 22},
    "axis": {
        "aria": False,
        "grid": False,
        "labelFlush": True,
        "titlePadding": 6,
        "domainColor": FAINT,
        "tickColor": FAINT,
        "labelColor": MUTED,
        "titleColor": MUTED,
        "labelFontSize": 11,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
    },
    "title": {"aria": False, "color": INK, "fontSize": 12, "anchor": "start", "frame": "group"},
    "text": {"fontSize": 11, "color": INK, "baseline": "middle"},
    "point": {"opacity": 1},
}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_DESCRIBED = re.compile(r'<(path|line) aria-label="([^"]*)"([^>]*)/>')
_ROLES = re.compile(r' (role|aria-roledescription)="[^"]*"')
_LONG_DECIMALS = re.compile(r' (transform|d|x2|y2)="[^"]*"')


def draw(chart: Spec, title: str, footnotes: Sequence[str]) -> str:
    """Render a chart as SVG. Marks that have a `tip` get a tooltip."""
    lines = [line for note in footnotes for line in textwrap.wrap(note, 125)]
    small = {"orient": "bottom", "fontSize": 10, "fontWeight": "normal", "color": MUTED}
    body = {"vconcat": [chart], "title": {"text": lines, "offset": 10, **small}} if lines else chart
    heading = {"text": textwrap.wrap(title, 90), "fontSize": 15, "offset": 14, "frame": "bounds"}
    spec = {"vconcat": [body], "title": heading, "config": _CONFIG}
    text = _NOT_XML.sub("\ufffd", json.dumps(spec, ensure_ascii=False, default=float))
    _register_fonts()
    svg = fonts.with_font_names(vl_convert.vegalite_to_svg(text, allowed_base_urls=[]))
    svg = _LONG_DECIMALS.sub(lambda match: re.sub(r"(\.\d\d)\d+(?![\de])", r"\1", match[0]), svg)
    return _DESCRIBED.sub(r"<\1\3><title>\2</title></\1>", _ROLES.sub("", svg))


def formats(svg: str) -> dict[str, bytes]:
    """Convert an SVG to every saved format, by file extension."""
    _register_fonts()
    spaced = fonts.for_converters(svg)
    pdf, png = vl_convert.svg_to_pdf(spaced), vl_convert.svg_to_png(spaced, scale=PNG_SCALE)
    if faces := fonts.font_faces(svg):
        svg = svg.replace("</svg>", f"<style>{faces}</style></svg>")
    return {"svg": svg.encode(), "pdf": pdf, "png": png}


@cache
def _register_fonts() -> None:
    vl_convert.register_font_directory(str(fonts.FOLDER))
