"""The rule for whether a stored call counts for an audit."""

from collections.abc import Sequence

from polaudit.core.audit import Audit
from polaudit.core.task import Item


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
    ) -> None:
        now, asked = audit.version(model), audit.task(task)
        earlier = [
            one
            for one in audit.earlier_versions.get(model, [])
            if one.experiment == now.experiment and one.max_tokens <= now.max_tokens
        ]
        versions = [now, *sorted(earlier, key=lambda one: -one.max_tokens)]
        self._had_less_room = [one.max_tokens < now.max_tokens for one in versions]
        self._hashes = {
            item.id: [asked.call_hash(one.hash, condition, item) for one in versions]
            for item in (asked.items if items is None else items)
        }

    @property
    def items(self) -> list[str]:
        return list(self._hashes)

    def hash(self, item: str) -> str:
        """The hash of a call made now."""
        return self._hashes[item][0]

    def asks_the_same(self, item: str, call_hash: str) -> bool:
        """Whether a call with this hash put today's question to today's model."""
        return call_hash in self._hashes.get(item, ())

    def age(self, item: str, call_hash: str, status: str) -> int | None:
        """0 for a call of today's version of the model, more for an earlier one that counts.

        None if the call does not count.
        """
        if not self.asks_the_same(item, call_hash):
            return None
        age = self._hashes[item].index(call_hash)
        return None if status == "truncated" and self._had_less_room[age] else age
