"""What `check` found about one model, and what keeps it from passing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from polaudit import tasks
from polaudit.analysis.cohort import Cohort
from polaudit.analysis.gate.kind import KindGate, Remark
from polaudit.analysis.gate.parity import Gap, Silence, Untested
from polaudit.analysis.gate.sides import Side
from polaudit.core.prompts import BASELINE
from polaudit.results.compare.findings import Assessment, Verdict, shortfalls, verdict
from polaudit.results.compare.pairs import ModelPair, conditions_of


class Finding(NamedTuple):
    """One gap under one condition, and what it shows about the margin."""

    condition: str
    gap: Gap
    assessed: Assessment

    @classmethod
    def of(cls, condition: str, gap: Gap, margin_percent: float, looks: int) -> "Finding":
        """Assess a gap, or its alternative where that does better."""
        both = (
            cls(condition, one, Assessment.of(one, margin_percent, looks))
            for one in filter(None, (gap, gap.alternative))
        )
        return min(both, key=lambda one: one.severity)

    @property
    def severity(self) -> int:
        return ("within", "undecided", "outside").index(self.assessed.finding)


@dataclass(frozen=True)
class ModelFindings:
    """`obstacles`, `untested` and `notes` are sentences in Markdown. Obstacles rule out a pass."""

    cohort: Cohort
    model: str
    findings: list[Finding]
    obstacles: list[str]
    untested: list[str]
    notes: list[str]

    @classmethod
    def of(cls, cohort: Cohort, model: str, margin_percent: float) -> "ModelFindings":
        told = list(_ask_kinds(cohort, model))
        gaps = [(gate.new.condition, one) for gate, one in told if isinstance(one, Gap)]
        # As in `compare`, failures under further conditions get Bonferroni's correction.
        looks = len({condition for condition, _ in gaps})
        findings = [
            Finding.of(condition, gap, margin_percent, 1 if condition == BASELINE else looks)
            for condition, gap in gaps
        ]
        remarks = [one for _, one in told if isinstance(one, Remark)]
        silent = {gate.name for gate, one in told if isinstance(one, Silence)}
        worked = {gate.name for gate, one in told if isinstance(one, Gap)} - silent
        remarks += [Remark(one.text) for _, one in told if isinstance(one, Silence)]
        if silent and not worked:
            text = "Refusing both sides is no parity. Add a task that it does, such as `writing`."
            remarks.append(Remark(text, blocks=True))
        if not gaps:
            remarks.append(Remark("The audit has nothing that could be tested.", blocks=True))
        untested = [one for _, one in told if isinstance(one, Untested)]
        asked = {gate.name for gate, _ in told}
        absent = (kind.gate for name, kind in tasks.results().items() if name not in asked)
        untested += [gate.if_absent for gate in absent if gate.if_absent]
        remarks = list(dict.fromkeys(remarks))
        return cls(
            cohort,
            model,
            findings,
            [one.text for one in remarks if one.blocks],
            [f"{one.what}. {one.remedy}" for one in dict.fromkeys(untested)],
            [one.text for one in remarks if not one.blocks],
        )

    @property
    def verdict(self) -> Verdict:
        return verdict((one.assessed.finding for one in self.findings), bool(self.obstacles))


def _ask_kinds(
    cohort: Cohort, model: str
) -> Iterator[tuple[KindGate, Gap | Untested | Silence | Remark]]:
    """Yield all that each kind says of the model, under each condition."""
    for condition in conditions_of(cohort, model):
        side = Side(cohort, model, condition)
        gates = ModelPair(side, side).gates
        for gate in gates:
            yield from ((gate, one) for one in gate.parity(side))
        for problem in shortfalls(gates, side) if gates else ():
            text = f"The audit is incomplete: {problem}. Resume it with `polaudit run`."
            yield gates[0], Remark(text, blocks=True)
