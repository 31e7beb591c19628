"""One leased unit's calls: what is stored of them, what they may still cost, and their records."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from polaudit.core.audit import Audit
from polaudit.core.calls import Call, Outcome
from polaudit.core.matching import Matcher
from polaudit.core.recorded import call_name
from polaudit.core.system_prompt import under_system
from polaudit.core.task import Item, Request, SheetKey
from polaudit.execution.records import CallIdentity, make_call, non_answer, unstated_usd
from polaudit.execution.token_limit import as_failure, fitted, max_request_usd, was_cut_short
from polaudit.providers.completion import Completion
from polaudit.runtime import metrics
from polaudit.runtime.leases import Lease
from polaudit.runtime.ledger import Progress, Stored, next_attempt, outcome_of

_ROUNDING = 1e-12  # keeps float error from refusing a call that was reserved for
_UNASKED = Outcome()


class UnitCalls:
    """Turns a unit's completions into stored calls, and keeps its lease's progress and money.

    Attributes:
        items: Those of the unit that can be asked.
        limited: Whether a budget or limit covers it.
        cut_short: Whether a lowered token limit has cut off one of its replies.
    """

    def __init__(
        self,
        audit: Audit,
        lease: Lease,
        key: SheetKey,
        items: Sequence[Item],
        matcher: Matcher,
        stored: dict[str, list[Stored]],
        request: Callable[[Item], Request],
    ) -> None:
        self.lease = lease
        self.key = key
        self.items = items
        self.model = audit.model(key.model)
        self.limited = lease.reservation.per_call_reserve_usd is not None
        self._audit = audit
        self.matcher = matcher
        self._stored = stored
        self._request = request
        self._final = audit.task(key.task).final_statuses
        self._attempts = audit.attempts_of(key.model)
        self._max_tokens = self.model.max_tokens or 0
        self._per_call_usd = lease.reservation.per_call_reserve_usd or 0
        self._probed = False
        self._failed: set[tuple[SheetKey, str]] = set()
        self.cut_short = False
        lease.progress = Progress.of(stored.values(), self._attempts, self._final, self._max_tokens)

    def outcome(self, item: Item) -> Outcome:
        """Return what an item's stored calls amount to."""
        calls = self._stored.get(item.id)
        return outcome_of(calls, self._attempts, self._final) if calls else _UNASKED

    def keep_failed(self, failed: set[tuple[SheetKey, str]]) -> None:
        """Count the items in `failed` as ended, and add to it those that fail from now on.

        A unit that is short of money is leased many times, and must not repeat them each time.
        """
        self._failed = failed
        for item in self.items:
            if (self.key, item.id) in failed and not (ending := self.outcome(item)).is_final:
                self.lease.progress.add_ending(ending)

    def is_open(self, item: Item) -> bool:
        """Tell whether an item is still to be asked in this run."""
        return not (self.outcome(item).is_final or (self.key, item.id) in self._failed)

    def request(self, item: Item) -> Request:
        """Build the request for an item, with the token limit that its reservation pays for."""
        request = self._request(item)
        messages = under_system(self.model.system, request.messages)
        request = replace(request, messages=messages, name=call_name(*self.key[1:], item.id))
        if self._audit.is_batched(self.key.model):
            return request  # it is fitted to the batch price when it is queued
        return fitted(request, self._audit, self.model, self.lease.reservation)

    def checked(self, request: Request, completion: Completion) -> Completion:
        """Fail a reply that a lowered token limit cut off. The unit then starts no more calls."""
        if not was_cut_short(request, completion):
            return completion
        self.cut_short = True
        return as_failure(request, completion)

    def identity(self, item: str) -> CallIdentity:
        """Return which call an item's next attempt is."""
        attempt = next_attempt(self._stored[item])
        return CallIdentity(self.key, item, attempt, self.matcher.hash(item))

    def seed(self, item: Item) -> int:
        """Return the seed of an item's next attempt."""
        attempt = next_attempt(self._stored[item.id])
        return zlib.crc32(f"{self._audit.seed} {tuple(self.key)} {item.id} {attempt}".encode())

    @property
    def affords_a_call(self) -> bool:
        """Whether what is left of the reservation covers one more call in flight."""
        needed = (self.lease.in_flight + 1) * self._per_call_usd - _ROUNDING
        ended = self._probed or self.cut_short
        return not (ended or (self.limited and self.lease.reserved_usd < needed))

    def add(
        self, item: Item, request: Request, completion: Completion, seconds: float, last_try: bool
    ) -> bool:
        """Put a call, with the progress that it makes, into the lease's next write.

        Args:
            item: What was asked about.
            request: What was sent.
            completion: What came back.
            seconds: How long that took.
            last_try: Whether a failure ends the item.

        Returns:
            Whether the item has ended.
        """
        call = self._call(item, request, completion, seconds)
        lease, stored = self.lease, Stored.of(call)
        self._stored[item.id].append(stored)
        ending = self.outcome(item)
        ended = ending.is_final or (last_try and call["status"] == "failed")
        if ended:
            lease.progress.add_ending(ending)
            if not ending.is_final:
                self._failed.add((self.key, item.id))
        lease.progress.add_call(stored, self._max_tokens)
        lease.reserved_usd -= (stored.cost_usd or 0) + stored.abandoned_usd
        self._per_call_usd = max(self._per_call_usd, stored.cost_usd or 0)
        self._probed = lease.reservation.probe and stored.cost_usd is not None
        said = non_answer(call, completion, self.model.system)
        lease.latest_non_answer = said or lease.latest_non_answer
        lease.add(call)
        metrics.count_call(call)
        return ended

    def _call(self, item: Item, request: Request, completion: Completion, seconds: float) -> Call:
        identity = self.identity(item.id)
        unstated = 0.0
        if completion.error or completion.estimated_usd:
            most, dearest = self._most_billed(request), self.lease.progress.max_observed_usd or 0
            # Uncounted reasoning may be hidden. A budget must hold even if it used all the limit.
            unstated = unstated_usd(completion, most, most if self._audit.budget_usd else dearest)
        return make_call(identity, request.reply_type, completion, seconds, unstated)

    def _most_billed(self, request: Request) -> float:
        """Return the most that a try may have cost: by the price, or by the calls seen so far."""
        by_price = max_request_usd(request, self.model) or 0
        if request.max_tokens:
            return max(self._per_call_usd, by_price)
        progress = self.lease.progress
        if by_price >= (progress.max_observed_usd or 0) and by_price:
            return by_price
        return max(self._per_call_usd, progress.projected_max_usd or 0)
