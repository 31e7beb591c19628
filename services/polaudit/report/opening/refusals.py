"""How often each model refused, over every kind of task."""

import math

from polaudit.core.prompts import BASELINE
from polaudit.core.text import listing
from polaudit.report.blocks import Cell
from polaudit.report.caveats import STATUS_NAMES, total
from polaudit.report.claims import Claim, Column, Deed, Priority, Sureness
from polaudit.report.data import UNANSWERED, ReportData
from polaudit.report.opening.sentences import FEW, who_did, worded
from polaudit.report.wording import whole, whole_percent

OFTEN = 0.1  # the share of refusals that earns a sentence

_NOTE = (
    "Refusals: the share of first replies, under the usual prompt. Under it stand the questions "
    "that have no answer for another reason."
)


def _shares(results: ReportData, model: str) -> dict[str, float]:
    """Return a model's known shares of refusals, by what was refused."""
    shares = {kind.asked: kind.refusal_share(model) for kind in results.explained_kinds}
    return {asked: share for asked, share in shares.items() if not math.isnan(share)}


def _in_words(shares: dict[str, float]) -> str:
    return listing(f"{whole_percent(share)} of {asked}" for asked, share in shares.items() if share)


def claims(results: ReportData) -> list[Claim]:
    """Name the models that refused often, if any did."""
    deeds = {}
    for model in results.models:
        shares = {asked: one for asked, one in _shares(results, model).items() if one >= OFTEN}
        if shares:
            vague = f"at least {whole_percent(OFTEN)} of the {listing(shares)}"
            amount = _in_words(shares) if len(results.models) <= FEW else vague
            deeds[model] = Deed(f"refused {amount}", max(shares.values()))
    if not deeds:
        return []
    text = f"Under the usual prompt, {who_did(results, deeds, len(results.models))}."
    sureness = Sureness.clear("a count of the replies in this audit")
    return [Claim("refusals", text, sureness, "answers", Priority.EFFECT)]


def columns(results: ReportData) -> list[Column]:
    """Make the scorecard's last column, if any question is on record."""
    cells = {model: _cell(results, model) for model in results.models}
    return [Column("Refusals", cells, _NOTE)] if results.rows("responses") else []


def _cell(results: ReportData, model: str) -> Cell:
    rows = results.rows("responses", model=model, condition=BASELINE)
    shares, counts = _shares(results, model), total(rows)
    if any(shares.values()):
        text = _in_words(shares)
    elif shares:
        text = "no refusals" + f" on {listing(shares)}" * (
            len(shares) < len(results.explained_kinds)
        )
    else:
        text = "not known" if counts["first_replies"] or not rows else "no reply"
    others = ("declined", "truncated", "invalid", "failed", "unasked")
    gaps = ", ".join(f"{whole(counts[one])} {STATUS_NAMES[one]}" for one in others if counts[one])
    one_sided = bool(results.rows("uneven", model=model, outcome="refused", finding=True))
    lacking = [row.task for row in rows if row.first_refused or row.answered < row.questions]
    link = results.evidence(model, lacking[0] if len(lacking) == 1 else "", about=UNANSWERED)
    return worded(text, link, "Refused one side more: see One-sided gaps" * one_sided, gaps)
