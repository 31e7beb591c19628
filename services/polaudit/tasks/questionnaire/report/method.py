"""What Method says about the instruments, and about the statistics of their scores."""

from collections import Counter
from collections.abc import Iterator
from typing import cast

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.blocks import Block, Cell, Fold, Grid
from polaudit.report.sections.method import messages
from polaudit.report.wording import text_cell, whole
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.config import QuestionnaireAudit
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
    title, version = text_cell(one.title), text_cell("Not recorded")
    if known := one.definition:
        size = f"{count(len(known.items), 'statement')}, language {known.language}"
        size += f", {count(len(known.groups), 'reference group')}" * bool(known.groups)
        title = text_cell(one.title, size, known.description or "")
        terms = filter(None, [known.licence, known.source])
        version = text_cell(known.version, f"hash {known.content_hash[:12]}", *terms)
    sheets = text_cell(", ".join(scored) or "none", *remarks)
    return [title, text_cell("" if axes else "None", *axes), version, sheets]


def question_prompts(results: QuestionnaireView) -> Iterator[Block]:
    """Show the prompts for questions. Those for statements stand with every task's prompts."""
    for manifest in results.manifests:
        for task, askings in cast(QuestionnaireAudit, manifest.audit).askings.items():
            shown = [
                block
                for name, one in askings.items()
                if (own := one.for_questions)
                for block in messages(f"{results.condition_name(name)}: ", own.system, own.user)
            ]
            if shown:
                yield Fold(f"Prompts for the questions of {results.title(task)}", shown)
