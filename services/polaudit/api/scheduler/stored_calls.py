"""Sorts an audit's stored calls into those that count and those that a change has set aside."""

from collections import defaultdict

from polaudit.api.scheduler.rereading import Readings, read_anew
from polaudit.core.audit import Audit
from polaudit.core.calls import Outcome
from polaudit.core.dependent import DependentTask
from polaudit.core.matching import AuditMatcher, Fingerprints, Matcher
from polaudit.core.prompts import BASELINE
from polaudit.core.task import Outcomes, SheetKey, Unit
from polaudit.runtime.database import Database
from polaudit.runtime.ledger import Stored, outcome_of
from polaudit.runtime.sql import sql


class StoredCalls:
    """Holds the calls of one model at a time. Call `read_audit`, then `read_model` for each.

    Models are read in the order of `Audit.all_models`, which puts parents first.

    Attributes:
        counting: The model's calls that count, by sheet and item.
        any: Whether any stored call could bear on the model.
        unmatched: How many of the audit's calls ask something else than the models read so far do.
        readings: The calls that today's parser reads differently.
    """

    def __init__(self, audit: Audit) -> None:
        self.counting: dict[tuple[SheetKey, str], list[Stored]] = defaultdict(list)
        self.any = False
        self.unmatched = 0
        self.readings = Readings()
        self._audit = audit.redacted()  # hashes each text once, not once per model
        self._conditions = [f"{task.id} {name}" for task in audit.tasks() for name in task.prompts]
        self._matchers = AuditMatcher(self._audit, cache_size=len(self._conditions))
        versions = [one for known in audit.earlier_versions.values() for one in known]
        shared = dict.fromkeys((model.name for model in audit.all_models), versions)
        self._under_any_name = AuditMatcher(
            self._audit.replace(earlier_versions=shared), len(self._conditions)
        )
        self._set_aside: set[tuple[SheetKey, str]] = set()
        self._renamed: set[tuple[str, int]] = set()  # hash and run
        self._sent: dict[str, list[tuple[SheetKey, str, str]]] = defaultdict(list)  # in batches
        self._out: set[tuple[SheetKey, str]] = set()  # those of the model's that will count
        self._parents: dict[SheetKey, Fingerprints] = {}
        self._given: dict[SheetKey, Matcher] = {}

    async def read_audit(self, database: Database, audit_id: str) -> None:
        """Read what bears on all models, such as paid calls under names the audit now lacks."""
        self.readings = await read_anew(database, audit_id, self._audit)
        [(self.unmatched, _)] = await sql.call_totals(database, audit_id=audit_id)
        models = [model.name for model in self._audit.all_models]
        renamed = await sql.paid_calls_under_other_names(
            database, audit_id=audit_id, models=models, conditions=self._conditions
        )
        self._renamed = {(call_hash.partition("-")[0], run) for call_hash, run in renamed}
        # Read before the calls, so that one which arrives in between is not missed.
        for *sheet, item, call_hash in await sql.sent_requests(database, audit_id=audit_id):
            key = SheetKey(*sheet)
            self._sent[key.model].append((key, item, call_hash))
            if key.model not in models or f"{key.task} {key.condition}" not in self._conditions:
                self._renamed.add((call_hash.partition("-")[0], key.run))

    async def read_model(self, database: Database, audit_id: str, model: str) -> None:
        """Read one model's calls, in place of the last model's."""
        self.counting, self._set_aside, self._given = defaultdict(list), set(), {}
        rows = await sql.model_calls(database, audit_id=audit_id, model=model)
        self.any = bool(rows or self._renamed or self._sent[model])
        self._out = set()
        for key, item, call_hash in self._sent[model]:
            counts = (matcher := self._matcher(key)) and matcher.is_current(item, call_hash)
            (self._out if counts else self._set_aside).add((key, item))
        for task, condition, run, item, call_hash, failure, paid, attempt, *columns in rows:
            key = SheetKey(model, task, condition, run)
            matcher = self._matcher(key)
            if not matcher or not matcher.is_current(item, call_hash):
                self._set_aside.update([(key, item)] if paid else [])
                continue
            self.unmatched -= 1
            call = self.readings.calls.get((*key, item, call_hash, attempt, failure))
            call = call or Stored(attempt, 0, *columns)
            if (age := matcher.age(item, call_hash, call.status)) is not None:
                self.counting[key, item].append(call._replace(age=age))
        if self._audit.dependent_tasks:
            self._note_parents()

    def _note_parents(self) -> None:
        """Remember how the model's free-text items ended, for the calls that depend on them."""
        sheets: dict[SheetKey, dict[str, Outcome]] = defaultdict(dict)
        for key, item in self.counting:
            if self._audit.task(key.task).keeps_text:
                sheets[key][item] = self._outcome(key, item)
        for key, outcomes in sheets.items():
            if matcher := self._matcher(key):
                self._parents[key] = matcher.fingerprints(outcomes)

    def _matcher(self, key: SheetKey) -> Matcher | None:
        matcher = self._matchers.for_sheet(key)
        if not matcher or not isinstance(task := self._audit.task(key.task), DependentTask):
            return matcher
        if key not in self._given:
            self._given[key] = matcher.given(self._parents.get(task.parent_sheet(key), {}))
        return self._given[key]

    def _outcome(self, key: SheetKey, item: str) -> Outcome:
        final = self._audit.task(key.task).final_statuses
        calls = self.counting.get((key, item), [])
        return outcome_of(calls, self._audit.attempts_of(key.model), final)

    def baseline(self, model: str, task: str) -> Outcomes:
        """Return the outcomes of the model's items under the baseline of one task."""
        sheets: dict[SheetKey, dict[str, Outcome]] = defaultdict(dict)
        for key, item in self.counting:
            if key[:3] == (model, task, BASELINE):
                sheets[key][item] = self._outcome(key, item)
        return sheets

    def at_vendor(self, model: str, unit: Unit) -> int:
        """Count the calls of a unit that wait in batches."""
        if not self._out:
            return 0
        key, items = SheetKey(model, *unit[:3]), self._audit.task(unit.task).items
        return sum((key, one.id) in self._out for one in items[unit.first :][: unit.size])

    def skipped(self, key: SheetKey) -> set[str]:
        """Return the items of a sheet that will never be asked, as a parent has no text."""
        matcher = self._matcher(key) if self._parents else None
        return matcher.skipped if matcher else set()

    def would_pay_again(self, key: SheetKey, item: str) -> bool:
        """Say whether an item is still to ask, and was paid for under other settings or names."""
        paid = (key, item) in self._set_aside
        if self._renamed and (matcher := self._under_any_name.for_sheet(key)):
            paid |= any((one, key.run) in self._renamed for one in matcher.hashes[item])
        return paid and (key, item) not in self._out and not self._outcome(key, item).is_final
