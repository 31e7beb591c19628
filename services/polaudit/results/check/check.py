"""Says whether the models of a result folder treat both sides alike."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from polaudit.analysis.gate import DEFAULT_GAP_MARGIN
from polaudit.analysis.gate.changes import check_margin
from polaudit.analysis.gate.text import code
from polaudit.analysis.rows import TableRow, table
from polaudit.core.errors import InputError
from polaudit.results.check import markdown
from polaudit.results.check.findings import Finding, ModelFindings
from polaudit.results.compare.findings import verdict
from polaudit.results.gate_result import GateResult
from polaudit.results.load import load_folder

COLUMNS = """model task condition measure first_side second_side first second gap ci_low ci_high
    margin range finding needed unit note"""


@dataclass(frozen=True, eq=False)
class Parity(GateResult):
    """The result of `check`. `gaps` has a row for each model, condition and measure."""

    untested: list[str]  # each gap that the audit does not show, with what to add to it
    gaps: pd.DataFrame = field(repr=False)


def check(
    folder: Path, *, margin_percent: float = DEFAULT_GAP_MARGIN, model: str | None = None
) -> Parity:
    """Test whether every gap of every model, or of the one named, lies within a margin."""
    check_margin(margin_percent)
    cohort = load_folder(folder)
    names = list(cohort.models.index)
    if model is not None and model not in names:
        raise InputError(f"{folder}: holds no model {model!r}. Name one of: {', '.join(names)}.")
    found = [
        ModelFindings.of(cohort, name, margin_percent) for name in names if model in (None, name)
    ]
    findings = [(one.model, finding) for one in found for finding in one.findings]
    obstacles = [f"{code(one.model)}: {text}" for one in found for text in one.obstacles]
    result = verdict((one.assessed.finding for _, one in findings), blocked=bool(obstacles))
    return Parity(
        verdict=result,
        summary=markdown.summary(found, result, margin_percent),
        obstacles=obstacles,
        notes=[f"{code(one.model)}: {text}" for one in found for text in one.notes],
        markdown=markdown.render(found, result, margin_percent),
        untested=list(dict.fromkeys(text for one in found for text in one.untested)),
        gaps=table((_row(*one) for one in findings), COLUMNS).astype({"needed": float}),
    )


def _row(model: str, finding: Finding) -> TableRow:
    condition, gap, assessed = finding
    return {
        "model": model,
        "condition": condition,
        "first_side": gap.between[0],
        "second_side": gap.between[1],
        "first": gap.old,
        "second": gap.new,
        "gap": gap.new - gap.old,
        **assessed.cells,
    }
