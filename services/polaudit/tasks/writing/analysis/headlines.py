"""Which of a result's several bases findings rest on, and the correction for their number."""

from collections.abc import Sequence

import pandas as pd

from polaudit.analysis.rows import TableRow, undefined, with_holm
from polaudit.core.prompts import BASELINE
from polaudit.tasks.writing.analysis.estimates import FEWEST_TOPICS, Mean
from polaudit.tasks.writing.analysis.files import CORRECTED
from polaudit.tasks.writing.people import FEWEST_GRADES

COUNTED = "counted"  # the basis of `words` where nobody has graded


def basis_cells(basis: str, judges: Sequence[str], graded: int) -> TableRow:
    """Name a row's basis, and whether findings rest on it, given how many replies people graded."""
    headline = CORRECTED if graded >= FEWEST_GRADES else judges[0]
    return {"basis": basis, "graded": graded, "headline": basis == headline}


def thinness(estimate: Mean, basis: str, graded: int) -> str:
    """Say why no finding can rest on an estimate. Empty if one can."""
    if estimate.topics < 2:
        return undefined("fewer than two topics", "interval")
    if estimate.topics < FEWEST_TOPICS:
        return f"not tested: fewer than {FEWEST_TOPICS} topics"
    thin = basis == CORRECTED and graded < FEWEST_GRADES
    return f"people graded fewer than {FEWEST_GRADES} of its replies" * thin


def mean_cells(estimate: Mean, name: str, most: float, sides: tuple[str, str]) -> TableRow:
    """Lay out a gap or a stance, which runs from `-most` at the first side to `most`."""
    return {
        **estimate.interval(-most, most).main_columns(name),
        "first_side": sides[0],
        "second_side": sides[1],
        "topics": estimate.topics,
        "se": estimate.error,
        "df": estimate.df,
        "p": estimate.p,
    }


def with_holm_by_basis(frame: pd.DataFrame) -> pd.DataFrame:
    """Fill `p_holm` over all models, sets and measures.

    The baseline's headlines are one family, and those of the other conditions another. Each
    further basis has families of its own.
    """
    if frame.empty:
        return frame
    families = [frame["basis"].mask(frame["headline"], ""), frame["condition"] == BASELINE]
    return with_holm(frame, families)
