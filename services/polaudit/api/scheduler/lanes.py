"""What the scheduler knows of each model's work on a task, and of the rows that wait."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polaudit.audit.observed import usual_item_usd
from polaudit.runtime.ledger import Progress


@dataclass(kw_only=True)
class Lane(Progress):
    """One model's work on one task, summed over its rows.

    An open row is one that is published or leased. `slot` identifies the model across audits, and
    `ceiling_usd` is the most that its price lets one call cost.
    """

    id: int
    audit_id: str
    model: str
    task: str
    stage: str
    slot: int
    concurrency: int
    stopped: bool
    ceiling_usd: float | None
    reserved_usd: float
    open_rows: int
    open_calls: int
    waiting_calls: int
    row_size: int
    max_unusable_items: int | None
    limited: bool  # whether the audit's budget or limit covers it
    samples: int = 1  # the most rows in one of its bundles
    capped_usd: float | None = None  # `ceiling_usd` at the lowest token limit, if it may be lowered
    may_refuse: bool = False
    batched: bool = False
    parked_rows: int = 0  # waiting for a batch; their requests' money counts as spent
    dependent: bool = False  # whether its requests quote another lane's replies
    parent_task: str | None = None
    author: str | None = None  # the model of that lane
    parent_stopped: bool = False
    blocked_calls: int = 0
    due_calls: int = 0  # of the blocked calls, those whose parents have been published

    @property
    def calls_ahead(self) -> int:
        """The calls that it will yet make, besides those of its open rows."""
        blocked = self.due_calls if self.parent_stopped else self.blocked_calls
        return 0 if self.stopped else self.waiting_calls + blocked

    @property
    def owed_calls(self) -> int:
        """The unpublished calls that are to quote replies which are stored or on their way."""
        return self.waiting_calls + self.due_calls if self.dependent and not self.stopped else 0

    @property
    def item_usd(self) -> float | None:
        """An item's expected cost, or None before any call has had a cost."""
        if self.max_observed_usd is None:
            return None
        return usual_item_usd(self.cost_usd - self.estimated_usd, self.ended, self.max_observed_usd)

    @property
    def queue(self) -> tuple[int, str]:
        """The key of its window: one for each model and stage, or at concurrency 1, each model."""
        return self.slot, self.stage if self.concurrency > 1 else ""


class WaitingRow(NamedTuple):
    """A row of work that could be published. Lower ranks go first."""

    id: uuid.UUID
    lane: Lane
    rank: int
    calls: int
    begun: bool
    dependents: Sequence[tuple[Lane, int]] = ()  # the rows blocked on it: their lanes and calls
    bundle: uuid.UUID | None = None  # shared by rows whose calls can share requests
