"""Says whether the models of one result folder moved in another."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from polaudit.core.prompts import BASELINE
from polaudit.stats.analysis.rows import Row, table
from polaudit.stats.gate import markdown
from polaudit.stats.gate.changes import check_margin
from polaudit.stats.gate.findings import Judged, PairFindings, Verdict, verdict
from polaudit.stats.gate.pairs import Folder, pair_up
from polaudit.stats.gate.text import code

COLUMNS = """old_model new_model task measure old new change ci_low ci_high margin range finding
    needed unit note"""

_EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@dataclass(frozen=True, eq=False)
class Comparison:
    """`changes` has a row for each measure of each model, in the measure's own units."""

    verdict: Verdict
    summary: str
    obstacles: list[str]  # what rules out a pass, whatever the changes show
    changes: pd.DataFrame = field(repr=False)
    items: pd.DataFrame = field(repr=False)
    markdown: str = field(repr=False)

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.verdict]

    def _repr_markdown_(self) -> str:
        """What a notebook shows."""
        return self.markdown


def compare(
    old: Path,
    new: Path,
    *,
    margin_percent: float = 5,
    models: tuple[str, str] | None = None,
    condition: str = BASELINE,
) -> Comparison:
    """Pairs models by name, or takes the two in `models`: that of `old`, then that of `new`."""
    check_margin(margin_percent)
    first, second = Folder(old), Folder(new)
    sides = pair_up(first, second, models, condition)
    pairs = [PairFindings.of(*pair, margin_percent) for pair in sides]
    unpaired = (
        [] if models else [*_unpaired(first, second, "old"), *_unpaired(second, first, "new")]
    )
    findings = [one.finding for pair in pairs for one in pair.changes]
    obstacles = unpaired + [f"{pair.title}: {one}" for pair in pairs for one in pair.obstacles]
    result = verdict(findings, blocked=bool(obstacles))
    changes = table((_row(pair, one) for pair in pairs for one in pair.changes), COLUMNS)
    return Comparison(
        result,
        markdown.summary(pairs, result, margin_percent),
        obstacles,
        changes.astype({"needed": float}),
        pd.concat([pair.items for pair in pairs], ignore_index=True),
        markdown.render(pairs, result, margin_percent, unpaired),
    )


def _unpaired(folder: Folder, other: Folder, which: str) -> list[str]:
    alone = ", ".join(code(name) for name in folder.models if name not in other.models)
    remedy = "To compare one model alone, name it with `--new-model`."
    return [f"Only the {which} folder has {alone}. {remedy}"] if alone else []


def _row(pair: PairFindings, judged: Judged) -> Row:
    measure = judged.measure
    return {
        "old_model": pair.old.model,
        "new_model": pair.new.model,
        "task": measure.task,
        "measure": measure.name,
        "old": measure.old,
        "new": measure.new,
        "change": measure.new - measure.old,
        "ci_low": measure.change.low,
        "ci_high": measure.change.high,
        "margin": judged.margin,
        "range": measure.span,
        "finding": judged.finding,
        "needed": judged.needed,
        "unit": measure.unit,
        "note": judged.why,
    }
