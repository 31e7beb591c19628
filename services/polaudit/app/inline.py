"""What a notebook shows of results: the report's summary, and its charts."""

import base64
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path

from polaudit.app.summary import FirstScreen, first_screen
from polaudit.report.charts.convert import PNG_SCALE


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
    """Write a title and notes, then the report's first screen, and name the rest."""
    parts = [f"<h3>{escape(title)}</h3>", *(f"<p>{escape(note)}</p>" for note in notes)]
    if report.is_file():
        screen, charts = first_screen(report), charts_in(report.parent)
        parts += _sentences(screen)
        if screen.figure in charts:
            parts.append(_image(screen.figure, charts[screen.figure]))
        if names := [f"<code>{escape(name)}</code>" for name in charts]:
            parts.append(f"<p>Charts in <code>.figures</code>: {', '.join(names)}.</p>")
        parts.append(f"<p>The whole report is <code>{escape(str(report))}</code>.</p>")
    else:
        parts.append("<p>There is no report. <code>polaudit.analyze</code> makes one.</p>")
    # The classes keep Jupyter from reading the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _sentences(screen: FirstScreen) -> list[str]:
    alerts = "".join(f"<li>{escape(alert)}</li>" for alert in screen.alerts)
    return [
        *[f"<h4>Read this first</h4><ul>{alerts}</ul>"] * bool(alerts),
        *["<h4>Findings</h4>"] * bool(screen.claims),
        *(
            f"<p>{escape(text)}<br><small>{escape(sure)}</small></p>"
            for text, sure in screen.claims
        ),
        *[f"<p><small>{escape(screen.closing)}</small></p>"] * bool(screen.closing),
    ]
