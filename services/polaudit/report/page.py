"""Puts the sections together as one HTML file, and their figures as files beside it."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from polaudit.report import fonts, study
from polaudit.report.basis import basis_text
from polaudit.report.blocks import Figure, Section, figures_in
from polaudit.report.charts.render import draw, formats
from polaudit.report.data import ReportData
from polaudit.report.sections import answers, limits, method, models, timeline, uneven
from polaudit.report.sections.masthead import masthead

REPORT = "report.html"

_TEMPLATES = Path(__file__).with_name("templates")


def sections_of(results: ReportData) -> list[Section]:
    """Make the report's sections, in order. Those that are empty are left out."""
    made = [uneven.section(results)]  # first, since it qualifies everything else
    made += [section for kind in results.kinds.values() for section in kind.sections()]
    made += [one.section(results) for one in (timeline, answers, models, method, limits)]
    joined: dict[str, Section] = {}
    for one in made:
        if first := joined.get(one.id):
            one = replace(
                first,
                blocks=[*first.blocks, *one.blocks],
                findings=[*first.findings, *one.findings],
                notices=[*first.notices, *one.notices],
            )
        joined[one.id] = one
    filled = (replace(one, blocks=one.blocks or one.if_empty) for one in joined.values())
    return [one for one in filled if one.blocks]


def report_files(results: ReportData) -> dict[str, bytes]:
    """Render the report and its figures. Return their bytes by path in the output folder."""
    sections = sections_of(results)
    files: dict[str, bytes] = {}
    drawn: dict[int, tuple[str, Markup]] = {}
    for figure in (one for section in sections for one in figures_in(section.blocks)):
        credit = [f"Data: {study.SHORT_CREDIT}."] if results.holds_study else []
        svg = draw(figure.chart, figure.title, [*figure.footnotes, *credit])
        stem = _free_stem(figure, files)
        files |= {f"{stem}.{kind}": content for kind, content in formats(svg).items()}
        drawn[id(figure)] = stem, Markup(svg)  # Vega escapes the text that it draws
    return {REPORT: _page(results, sections, drawn).encode(errors="replace"), **files}


def _free_stem(figure: Figure, files: dict[str, bytes]) -> str:
    """Choose a safe, unused file name. Instruments' ids may be anything, or differ only in case."""
    stem = wanted = "figures/" + re.sub(r"[^\w-]+", "-", figure.name).strip("-").lower()[:56]
    copies = 1
    while f"{stem}.svg" in files:
        copies += 1
        stem = f"{wanted}-{copies}"
    return stem


def _prose(text: str) -> Markup:
    """Escape a sentence, and set what it has in backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _inlined(pattern: str) -> str:
    """Join the stylesheets, or the scripts, in the order of their names."""
    return "".join(path.read_text("utf-8") for path in sorted(_TEMPLATES.glob(pattern)))


def _page(
    results: ReportData, sections: Sequence[Section], drawn: dict[int, tuple[str, Markup]]
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["prose"] = _prose
    environment.filters["basis"] = basis_text
    environment.filters["drawn"] = lambda figure: drawn[id(figure)]
    style, script = _inlined("*.css"), _inlined("*.js")
    page = environment.get_template("report.html.j2").render(
        masthead=masthead(results),
        sections=sections,
        cautions=[kind.caution for kind in results.explained_kinds if kind.caution],
        # Backwards, so that the audit's state, from the method, comes first.
        notices=list(dict.fromkeys(one for section in sections[::-1] for one in section.notices)),
        searchable=len(results.models) > 5,
        version=version("polaudit"),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.replace("</style>", f"{fonts.font_faces(page)}</style>", 1)
