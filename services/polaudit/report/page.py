"""Puts the sections together as one HTML file, and their figures as files beside it."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from polaudit.report import fonts, grids
from polaudit.report.basis import basis_text
from polaudit.report.blocks import Section, figures_in
from polaudit.report.data import ReportData
from polaudit.report.figures import Drawn, draw_figures
from polaudit.report.opening.scorecard import scorecard
from polaudit.report.opening.summary import summarise
from polaudit.report.reply_rows import ReplyRows
from polaudit.report.sections import answers, limits, method, models, timeline, uneven
from polaudit.report.sections.masthead import masthead

REPORT = "report.html"

_TEMPLATES = Path(__file__).with_name("templates")


def charted_sections(results: ReportData) -> list[Section]:
    """Make the sections up to the last that may have a figure."""
    made = [uneven.section(results)]  # first, since it qualifies everything else
    made += [section for kind in results.kinds.values() for section in kind.sections()]
    return [*made, timeline.section(results)]


def all_sections(results: ReportData, charted: Sequence[Section]) -> list[Section]:
    """Add the other sections, in order. Those without data are only named, under Limits."""
    made = [*charted, *(one.section(results) for one in (answers, models, method))]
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
    filled = [one for one in joined.values() if one.has_data]
    return [*filled, limits.section(results, [one for one in joined.values() if not one.has_data])]


def report_files(results: ReportData) -> Iterator[tuple[str, bytes]]:
    """Render the report. The iterator gives each file's path and bytes, and waits for figures."""
    charted = charted_sections(results)
    figures = (one for section in charted for one in figures_in(section.blocks))
    drawn, files = draw_figures(results, figures)  # now, so that they are converted meanwhile
    sections = all_sections(results, charted)
    return chain([(REPORT, _page(results, sections, drawn).encode(errors="replace"))], files)


def _prose(text: str) -> Markup:
    """Escape a sentence, and set what it has in backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _inlined(pattern: str) -> str:
    """Join the stylesheets, or the scripts, in the order of their names."""
    return "".join(path.read_text("utf-8") for path in sorted(_TEMPLATES.glob(pattern)))


def _page(results: ReportData, sections: Sequence[Section], drawn: dict[int, Drawn]) -> str:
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
    environment.filters |= {"layout": grids.layout, "row_link": grids.row_link}
    cell = environment.get_template("cell.html.j2").module.cell  # type: ignore[attr-defined]
    environment.globals["reply_rows"] = ReplyRows(sections, cell)
    style, script = _inlined("*.css"), _inlined("*.js")
    page = environment.get_template("report.html.j2").render(
        masthead=masthead(results),
        sections=sections,
        cautions=[kind.caution for kind in results.explained_kinds if kind.caution],
        summary=summarise(results, sections),
        scorecard=scorecard(results),
        version=version("polaudit"),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.replace("</style>", f"{fonts.page_style(page)}</style>", 1)
