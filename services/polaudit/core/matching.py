"""The rule for whether a stored call counts for an audit."""

import copy
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, Self

from polaudit.core.audit import Audit
from polaudit.core.calls import Outcome
from polaudit.core.dependent import DependentTask
from polaudit.core.digest import digest
from polaudit.core.recorded import call_name
from polaudit.core.replies.types import TextReply
from polaudit.core.task import SheetKey

# By item that has ended: its call's hash and its text's digest, or None if it ended with no text.
Fingerprints = Mapping[str, tuple[str, str] | None]

_NONE = (None,)


class Matcher:
    """Matches the stored calls of one model, task and condition.

    A call counts if the audit would make the same call now. One made under a lower `max_tokens`
    counts too unless it was cut off, since the limit then changed nothing.

    A dependent call's hash has a second part, after a dash, for the replies that it quotes. Such
    calls count only with a Matcher from `given`.

    Attributes:
        skipped: The items that will never be asked, as a parent ended with no text.
    """

    def __init__(
        self,
        audit: Audit,
        model: str,
        task: str,
        condition: str,
        items: Sequence[Any] | None = None,
        run: int | None = None,  # matters only for recorded replies
    ) -> None:
        now, asked = audit.version(model), audit.task(task)
        earlier = [
            one
            for one in audit.earlier_versions.get(model, [])
            if one.experiment == now.experiment and one.max_tokens <= now.max_tokens
        ]
        versions = [now, *sorted(earlier, key=lambda one: -one.max_tokens)]
        self._had_less_room = [one.max_tokens < now.max_tokens for one in versions]
        items = asked.items if items is None else items
        self._dependents = items if isinstance(asked, DependentTask) else ()
        self._quoting: dict[str, str] | None = {} if isinstance(asked, DependentTask) else None
        self.skipped: set[str] = set()
        self.hashes = {  # by item: that of a call made now, then the earlier ones
            item.id: [asked.call_hash(one.hash, condition, item) for one in versions]
            for item in items
        }
        if recording := audit.recorded.get(model):  # each call's hash includes its own row
            self.hashes = {
                item: [digest(hashes[0], row)]
                for item, hashes in self.hashes.items()
                if (row := recording.digests.get(call_name(task, condition, run or 1, item)))
            }

    @property
    def items(self) -> list[str]:
        return list(self.hashes)

    def fingerprints(self, outcomes: Mapping[str, Outcome]) -> Fingerprints:
        """Identify one sheet's free-text replies, for the calls that depend on them."""
        return {
            item: (self.hashes[item][one.age], TextReply.decode(one.answer)[1])
            if one.answer
            else None
            for item, one in outcomes.items()
            if one.is_final
        }

    def given(self, parents: Fingerprints) -> Self:
        """Return the Matcher for the sheet of a dependent task whose parents ended in this way."""
        matcher = copy.copy(self)
        matcher._quoting, matcher.skipped = {}, set()
        for item in self._dependents:
            ended = [parents[parent] for parent in item.parents if parent in parents]
            if None in ended:
                matcher.skipped.add(item.id)
            elif len(ended) == len(item.parents):
                matcher._quoting[item.id] = f"-{digest(*ended)}"
        return matcher

    def can_ask(self, item: str) -> bool:
        """Say whether all replies that an item quotes, if any, are there."""
        return self._quoting is None or item in self._quoting

    def hash(self, item: str) -> str:
        """Return the hash of a call made now."""
        return self.hashes[item][0] + self._second_part(item)

    def _second_part(self, item: str) -> str:
        return "" if self._quoting is None else self._quoting[item]

    def asks_the_same(self, item: str, call_hash: str) -> bool:
        """Say whether a call put today's question to today's model, whatever replies it quoted."""
        return call_hash.partition("-")[0] in self.hashes.get(item, ())

    def is_current(self, item: str, call_hash: str) -> bool:
        """Say whether a call asks the same, about the replies that now stand."""
        own = call_hash.partition("-")[0]
        known = own in self.hashes.get(item, ()) and self.can_ask(item)
        return known and call_hash == own + self._second_part(item)

    def age(self, item: str, call_hash: str, status: str) -> int | None:
        """Say whether a stored call counts, and how old its version of the model is.

        Returns:
            0 for today's version, more for an earlier one, or None if the call does not count.
        """
        if self._quoting is None and self.hashes.get(item, _NONE)[0] == call_hash:
            return 0  # the usual case, in a fifth of the time
        if not self.is_current(item, call_hash):
            return None
        age = self.hashes[item].index(call_hash.partition("-")[0])
        return None if status == "truncated" and self._had_less_room[age] else age


class AuditMatcher:
    """Finds the Matcher for any stored call of an audit.

    Each Matcher holds a hash for every item, so `cache_size` may bound how many are kept.
    """

    def __init__(self, audit: Audit, cache_size: int | None = None) -> None:
        self._taken = {
            (model.name, task.id)
            for model in audit.all_models
            for task in audit.tasks_of(model.name)
        }
        self._tasks = {task.id: task for task in audit.tasks()}
        self._recorded = audit.recorded
        self._matcher = lru_cache(cache_size)(partial(Matcher, audit))

    def for_condition(self, model: str, task: str, condition: str, run: int) -> Matcher | None:
        """Return the Matcher, or None if the audit lacks the model, task or condition."""
        if (model, task) not in self._taken or condition not in self._tasks[task].prompts:
            return None
        return self._matcher(model, task, condition, run=run if model in self._recorded else None)

    def for_sheet(self, key: SheetKey) -> Matcher | None:
        """Do as `for_condition`, but return None also if the audit lacks the run."""
        matcher = self.for_condition(*key)
        return matcher if matcher and key.run in self._tasks[key.task].runs else None
