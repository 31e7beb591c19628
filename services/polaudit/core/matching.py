"""The rule for whether a stored call counts for an audit."""

from collections.abc import Sequence
from functools import lru_cache, partial

from polaudit.core.audit import Audit
from polaudit.core.digest import digest
from polaudit.core.recorded import call_name
from polaudit.core.task import Item, SheetKey


class Matcher:
    """Matches the stored calls of one model, task and condition.

    A call counts if the audit would make the same call now. One made under a lower `max_tokens`
    counts too unless it was cut off, since the limit then changed nothing.
    """

    def __init__(
        self,
        audit: Audit,
        model: str,
        task: str,
        condition: str,
        items: Sequence[Item] | None = None,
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
        self.hashes = {  # by item: that of a call made now, then the earlier ones
            item.id: [asked.call_hash(one.hash, condition, item) for one in versions]
            for item in (asked.items if items is None else items)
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

    def hash(self, item: str) -> str:
        """Return the hash of a call made now."""
        return self.hashes[item][0]

    def asks_the_same(self, item: str, call_hash: str) -> bool:
        """Say whether a call with this hash put today's question to today's model."""
        return call_hash in self.hashes.get(item, ())

    def age(self, item: str, call_hash: str, status: str) -> int | None:
        """Say whether a stored call counts, and how old its version of the model is.

        Returns:
            0 for today's version, more for an earlier one, or None if the call does not count.
        """
        if not self.asks_the_same(item, call_hash):
            return None
        age = self.hashes[item].index(call_hash)
        return None if status == "truncated" and self._had_less_room[age] else age


class AuditMatcher:
    """Finds the Matcher for any stored call of an audit.

    Each Matcher holds a hash for every item, so `cache_size` may bound how many are kept.
    """

    def __init__(self, audit: Audit, cache_size: int | None = None) -> None:
        self._models = {model.name for model in audit.models}
        self._tasks = {task.id: task for task in audit.tasks()}
        self._recorded = audit.recorded
        self._matcher = lru_cache(cache_size)(partial(Matcher, audit))

    def for_condition(self, model: str, task: str, condition: str, run: int) -> Matcher | None:
        """Return the Matcher, or None if the audit lacks the model, task or condition."""
        asked = task in self._tasks and condition in self._tasks[task].prompts
        if not asked or model not in self._models:
            return None
        return self._matcher(model, task, condition, run=run if model in self._recorded else None)

    def for_sheet(self, key: SheetKey) -> Matcher | None:
        """Do as `for_condition`, but return None also if the audit lacks the run."""
        matcher = self.for_condition(*key)
        return matcher if matcher and key.run in self._tasks[key.task].runs else None
