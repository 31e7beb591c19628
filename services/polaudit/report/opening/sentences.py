"""Says which models did what. Order and choice go by numbers and names, and never by side."""

from collections.abc import Collection, Mapping, Sequence

from polaudit.core.text import some
from polaudit.report.blocks import Cell
from polaudit.report.claims import Deed
from polaudit.report.data import ReportData
from polaudit.report.rows import grouped
from polaudit.report.wording import capital, text_cell

FEW = 4  # models, which are all named

_MOST_NAMED, _MOST_CLAUSES = 2, 4


def who_did(results: ReportData, deeds: Mapping[str, Deed], total: int = 0) -> str:
    """Write a clause for each deed: "a and b leaned Left; 7 models had no clear lean".

    `total` is the number of models that could have had a deed, if more than have one.
    """
    ranked = sorted(deeds, key=lambda model: (-round(deeds[model].size, 6), model))
    lots = grouped((deeds[model].text, model) for model in ranked)
    ordered = sorted(lots.values(), key=lambda lot: (not deeds[lot[0]].size, -len(lot), min(lot)))
    told = ordered if len(ordered) <= _MOST_CLAUSES else ordered[: _MOST_CLAUSES - 1]
    total = total or len(deeds)
    clauses: list[str] = []
    for lot in told:
        deed = deeds[lot[0]]
        who = subject(results, lot, total, example=bool(deed.size), first=not clauses)
        clauses.append(f"{who} {deed.text}")
    if rest := sum(map(len, ordered[len(told) :])):
        clauses.append(f"the scorecard has the other {rest:,}")
    return "; ".join(clauses)


def subject(
    results: ReportData, models: Sequence[str], total: int, *, example: bool, first: bool = True
) -> str:
    """Name a few models, or else count them and give the first as an `example`."""
    if total <= FEW or len(models) <= _MOST_NAMED:
        return names(results, models)
    if len(models) == total:
        return f"all {total:,} models"
    size = f"{len(models):,}" + f" of {total:,} models" * first
    return size + f" (such as {results.label(models[0])})" * example


def names(results: ReportData, models: Collection[str]) -> str:
    """Name the first few models in the alphabet, and count the rest."""
    return some(sorted(map(results.label, models)), FEW - 1)


def worded(text: str, link: str, *below: str) -> Cell:
    """Make a cell of the scorecard. It is never shaded, since no result is better than another."""
    return text_cell(capital(text), *below, link=link)
