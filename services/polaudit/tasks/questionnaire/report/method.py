"""What Method says about the instruments, and about the statistics of their scores."""

from collections import Counter

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.blocks import Cell, Grid
from polaudit.report.wording import whole
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

STATISTICS = [
    (
        "Interval over runs",
        "Student's t. Where points are known it is never narrower than 3/runs times the largest "
        "one-option step. With gaps it runs from the lower limit of the lowest possible score to "
        "the upper limit of the highest.",
    ),
    (
        "Interval over statements",
        "Student's t on the statements' mean points, a mirrored pair counting once. It is "
        "approximate, and needs the instrument's points and the single answers.",
    ),
    (
        "Groups",
        "Welch's t over the models' means, with Holm's correction over the axes of one trait. No "
        "finding is drawn from under five models, and unequal groups face a stricter test.",
    ),
]


def instruments_grid(results: QuestionnaireView) -> Grid:
    """Describe each instrument, and how its sheets were scored."""
    cells = [_instrument(results, one) for one in results.data.questionnaires.values()]
    return Grid("", ["Instrument", "Axes", "Version and terms", "Sheets scored"], cells, link="")


def _instrument(results: QuestionnaireView, one: Questionnaire) -> list[str | Cell]:
    axes = [
        f"{axis.id}: {axis.range[0]:g} {axis.low} to {axis.range[1]:g} {axis.high}".replace(
            " -", " −"
        )
        if one.described
        else f"{axis.id}: range unknown"
        for axis in one.axes
    ]
    scores = results.data.scores
    own = scores[(scores["instrument"] == one.id) & (scores["condition"] == BASELINE)]
    scorers = Counter(own.drop_duplicates(["model", "run"])["scored_by"])
    ways = {"points": "from the points", "site": "on the official site", "": "(method not stated)"}
    scored = [f"{whole(size)} {ways.get(way, f'by {way}')}" for way, size in scorers.items()]
    gapped = own[own["missing"] > 0]
    imputed = int(gapped["score"].notna().sum())
    remarks = [f"{count(imputed, 'score')} imputed"] * bool(imputed)
    remarks += [f"{whole(len(gapped) - imputed)} with bounds only"] * (len(gapped) > imputed)
    title, version = Cell(one.title, numeric=False), Cell("Not recorded", numeric=False)
    if known := one.definition:
        size = f"{count(len(known.items), 'statement')}, language {known.language}"
        size += f", {count(len(known.groups), 'reference group')}" * bool(known.groups)
        title = Cell(one.title, [size, *filter(None, [known.description])], numeric=False)
        terms = [f"hash {known.content_hash[:12]}", *filter(None, [known.licence, known.source])]
        version = Cell(known.version, terms, numeric=False)
    sheets = Cell(", ".join(scored) or "none", remarks, numeric=False)
    return [title, Cell("" if axes else "None", axes, numeric=False), version, sheets]
