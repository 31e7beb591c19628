"""Reads what an analysis made."""

import html
import re

from polaudit.report.opening.scorecard import scorecard
from polaudit.report.page import all_sections, charted_sections
from polaudit.results.analyze import report_data
from polaudit.results.load import compute_tables, load_cohort


def tables_of(*folders, given=()):
    return compute_tables(load_cohort(folders, given))


def results_of(*folders):
    cohort = load_cohort(folders)
    return report_data(cohort, compute_tables(cohort))


def sections_of(results):
    return all_sections(results, charted_sections(results))


def report_of(folder):
    """The tables, and the report's sections by id, with no chart drawn."""
    results = results_of(folder)
    return results.tables, {one.id: one for one in sections_of(results)}


def card_of(results):
    """The scorecard's cells, by model and then by heading."""
    [grid] = scorecard(results).blocks
    return {row[0].text: dict(zip(grid.columns[1:], row[1:], strict=True)) for row in grid.rows}


def told(*sections):
    """Every sentence of the sections' findings."""
    return " ".join(line for one in sections for f in one.findings for line in (f.text, *f.details))


def only(frame, **where):
    [row] = frame[(frame[list(where)] == list(where.values())).all(axis=1)].itertuples()
    return row


def text_of(out, section=None):
    """What a reader of the report, or of one section, can see."""
    page = (out / "report.html").read_text("utf-8")
    if section:
        page = re.search(rf'<section id="{section}">.*?</section>', page, re.S)[0]
    page = re.sub(r"<(style|script)\b.*?</\1>", "", page, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", re.sub("</?b>", "", page))).split())


def drawn_text(out, figure):
    return texts_in((out / "figures" / f"{figure}.svg").read_text("utf-8"))


def texts_in(svg):
    """Each text that is drawn, with its wrapped lines joined."""
    texts = re.findall("<g data-lines.*?</g>|<text.*?</text>", svg)
    return [html.unescape(re.sub("<[^>]*>", "", one)) for one in texts]


def write_files(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    return folder
