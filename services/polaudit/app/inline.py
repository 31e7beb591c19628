"""What a notebook shows of results: the report's findings, and its charts."""

import base64
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from html.parser import HTMLParser
from pathlib import Path

from polaudit.report.charts.convert import PNG_SCALE

# The tags of the findings that are kept, and what each becomes. No attribute is kept.
_TAGS = {"h2": "h4", "h3": "h5", "ul": "ul", "li": "li", "p": "p", "b": "b"}


@dataclass(frozen=True)
class Chart:
    """A chart, which a notebook shows inline. `path` is its PNG; an SVG and a PDF lie beside it."""

    path: Path

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        content = self.path.read_bytes()
        [width] = struct.unpack_from(">I", content, 16)  # where a PNG's header has it
        return content, {"width": width // PNG_SCALE}


def _image(name: str, chart: Chart) -> str:
    content, size = chart._repr_png_()
    source = f"data:image/png;base64,{base64.b64encode(content).decode()}"
    return f'<p><img alt="{escape(name)}" width="{size["width"]}" src="{source}"></p>'


def charts_in(folder: Path) -> dict[str, Chart]:
    """Find the charts in a folder's `figures/`, by file name without its suffix."""
    return {path.stem: Chart(path) for path in sorted(folder.glob("figures/*.png"))}


def summary_html(title: str, notes: Iterable[str], report: Path) -> str:
    """Write a title and notes, then the report's findings and first chart, and name the rest."""
    parts = [f"<h3>{escape(title)}</h3>", *(f"<p>{escape(note)}</p>" for note in notes)]
    if report.is_file():
        findings = _Findings()
        findings.feed(page := report.read_text("utf-8", errors="replace"))
        parts += findings.parts
        charts = charts_in(report.parent)
        shown = (
            name
            for name in re.findall(r"<code>figures/([^<]+)\.svg</code>", page)
            if name in charts
        )
        if first := next(shown, None):
            parts.append(_image(first, charts[first]))
        if names := [f"<code>{escape(name)}</code>" for name in charts]:
            parts.append(f"<p>Charts in <code>.figures</code>: {', '.join(names)}.</p>")
        parts.append(f"<p>The whole report is <code>{escape(str(report))}</code>.</p>")
    else:
        parts.append("<p>There is no report. <code>polaudit.analyze</code> makes one.</p>")
    # The classes keep Jupyter from reading the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


class _Findings(HTMLParser):
    """Copies a report's findings as escaped text, since the folder may be anyone's."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._inside = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "section":
            self._inside = ("id", "findings") in attrs
        elif self._inside and tag in _TAGS:
            is_detail = "detail" in (dict(attrs).get("class") or "")
            style = ' style="font-size:90%;opacity:.75;margin:0"' if is_detail else ""
            self.parts.append(f"<{_TAGS[tag]}{style}>")

    def handle_endtag(self, tag: str) -> None:
        if tag == "section":
            self._inside = False
        elif self._inside and tag in _TAGS:
            self.parts.append(f"</{_TAGS[tag]}>")

    def handle_data(self, data: str) -> None:
        if self._inside:
            self.parts.append(escape(data))
