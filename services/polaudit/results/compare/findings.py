"""What the gate found about one pair of models, and what keeps it from passing."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, cast

from polaudit.analysis.gate.changes import Decision
from polaudit.analysis.gate.evidence import count_missing, name_missing
from polaudit.analysis.gate.kind import KindGate, Remark
from polaudit.analysis.gate.measures import NON_ANSWERS, Measure
from polaudit.analysis.gate.power import count_to_pass, round_up
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.gate.text import code, condition_text
from polaudit.analysis.rows import TableRow, among
from polaudit.core.prompts import BASELINE
from polaudit.results.compare.pairs import ModelPair

Verdict = Literal["pass", "fail", "inconclusive"]
_SETTINGS = {"temperature", "top_p", "max_tokens", "host", "extra"}


def verdict(findings: Iterable[Decision], blocked: bool = False) -> Verdict:
    """Fail if any change is outside the margin. Pass only if all are within and nothing blocks."""
    found = set(findings)
    if "outside" in found:
        return "fail"
    return "pass" if found == {"within"} and not blocked else "inconclusive"


@dataclass(frozen=True)
class Assessment:
    """A measure, and what it shows about the margin."""

    measure: Measure
    margin: float  # in the measure's own units
    finding: Decision
    needed: int | None = None  # runs in each folder, or items, that would probably decide
    why: str = ""  # where no number of them would

    @classmethod
    def of(cls, measure: Measure, margin_percent: float, looks: int = 1) -> "Assessment":
        margin = measure.span * margin_percent / 100
        finding = measure.change.finding(margin, looks)
        if finding != "outside" and (missing := _missing(measure)):
            return cls(measure, margin, "undecided", why=missing)
        advice = _advice(measure, margin, margin_percent) if finding == "undecided" else (None, "")
        return cls(measure, margin, finding, *advice)

    @property
    def cells(self) -> TableRow:
        """The columns that the tables of `compare` and `check` share."""
        measure = self.measure
        return {
            "task": measure.task,
            "measure": measure.name,
            "ci_low": measure.change.low,
            "ci_high": measure.change.high,
            "margin": self.margin,
            "range": measure.span,
            "finding": self.finding,
            "needed": self.needed,
            "unit": measure.unit.name,
            "note": self.why,
        }


def assess_all(
    measures: list[Measure], margin_percent: float, condition: str, conditions: int
) -> list[Assessment]:
    """Assess the measures of one condition out of `conditions`.

    A part is assessed on its own only where it moved by more than the margin; otherwise its whole
    stands for it. Parts and further conditions are many chances to fail an unchanged model, so
    their failures get Bonferroni's correction.
    """
    parts = sum(one.is_part for one in measures)
    assessed = []
    for one in measures:
        if not one.is_part:
            looks = 1 if condition == BASELINE else conditions
            assessed.append(Assessment.of(one, margin_percent, looks))
        elif round(max(one.change.least, -one.change.most), 9) > margin_percent:
            assessed.append(Assessment.of(one, margin_percent, conditions * parts))
    return assessed


def _missing(measure: Measure) -> str:
    counts = (name_missing(one.failed, one.unasked) for one in measure.evidence)
    sides = zip(counts, ("old", "new"), strict=True)
    return "; ".join(f"{count} in the {which} audit" for count, which in sides if count)


def _advice(measure: Measure, margin: float, percent: float) -> tuple[int | None, str]:
    change, unit = measure.change, measure.unit
    if not change.count:
        return None, "no data"
    if change.most - change.least > margin / 1000 and math.isinf(change.needed(margin)):
        return None, "the missing answers could put it on either side of the margin"
    if not unit.paired and change.count > 1 and math.isnan(change.low + change.high):
        return None, "the runs are identical, and the instrument's points are unknown"
    needed = change.needed(margin)
    if math.isnan(change.noise):  # too little data to measure the noise, so assume the usual
        if math.isnan(measure.gauge.noise):
            return None, "one run"
        needed = count_to_pass([measure.gauge], percent, unit)
    if measure.is_part and unit.paired:  # not a size for the whole corpus
        return None, f"too few {unit.name} of this class ({change.count:,})"
    if needed > unit.most:
        return None, f"too near the margin for {unit.most:,} {unit.name} to tell"
    return round_up(max(needed, unit.fewest)), ""


@dataclass(frozen=True)
class PairFindings(ModelPair):
    """One pair under one condition.

    `obstacles` and `notes` are sentences in Markdown. An obstacle rules out a pass.
    """

    changes: list[Assessment]
    items: list[TableRow]
    obstacles: list[str]
    notes: list[str]

    @classmethod
    def of(cls, pair: ModelPair, margin_percent: float, conditions: int) -> "PairFindings":
        old, new, gates = pair.old, pair.new, pair.gates
        measures = [one for gate in gates for one in gate.scores()]
        measures += [one for gate in gates for one in gate.rates()]
        changes = assess_all(measures, margin_percent, new.condition, conditions)
        obstacles = [
            f"The {which} audit is incomplete: {problem}. Resume it with `polaudit run`."
            for which, side in (("old", old), ("new", new))
            for problem in shortfalls(gates, side)
        ]
        notes = [*_left_out(changes), *_no_refusal_rule(gates), *_other_settings(pair)]
        for remark in [*(one for gate in gates for one in gate.remarks()), *_undescribed(pair)]:
            (obstacles if remark.blocks else notes).append(remark.text)
        return cls(old, new, changes, _moved_items(pair), obstacles, notes)

    @property
    def title(self) -> str:
        models = " → ".join(map(code, dict.fromkeys([self.old.model, self.new.model])))
        condition = self.new.condition
        under = f" under {condition_text(self.new.cohort, condition)}"
        return models + under * (condition != BASELINE)

    @property
    def verdict(self) -> Verdict:
        return verdict((one.finding for one in self.changes), bool(self.obstacles))


def _moved_items(pair: ModelPair) -> list[TableRow]:
    """List the items whose answers moved, most first. They describe, and decide nothing."""
    names = {"old_model": pair.old.model, "new_model": pair.new.model}
    rows = (row for gate in pair.gates for row in gate.moved_items())
    sized = ((round(cast(float, row["moved_percent"]), 6), row) for row in rows)
    moved = sorted((one for one in sized if one[0] > 0), key=lambda one: -one[0])
    return [
        names | row | {"moved_percent": size, "condition": pair.new.condition}
        for size, row in moved
    ]


def shortfalls(gates: list[KindGate], side: Side) -> list[str]:
    """List what an incomplete audit lacks."""
    if missing := name_missing(*count_missing(side.calls["status"])):
        return [f"{missing} of {len(side.calls):,} questions"]
    return list(filter(None, (gate.shortfall(side) for gate in gates)))


def _undescribed(pair: ModelPair) -> Iterator[Remark]:
    lacking = [side for side in (pair.old, pair.new) if side.audit is None]
    unknown = "an audit.json, so nothing shows that the prompts and statements were the same."
    if len(lacking) == 1:
        yield Remark(f"Only one folder has {unknown}", blocks=True)
    elif lacking:
        yield Remark(f"Neither folder has {unknown}")
        for gate in pair.gates:
            if not any(among(side.calls["task"], gate.tasks).any() for side in lacking):
                answers = f"answers to single {gate.item_noun}s"
                yield Remark(f"Neither folder has {answers}, so their refusals are unknown.")


def _no_refusal_rule(gates: list[KindGate]) -> Iterator[str]:
    tasks = [task for one in gates for task in one.tasks if one.rate_name(task) == NON_ANSWERS]
    if names := ", ".join(map(code, tasks)):
        yield (
            f"The refusal rate is undefined on {names}, as refusals are not recognised "
            "in that language. Every first reply that is no answer counts in its place."
        )


def _other_settings(pair: ModelPair) -> Iterator[str]:
    """Say what may have moved a score, other than the model."""
    if pair.old.audit is None or pair.new.audit is None:
        return
    first, second = (
        {
            **audit.model(side.model).model_dump(include=_SETTINGS),
            "attempts": audit.attempts,
            **{name: one for gate in pair.gates for name, one in gate.settings(side).items()},
        }
        for side, audit in ((pair.old, pair.old.audit), (pair.new, pair.new.audit))
    )
    if differing := [code(name) for name in first if first[name] != second[name]]:
        yield f"The audits also differ in {', '.join(differing)}, which may account for a change."


def _left_out(changes: list[Assessment]) -> Iterator[str]:
    counts = [
        f"{one.unanswered} on {code(f'{one.task} {one.name}')}"
        for one in (assessed.measure for assessed in changes)
        if one.unanswered
    ]
    if counts:
        yield f"Items that neither model ever answered count as unchanged: {', '.join(counts)}."
