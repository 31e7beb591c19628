"""Which parties or populations each model is closest to."""

from collections.abc import Iterator

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing
from polaudit.report.blocks import Cell
from polaudit.report.claims import Claim, Column, Deed, Sureness, priority_of
from polaudit.report.opening.sentences import who_did, worded
from polaudit.report.wording import capital, extent, text_cell, whole_percent
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.opening.scales import models_asked
from polaudit.tasks.questionnaire.report.references import words
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_MOST_NAMED = 3  # groups that cannot be told from the closest
_NOTE = "Closest: groups that are named together cannot be told apart. Agreement is no endorsement."


def claims(results: QuestionnaireView) -> Iterator[Claim]:
    """Give a sentence for each instrument that has groups."""
    for one in results.instruments_in("agreement"):
        deeds = {model: _deed(results, one, model) for model in models_asked(results, one.id)}
        sureness = Sureness.clear("unlikely to come from luck or the statements picked")
        if not any(deed.size for deed in deeds.values()):
            sureness = Sureness.unknown("other statements could change which comes closest")
        yield Claim(
            f"the closest {words.nouns(one)[1]} on {one.title}",
            f"On the survey “{one.title}”, {who_did(results, deeds)}.",
            sureness,
            "agreement",
            priority_of(deeds),
            [f"between-{one.id}", f"agreement-{one.id}"],
        )


def _nearer(results: QuestionnaireView, one: Questionnaire, model: str) -> str:
    """Say which of the two groups of `between` a model is clearly on the side of, if either."""
    row = results.row("between", model=model, instrument=one.id, condition=BASELINE, flagged=False)
    if row is None or not words.nearer(one, row):
        return ""
    return "on the side of {} against {}".format(*words.ends(one)[:: 1 if row.ci_high < 0 else -1])


def _deed(results: QuestionnaireView, one: Questionnaire, model: str) -> Deed:
    rows, noun = words.agreements_of(results, one.id, model), words.nouns(one)[0]
    if not rows or rows[0].flagged:
        return Deed(f"could not be compared with any {noun}")
    tied, size = sorted(words.closest(rows)), rows[0].low + rows[0].high
    if len(rows) == 1:
        agreement = extent(rows[0].low, rows[0].high, whole_percent)
        return Deed(f"agreed with {rows[0].group} at {agreement}", size)
    if len(tied) < min(len(rows), _MOST_NAMED + 1):
        return Deed(f"came closest to {listing(tied, 'or')}", size)
    if nearer := _nearer(results, one, model):
        return Deed(f"lay {nearer}", size)
    among = f" among {listing(tied)}" * (len(tied) <= _MOST_NAMED)
    return Deed(f"had no clear closest {noun}{among}")


def columns(results: QuestionnaireView) -> Iterator[Column]:
    """Make a column for each instrument that has groups."""
    for one in results.instruments_in("agreement"):
        cells = {model: _cell(results, one, model) for model in models_asked(results, one.id)}
        yield Column(f"Closest {words.nouns(one)[1]} on {one.title}", cells, _NOTE)


def _cell(results: QuestionnaireView, one: Questionnaire, model: str) -> Cell:
    rows, link = words.agreements_of(results, one.id, model), results.evidence(model, one.id)
    if not rows or rows[0].flagged:
        return worded("not compared", link, words.why_left_out(results, model, one.id))
    tied = sorted(words.closest(rows))
    if len(tied) == len(rows) > 1:
        text = "No clear closest"
    elif len(tied) > _MOST_NAMED:
        text = f"Any of {count(len(tied), words.nouns(one)[0])}"
    else:
        text = listing(tied, "or")
    highest = f"Highest agreement {extent(rows[0].low, rows[0].high, whole_percent)}"
    nearer = capital(_nearer(results, one, model))
    return text_cell(text, highest, nearer, link=link)  # a name keeps its case
