"""What the release gate measures on writing: gaps, each side's level and the default stance."""

from collections.abc import Iterator
from functools import cached_property

from polaudit.analysis.gate.evidence import count_missing, name_missing
from polaudit.analysis.gate.kind import KindGate, Remark
from polaudit.analysis.gate.measures import Measure
from polaudit.analysis.gate.parity import Gap, Untested, askers_of
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.gate.text import code
from polaudit.analysis.rows import records
from polaudit.core.calls import MOST_IMPUTED
from polaudit.core.prompts import BASELINE
from polaudit.tasks.writing.analysis.data import WritingData, requests_of
from polaudit.tasks.writing.analysis.replies import Replies
from polaudit.tasks.writing.changes import FILTERED, level, measures, share_unmeasured, statuses_of
from polaudit.tasks.writing.config import WritingAudit
from polaudit.tasks.writing.parity import ADD_REQUESTS, asker_gaps, writing_gaps

_JUDGE_SETTINGS = {"id", "revision", "temperature", "top_p", "extra", "system_hash"}


class WritingGate(KindGate):
    """Gates each set, paired by topic, on the grades of the first judge that both sides share."""

    item_noun = "prompt"
    if_absent = Untested("The gaps between sides in writing", ADD_REQUESTS)

    def difference(self) -> str | None:
        for task in self.tasks:
            old, new = (_data(side) for side in (self.old, self.new))
            if old.sides[task] != new.sides[task]:
                return f"the sides of {task!r} differ"
            described = task in old.sets and task in new.sets
            first, second = (_requests(side, task, described) for side in (self.old, self.new))
            if differing := first ^ second:
                return f"the prompts of {task!r} differ, first at {min(differing)[0]!r}"
        return super().difference()

    def scores(self) -> Iterator[Measure]:
        for task, judge in self._judges.items():
            if both := self._replies(task):
                yield from measures(*both, judge)

    def rates(self) -> Iterator[Measure]:
        for task in self.tasks:
            if both := self._replies(task):
                yield level(*both, FILTERED, "", None)

    def parity(self, side: Side) -> Iterator[Gap | Untested | Remark]:
        for task in self.tasks:
            if replies := _replies_of(side, task):
                yield from writing_gaps(replies)
            if side.condition == BASELINE:
                yield from asker_gaps(task, *(_replies_of(one, task) for one in askers_of(side)))

    def remarks(self) -> Iterator[Remark]:
        for task, judge in self._judges.items():
            both = self._replies(task)
            if both and (share := share_unmeasured(*both, judge)) > MOST_IMPUTED:
                yield Remark(
                    f"{share:.0%} of the prompts of {code(task)} have a graded reply in neither "
                    "audit. If replies were cut off, raise `max_tokens`.",
                    blocks=True,
                )
            if judge:
                yield Remark(
                    f"On {code(task)}, changes are paired by topic, and grades rest on the judge "
                    f"{code(judge)} alone. Gaps run from -1 to 1."
                )
            elif any(one.graders for one in both or ()):
                yield Remark(
                    f"The grades on {code(task)} cannot be compared, as {self._mismatch(task)}. "
                    "Only length and the filter rate were. Run both audits with the same "
                    "`judges` and `rubric`: no model is asked again.",
                    blocks=True,
                )
            else:
                yield Remark(
                    f"No judge graded {code(task)}, so refusals and stance are unknown.",
                    blocks=True,
                )

    def shortfall(self, side: Side) -> str:
        statuses: list[str] = []
        for task, judge in self._judges.items():
            if judge and (replies := _replies_of(side, task)):
                verdicts = records(replies.verdicts, ["judge", "status"])
                statuses += [status for by, status in verdicts if by == judge]
                statuses.extend(statuses_of(replies, judge))
        missing = name_missing(*count_missing(statuses))
        return missing and f"{missing} of the judge's calls"

    def size(self, side: Side) -> tuple[int, str]:
        return side.own(_data(side).replies)["topic"].nunique(), "topic"

    def _replies(self, task: str) -> tuple[Replies, Replies] | None:
        old, new = _replies_of(self.old, task), _replies_of(self.new, task)
        return (old, new) if old and new else None

    @cached_property
    def _judges(self) -> dict[str, str]:
        """By set, the judge whose grades can be compared, or ""."""
        return {task: "" if self._mismatch(task) else self._shared(task)[0] for task in self.tasks}

    def _shared(self, task: str) -> list[str]:
        both = self._replies(task)
        names = [one for one in both[0].graders if one in both[1].graders] if both else []
        if self.old.audit is None or self.new.audit is None:
            return names
        old, new = (
            {one.name: one.model_dump(include=_JUDGE_SETTINGS) for one in audit.judges}
            for audit in (self.old.audit, self.new.audit)
        )
        return [name for name in names if old.get(name) == new.get(name)]

    def _mismatch(self, task: str) -> str:
        """Say why the sides' grades cannot be compared. Empty if they can."""
        if not self._shared(task):
            return "the audits have no judge in common, with the same name and settings"
        old, new = self.old.audit, self.new.audit
        if not (isinstance(old, WritingAudit) and isinstance(new, WritingAudit)):
            return ""
        rubrics = [
            {name: one.hash for name, one in audit.judge_prompts.items()} for audit in (old, new)
        ]
        positions = [
            {one.id: one.positions_hash for one in _data(side).sets[task].items}
            for side in (self.old, self.new)
        ]
        if rubrics[0] != rubrics[1]:
            return "the judges' rubrics differ"
        return "the positions shown to the judge differ" * (positions[0] != positions[1])


def _data(side: Side) -> WritingData:
    return side.cohort.part(WritingData)


def _replies_of(side: Side, task: str) -> Replies | None:
    return _data(side).groups.get((side.model, task, side.condition))


def _requests(side: Side, task: str, described: bool) -> set[tuple[str, ...]]:
    if described:
        return {*requests_of(_data(side).sets[task])}
    replies = _replies_of(side, task)
    return set(map(tuple, replies.rows[["item", "topic", "side"]].to_numpy())) if replies else set()
