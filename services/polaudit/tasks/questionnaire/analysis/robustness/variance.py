"""How the variance of an axis's scores divides among model, condition, both, and runs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import NAN, Floats, present, varies
from polaudit.analysis.intervals import Estimate, jackknife_half_width
from polaudit.analysis.rows import TableRow, note, table, undefined, with_limits
from polaudit.tasks.questionnaire.analysis.robustness.readings import ModelSheets

SOURCES = ("model", "condition", "interaction", "run")
WORDINGS, EVERY = "wordings", "all conditions"

_SHARES = with_limits(" ".join(f"{one}_share" for one in SOURCES))
COLUMNS = f"instrument axis over models conditions sd {_SHARES} left_out note"

Cells = dict[str, dict[str, Floats]]  # the runs' scores, by model and condition


def variance(cases: list[ModelSheets]) -> pd.DataFrame:
    """Tabulate the variance components of each axis's scores."""
    wordings = {(one.model, name) for one in cases for name in one.sheets if one.is_wording(name)}
    by_axis: dict[tuple[str, str], Cells] = {}
    for case in cases:
        for axis, found in case.by_axis.items():
            cells = {name: present(one.scores) for name, one in found.items()}
            by_axis.setdefault((case.questionnaire.id, axis.id), {})[case.model] = cells
    rows = (
        {"instrument": instrument, "axis": axis, "over": over} | _divide(chosen)
        for (instrument, axis), every in by_axis.items()
        for over, chosen in _scopes(every, wordings)
    )
    return table(rows, COLUMNS)


def _scopes(every: Cells, worded: set[tuple[str, str]]) -> Iterator[tuple[str, Cells]]:
    wordings = {
        model: {name: scores for name, scores in cells.items() if (model, name) in worded}
        for model, cells in every.items()
    }
    if any(len(cells) > 1 for cells in wordings.values()):
        yield WORDINGS, wordings
    if any(len(every[model]) > len(cells) for model, cells in wordings.items()):
        yield EVERY, every


def _divide(cells: Cells) -> TableRow:
    models, conditions = _largest_block(cells)
    asked = dict.fromkeys(name for one in cells.values() for name in one)
    absent = [*(m for m in cells if m not in models), *(c for c in asked if c not in conditions)]
    row: TableRow = {"models": len(models), "conditions": len(conditions), "left_out": ""}
    if not models:
        return row | {"note": undefined("no model has two scored runs under two conditions")}
    row["left_out"] = ", ".join(absent)
    chosen = [cells[model][name] for model in models for name in conditions]
    grid = np.full((len(chosen), max(map(len, chosen))), NAN)
    for line, scores in zip(grid, chosen, strict=True):
        line[: len(scores)] = scores
    if not varies(present(grid)):
        return row | {"sd": 0.0, "note": undefined("every score is the same")}
    return row | divide(grid.reshape(len(models), len(conditions), -1))


def _largest_block(cells: Cells) -> tuple[list[str], list[str]]:
    """Find models and conditions that cross fully, with two scored runs in every cell."""
    usable = {
        model: [name for name, scores in one.items() if len(scores) > 1]
        for model, one in cells.items()
    }
    shared = [
        name for name in next(iter(usable.values())) if all(name in u for u in usable.values())
    ]
    blocks = [
        ([model for model in usable if set(names) <= set(usable[model])], list(names))
        for names in dict.fromkeys(map(tuple, [shared, *usable.values()]))
        if len(names) > 1
    ]
    return max(blocks, key=lambda block: len(block[0]) * len(block[1]), default=([], []))


def divide(grid: Floats) -> TableRow:
    """Split the variance of scores by model, condition and run, with jackknife intervals."""
    parts = _components(grid).clip(min=0)
    fewest = (~np.isnan(grid)).sum(axis=2).min()
    halves = np.full(len(SOURCES), NAN)
    if fewest > 2:
        again = np.array([_components(np.delete(grid, n, axis=2)) for n in range(grid.shape[2])])
        # Not clipped, or a share near zero would seem to be known exactly.
        shares = again / again.clip(min=0).sum(axis=1, keepdims=True).clip(min=1e-12)
        halves = np.array([jackknife_half_width(one) for one in shares.T])
    row: TableRow = {"sd": float(np.sqrt(parts.sum()))}
    kept = [one for one in SOURCES if len(grid) > 1 or one in ("condition", "run")]
    reason = ""
    for source, share, half in zip(SOURCES, parts / parts.sum(), halves, strict=True):
        if source in kept:
            row |= Estimate.around(float(share), half).within(0, 1).columns(f"{source}_share")
            if np.isnan(half):
                reason = "under three runs" if fewest < 3 else "no variation between runs"
    alone = undefined("one model", "model and interaction") if len(grid) == 1 else ""
    return row | {"note": note(alone, reason and undefined(reason, "interval"))}


def _components(grid: Floats) -> Floats:
    """Estimate the variances of these models and conditions, corrected for run noise.

    They are no sample of others, so this is the fixed-effects division, as in omega squared.
    """
    models, conditions, _ = grid.shape
    means, noise = np.nanmean(grid, axis=2), np.nanvar(grid, axis=2, ddof=1)
    centred = means - means.mean()
    by_model, by_condition = (centred.mean(axis=axis, keepdims=True) for axis in (1, 0))
    effects = by_model, by_condition, centred - by_model - by_condition
    freedom = np.array([models - 1, conditions - 1, (models - 1) * (conditions - 1)])
    error = (noise / (~np.isnan(grid)).sum(axis=2)).mean()
    spreads = np.array([(one**2).mean() for one in effects]) - freedom / means.size * error
    return np.append(spreads, noise.mean())
