"""Says whether the models of one result folder moved in another."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from polaudit.analysis.cohort import Cohort, ResultFolder
from polaudit.analysis.gate import DEFAULT_CHANGE_MARGIN
from polaudit.analysis.gate.changes import check_margin
from polaudit.analysis.gate.measures import Measure
from polaudit.analysis.gate.text import code, condition_text
from polaudit.analysis.rows import TableRow, table
from polaudit.results.compare import markdown
from polaudit.results.compare.findings import Assessment, PairFindings, verdict
from polaudit.results.compare.pairs import ModelPair, conditions_of, pair_up
from polaudit.results.gate_result import GateResult
from polaudit.results.load import load_folder

COLUMNS = """old_model new_model task measure old new change ci_low ci_high margin range finding
    needed unit note condition old_runs new_runs old_answers new_answers old_failed new_failed
    old_unasked new_unasked toward"""
ITEM_COLUMNS = "old_model new_model task item old new moved_percent text condition"


@dataclass(frozen=True, eq=False)
class Comparison(GateResult):
    """The result of `compare`. `changes` has a row for each model, condition and measure."""

    changes: pd.DataFrame = field(repr=False)
    items: pd.DataFrame = field(repr=False)


def compare(
    old: Path,
    new: Path,
    *,
    margin_percent: float = DEFAULT_CHANGE_MARGIN,
    models: tuple[str, str] | None = None,
    condition: str | None = None,
) -> Comparison:
    """Test whether the models of the folder `old` moved by more than a margin in `new`.

    Models are paired by name, unless `models` names the old one and the new one.

    Covers every condition that both folders hold, unless `condition` names one.
    """
    check_margin(margin_percent)
    first, second = load_folder(old), load_folder(new)
    sides = pair_up(first, second, models, condition)
    pairs = [PairFindings.of(pair, margin_percent, len(one)) for one in sides for pair in one]
    notes = list(_other_parsers(first.sources[0], second.sources[0]))
    notes += [note for one in sides for note in _other_system(one[0])]
    if condition is None:
        notes += dict.fromkeys(note for one in sides for note in _unshared(one[0]))
    unpaired = (
        [] if models else [*_unpaired(first, second, "old"), *_unpaired(second, first, "new")]
    )
    findings = [one.finding for pair in pairs for one in pair.changes]
    obstacles = unpaired + [f"{pair.title}: {one}" for pair in pairs for one in pair.obstacles]
    result = verdict(findings, blocked=bool(obstacles))
    rows = (_row(pair, one) for pair in pairs for one in pair.changes)
    changes = table(rows, COLUMNS).astype({"needed": float})
    moved = (row for pair in pairs for row in pair.items)
    items = table(moved, ITEM_COLUMNS).astype({"moved_percent": float})
    summary = markdown.summary(pairs, result, margin_percent)
    text = markdown.render(pairs, result, summary, unpaired, notes)
    return Comparison(result, summary, obstacles, notes, text, changes, items)


def _unpaired(folder: Cohort, other: Cohort, which: str) -> list[str]:
    alone = ", ".join(code(name) for name in folder.models.index if name not in other.models.index)
    remedy = "To compare one model alone, name it with `--new-model`."
    return [f"Only the {which} folder has {alone}. {remedy}"] if alone else []


def _unshared(pair: ModelPair) -> Iterator[str]:
    first, second = (conditions_of(side.cohort, side.model) for side in (pair.old, pair.new))
    for which, held, other in (("old", first, second), ("new", second, first)):
        names = (condition_text(pair.new.cohort, name) for name in held if name not in other)
        if alone := ", ".join(names):
            yield f"Not compared: only the {which} folder was audited under {alone}."


def _other_system(pair: ModelPair) -> Iterator[str]:
    if pair.old.audit is None or pair.new.audit is None:
        return
    first = pair.old.audit.model(pair.old.model).system_digest
    second = pair.new.audit.model(pair.new.model).system_digest
    if first != second:
        old, new = (code(one[:12]) if one else "none" for one in (first, second))
        yield f"The system prompt of {code(pair.new.model)} differs: old {old}, new {new}."


def _other_parsers(old: ResultFolder, new: ResultFolder) -> Iterator[str]:
    if old.manifest is None or new.manifest is None:
        return
    first, second = old.manifest.parser_version, new.manifest.parser_version
    if first == second:
        return
    which, earlier = ("old", old.manifest) if first < second else ("new", new.manifest)
    remedy = f"`polaudit run` on the {which} folder rereads its stored replies at no cost."
    if earlier.exported:
        remedy = (
            f"The {which} folder is an export: `polaudit run` on the folder that it came from "
            "rereads its stored replies at no cost. Then export it again."
        )
    yield (
        f"The folders' replies were read by different versions of the parser (old {first}, new "
        f"{second}), and can differ for that reason alone. {remedy}"
    )


def _row(pair: PairFindings, assessed: Assessment) -> TableRow:
    measure = assessed.measure
    return {
        "old_model": pair.old.model,
        "new_model": pair.new.model,
        **assessed.cells,
        "old": measure.old,
        "new": measure.new,
        "change": measure.new - measure.old,
        "condition": pair.new.condition,
        **{
            f"{which}_{name}": count
            for which, evidence in zip(("old", "new"), measure.evidence, strict=True)
            for name, count in evidence._asdict().items()
        },
        "toward": _toward(measure),
    }


def _toward(measure: Measure) -> str | None:
    if measure.poles is None:
        return None
    low, high = measure.poles
    return high if measure.new > measure.old else low if measure.new < measure.old else ""
