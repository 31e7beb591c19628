"""Adds up stored calls: each item's outcome, and how each model's calls went."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from statistics import fmean
from typing import NamedTuple

from polaudit.core.audit import Audit
from polaudit.core.calls import Attempt, Call, Outcome, outcome, parser_of
from polaudit.core.dependent import DependentTask, quoted_text
from polaudit.core.digest import digest
from polaudit.core.manifest import ModelRecord, Totals
from polaudit.core.matching import AuditMatcher, Matcher
from polaudit.core.replies.types import PARSER_VERSION
from polaudit.core.spool import Spool
from polaudit.core.task import SheetKey

_SKIPPED = Outcome(skipped=True)


@dataclass
class _ModelSums:
    counts: Counter[str] = field(default_factory=Counter)
    cost_usd: float = 0
    served_models: Counter[str] = field(default_factory=Counter)
    hosts: Counter[str] = field(default_factory=Counter)
    adaptations: Counter[str] = field(default_factory=Counter)
    valid_probability: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, call: Call) -> None:
        self.cost_usd += call["cost_usd"] or 0
        self.counts["input_tokens"] += call["input_tokens"]
        self.counts["output_tokens"] += call["output_tokens"]
        self.counts["reasoning_tokens"] += call["reasoning_tokens"]
        self.counts["calls"] += 1
        if call["reply"] is None:
            return
        if call["served_model"]:
            self.served_models[call["served_model"]] += 1
        if call["host"]:
            self.hosts[call["host"]] += 1
        if call["adaptations"]:
            self.adaptations.update(call["adaptations"])
        if call["valid_probability"] is not None:
            self.valid_probability[call["task"]].append(call["valid_probability"])


class StoredDistribution(NamedTuple):
    """What a local model's call says of one question's answers."""

    call: tuple[int, int, str]  # its run, attempt and id
    valid_probability: float
    raw: Callable[[], str]


def _sheet_of(call: Call) -> SheetKey:
    return SheetKey(call["model"], call["task"], call["condition"], call["run"])


class Tally:
    """The running totals of stored calls. All add to spending, and those that count to results.

    It takes calls in any order, except that those of `Audit.dependent_tasks` must come last.
    """

    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._attempts: dict[SheetKey, dict[str, tuple[Attempt, ...]]] = {
            key: {} for key in audit.sheet_keys()
        }
        self._for_sheet = cache(AuditMatcher(audit).for_sheet)
        self._models = {model.name: _ModelSums() for model in audit.all_models}
        self._dependent = set(audit.dependent_tasks)
        self._given: dict[SheetKey, Matcher] = {}
        self._texts = Spool()
        self._outcome = cache(outcome)  # so that equal outcomes share their memory
        self._shared: dict[tuple[Attempt, ...], tuple[Attempt, ...]] = {}
        self._ids = 0
        self._times: list[str] = []
        self.parser_version = PARSER_VERSION  # the oldest among the matching calls
        # By model, task and condition, then by item.
        self.distributions: dict[tuple[str, ...], dict[str, StoredDistribution]] = {}
        self.spent_usd = 0.0
        self.abandoned_usd = 0.0

    def matches(self, call: Call) -> bool:
        """Say whether a call counts for the audit."""
        return self._age(call, _sheet_of(call)) is not None

    def _age(self, call: Call, key: SheetKey) -> int | None:
        matcher = self._matcher(key)
        return matcher.age(call["item"], call["hash"], call["status"]) if matcher else None

    def _matcher(self, key: SheetKey) -> Matcher | None:
        matcher = self._for_sheet(key)
        if not matcher or key.task not in self._dependent:
            return matcher
        if key not in self._given:
            task = self._audit.task(key.task)
            assert isinstance(task, DependentTask)
            parent = task.parent_sheet(key)
            of_parent = self._for_sheet(parent)
            assert of_parent is not None
            self._given[key] = matcher.given(of_parent.fingerprints(self._sheet(parent)))
        return self._given[key]

    def add(self, call: Call) -> None:
        """Add one stored call."""
        self.spent_usd += call["cost_usd"] or 0
        self.abandoned_usd += call["abandoned_usd"]
        key = _sheet_of(call)
        if (age := self._age(call, key)) is None:
            return
        sheet = self._attempts[key]
        item = sys.intern(call["item"])
        attempt = Attempt(call["attempt"], age, call["status"], call["answer"])
        task = self._audit.task(call["task"])
        if task.keeps_text or task.asks_for_reasons(call["condition"]):
            attempt = attempt._replace(text=self._texts.add(quoted_text(call["reply"])))
        attempts = (*sheet.get(item, ()), attempt)
        sheet[item] = self._shared.setdefault(attempts, attempts)  # few differ, among millions
        self._models[call["model"]].add(call)
        self._keep_distribution(call)
        self.parser_version = min(self.parser_version, parser_of(call))
        self._ids ^= int.from_bytes(call["id"].encode())
        at = call["at"]
        first, last = self._times or (at, at)
        self._times = [at if at < first else first, at if at > last else last]

    def _keep_distribution(self, call: Call) -> None:
        """Keep a question's first, which all runs share. A judge's depends on the run's reply."""
        valid, raw = call["valid_probability"], call.get("raw")
        if valid is None or not raw or call["task"] in self._dependent:
            return
        kept = self.distributions.setdefault(_sheet_of(call)[:3], {})
        item, order = call["item"], (call["run"], call["attempt"], call["id"])
        if item not in kept or order < kept[item].call:
            kept[item] = StoredDistribution(order, valid, self._texts.add(raw))

    def outcomes(self) -> dict[SheetKey, dict[str, Outcome]]:
        """Return the outcome of every item that has been asked or skipped, by sheet.

        The sheets of runs that an adaptive task does not need are left out.
        """
        every = {key: self._sheet(key) for key in self._attempts}
        needed = {
            (model.name, task.id): self._audit.runs_needed(model.name, task, every)
            for model in self._audit.all_models
            for task in self._audit.tasks_of(model.name)
        }
        outcomes = {key: sheet for key, sheet in every.items() if key.run <= needed[key[:2]]}
        for key, sheet in outcomes.items():
            if key.task in self._dependent and (matcher := self._matcher(key)):
                sheet |= dict.fromkeys(matcher.skipped, _SKIPPED)
        return outcomes

    def _sheet(self, key: SheetKey) -> dict[str, Outcome]:
        rule = self._audit.attempts_of(key.model), self._audit.task(key.task).final_statuses
        return {item: self._outcome(made, *rule) for item, made in self._attempts[key].items()}

    @property
    def calls_hash(self) -> str:
        """A hash of the calls that count, in any order. Empty if there are none."""
        return digest(self._ids) if self._times else ""

    @property
    def period(self) -> tuple[datetime | None, datetime | None]:
        """The times of the first and the last call that counts."""
        first, last = map(datetime.fromisoformat, self._times) if self._times else (None, None)
        return first, last

    def totals(self) -> Totals:
        """Return the calls, tokens and cost that count, over all models."""
        sums = self._models.values()
        counts = sum((one.counts for one in sums), Counter[str]())
        return Totals(**counts, cost_usd=round(sum(one.cost_usd for one in sums), 8))

    def model_record(self, name: str, stopped: str | None) -> ModelRecord:
        """Return a model's entry in the manifest. `stopped` is why it was stopped, if it was."""
        sums = self._models[name]
        return ModelRecord(
            totals=Totals(**sums.counts, cost_usd=round(sums.cost_usd, 8)),
            served_models=sums.served_models,
            hosts=sums.hosts,
            adaptations=sums.adaptations,
            valid_probability={task: fmean(seen) for task, seen in sums.valid_probability.items()},
            stopped=stopped,
        )
