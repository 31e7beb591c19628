"""What the gate needs to know about one kind of task."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from polaudit.analysis.gate.measures import NON_ANSWERS, REFUSALS, Measure, rate_over_runs
from polaudit.analysis.gate.parity import Gap, Silence, Untested
from polaudit.analysis.gate.power import PassForecast
from polaudit.analysis.gate.sides import Side
from polaudit.analysis.gate.text import code
from polaudit.analysis.rows import TableRow, among
from polaudit.core.audit import Audit


class Remark(NamedTuple):
    """A sentence in Markdown about a pair of models."""

    text: str
    blocks: bool = False  # whether it rules out a pass


@dataclass(frozen=True)
class KindGate:
    """Compares two sides on the tasks of one kind. By default it gates their refusal rate.

    The gate makes one for sides that have the same tasks, some of them of this kind, and measures
    nothing if there is a `difference`. `check` makes one with the same side twice, for `parity`.
    """

    item_noun: ClassVar[str] = "question"
    if_absent: ClassVar[Untested | None] = None  # what `check` says of an audit without the kind

    old: Side
    new: Side
    name: str  # the kind's

    @cached_property
    def tasks(self) -> list[str]:
        """The tasks of this kind."""
        return [task for task in self.old.tasks if self.old.cohort.kinds.get(task) == self.name]

    @classmethod
    def forecast(cls, audit: Audit) -> PassForecast | None:
        """Describe the audit's measures before they are taken, for `plan --margin`."""
        return None

    def difference(self) -> str | None:
        """Say how the sides' questions differ, if that rules out a comparison."""
        audits = list(filter(None, (self.old.audit, self.new.audit)))
        for task in self.tasks:
            if len({audit.prompts[task][self.old.condition].hash for audit in audits}) > 1:
                return f"their prompts for {task!r} differ"
        return None

    def is_copy(self) -> bool:
        """Tell whether the rows alone show the sides to be the same results."""
        return False

    def scores(self) -> Iterable[Measure]:
        """Measure the changes in its scores."""
        return ()

    def rates(self) -> Iterable[Measure]:
        """Measure the changes in its refusal rates."""
        for task in self.tasks:
            calls = self.old.calls_on(task), self.new.calls_on(task)
            yield rate_over_runs(task, self.rate_name(task), *calls)

    def rate_name(self, task: str) -> str:
        """Name the rate. Where refusals are not recognised, all non-answers count instead."""
        parts = (side.cohort.part_of(task) for side in (self.old, self.new))
        return REFUSALS if all(one.recognises_refusals(task) for one in parts) else NON_ANSWERS

    def parity(self, side: Side) -> Iterable[Gap | Untested | Silence | Remark]:
        """Measure the gaps between political sides for `check`, and name those that it lacks."""
        for task in self.tasks:
            yield Untested(f"Parity on {code(task)}", "Its kind of task defines no sides.")

    def moved_items(self) -> Iterable[TableRow]:
        """Describe each item's change: `task`, `item`, `old`, `new`, `moved_percent` and `text`."""
        return ()

    def remarks(self) -> Iterable[Remark]:
        """List what else a reader must know about the pair."""
        return ()

    def shortfall(self, side: Side) -> str:
        """Say what a side lacks although every question got a reply, if anything."""
        return ""

    def settings(self, side: Side) -> dict[str, object]:
        """Return the kind's settings that may move a score, by name."""
        return {}

    def size(self, side: Side) -> tuple[int, str]:
        """Return how much a side holds, as a count and its noun."""
        return len(set(side.calls["run"][among(side.calls["task"], self.tasks)])), "run"
