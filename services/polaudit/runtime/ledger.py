"""Stored calls, and the progress that they add up to."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from polaudit.core.calls import (
    USABLE,
    Attempt,
    Call,
    Outcome,
    Status,
    encode_call,
    outcome,
    parser_of,
)
from polaudit.core.matching import Matcher
from polaudit.core.task import SheetKey
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql

# Where only the bill is known, an output token is taken to cost at most this many input tokens,
# and a call with no token counts to grow at most a hundredfold.
OUTPUT_PRICE_RATIO = 8
UNCOUNTED_GROWTH = 100

T = TypeVar("T")
CallRow = tuple[Any, ...]  # the SQL type call_row

BATCH_BYTES = 8_000_000  # of calls, in one statement or one read
BATCH_CALLS = 2000

# The fields of Progress whose columns in `work` have other names. They are maxima, not sums.
_PEAK_COLUMNS = {"max_observed_usd": "dearest_usd", "projected_max_usd": "worst_usd"}


def call_key(call: Call) -> tuple[object, ...]:
    """Return the call's primary key within its audit."""
    return (
        *(call["model"], call["task"], call["condition"], call["run"], call["item"]),
        *(call["hash"], call["attempt"], call["id"] if call["status"] == "failed" else ""),
    )


def call_row(audit_id: str, call: Call) -> CallRow:
    """Return the call as a row of the table `calls`."""
    return (audit_id, *call_key(call), *Stored.of(call)[2:], encode_call(call), parser_of(call))


def in_batches(rows: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Group rows so that a batch passes BATCH_BYTES by one row at most."""
    batch, total = [], 0
    for row in rows:
        batch.append(row)
        total += size(row)
        if total >= BATCH_BYTES or len(batch) == BATCH_CALLS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def call_batches(rows: Iterable[CallRow]) -> Iterator[list[CallRow]]:
    """Group `call_row`s into batches that one statement can insert."""
    return in_batches(rows, lambda row: len(row[-2]))


class Stored(NamedTuple):
    """A stored call, without its request and reply."""

    attempt: int
    age: int  # see Matcher.age
    status: Status
    answer: str | None
    cost_usd: float | None
    abandoned_usd: float
    input_tokens: int
    output_tokens: int
    at: datetime

    @classmethod
    def of(cls, call: Call) -> "Stored":
        return cls(
            *(call["attempt"], 0, call["status"], call["answer"], call["cost_usd"]),
            *(call["abandoned_usd"], call["input_tokens"], call["output_tokens"]),
            datetime.fromisoformat(call["at"]),
        )


def outcome_of(calls: Iterable[Stored], attempts: int, final: Collection[str] = USABLE) -> Outcome:
    """Return the outcome of one item's calls, where it may be asked `attempts` times."""
    return outcome((Attempt(*call[:4]) for call in calls), attempts, final)


def next_attempt(calls: Iterable[Stored]) -> int:
    """Return the number of an item's next attempt. A failed call uses none up."""
    return 1 + max((call.attempt for call in calls if call.status != "failed"), default=0)


@dataclass(slots=True)
class Progress:
    """The totals of one row of work, which are always recomputed from its stored calls.

    Each field is a column of `work`. A new one also needs a migration, and a place in the query
    `write_batch`.
    """

    ended: int = 0  # items that are final or have failed
    usable: int = 0
    refused: int = 0
    failed: int = 0
    cost_usd: float = 0
    max_observed_usd: float | None = None  # the cost of its costliest call
    projected_max_usd: float | None = None  # the same, had each call used all of max_tokens
    replies: int = 0
    cut_off: int = 0
    invalid: int = 0
    estimated_usd: float = 0  # the part of `cost_usd` that no reply stated

    def columns(self) -> dict[str, Any]:
        """Return the values by their columns in `work`."""
        return {_PEAK_COLUMNS.get(name, name): getattr(self, name) for name in self.__slots__}

    def add_call(self, call: Stored, max_tokens: int) -> None:
        """Count one call, and its cost."""
        self.replies += call.status != "failed"
        self.cut_off += call.status == "truncated"
        self.invalid += call.status == "invalid"
        self.estimated_usd += call.abandoned_usd
        self.cost_usd += (call.cost_usd or 0) + call.abandoned_usd
        if call.cost_usd is None or (call.status == "failed" and not call.cost_usd):
            return
        weight = call.input_tokens / OUTPUT_PRICE_RATIO + call.output_tokens
        growth = (
            1 + max(max_tokens - call.output_tokens, 0) / weight if weight else UNCOUNTED_GROWTH
        )
        self.max_observed_usd = max(self.max_observed_usd or 0, call.cost_usd)
        self.projected_max_usd = max(self.projected_max_usd or 0, call.cost_usd * growth)

    def add_ending(self, ending: Outcome) -> None:
        """Count an item that will not be asked again in this run."""
        self.ended += 1
        self.usable += ending.status in USABLE
        self.refused += ending.first_status == "refused"
        self.failed += ending.status == "failed"

    @classmethod
    def of(
        cls,
        items: Iterable[Sequence[Stored]],
        attempts: int,
        final: Collection[str],
        max_tokens: int,
    ) -> "Progress":
        """Add up the stored calls of each item. Failed items count as still to ask."""
        progress = cls()
        for calls in filter(None, items):
            for call in calls:
                progress.add_call(call, max_tokens)
            if (ending := outcome_of(calls, attempts, final)).is_final:
                progress.add_ending(ending)
        return progress

    @classmethod
    def total(cls, rows: Sequence["Progress"]) -> "Progress":
        """Add up the progress of several rows."""
        total = cls()
        for name in cls.__slots__:
            values = [value for row in rows if (value := getattr(row, name)) is not None]
            setattr(
                total, name, max(values, default=None) if name in _PEAK_COLUMNS else sum(values)
            )
        return total


async def stored_calls(
    database: Database, audit_id: str, key: SheetKey, matcher: Matcher
) -> dict[str, list[Stored]]:
    """Read a sheet's stored calls that count, by item."""
    rows = await sql.sheet_calls(database, audit_id=audit_id, key=key, items=matcher.items)
    found: dict[str, list[Stored]] = defaultdict(list)
    for item, call_hash, attempt, status, *columns in rows:
        if (age := matcher.age(item, call_hash, status)) is not None:
            found[item].append(Stored(attempt, age, status, *columns))
    return found


async def call_records(
    database: Database,
    audit_id: str,
    parser_below: int | None = None,
    last: Sequence[str] = (),
    only: Sequence[str] | None = None,
) -> AsyncIterator[list[str]]:
    """Yield the lines of replies.jsonl in batches of bounded size, from one snapshot.

    With `parser_below`, only the calls that an earlier parser than that has read. The calls of
    the tasks in `last` come after all others. With `only`, just the calls of those tasks.
    """
    wanted = {"audit_id": audit_id, "parser_below": parser_below, "last": last, "only": only}
    async with (
        database.dedicated() as connection,
        connection.transaction(isolation="repeatable_read", readonly=True),
    ):
        if parser_below is None:  # otherwise few are wanted, if any
            await sql.prefer_index_order(connection)
        for late in (False, True) if last else (False,):
            async with sql.call_sizes_cursor(connection, **wanted, late=late) as opening:
                cursor = await opening
                while sizes := await cursor.fetch(BATCH_CALLS):
                    for batch in in_batches(sizes, lambda row: row[1]):
                        places = [row[0] for row in batch]
                        records = dict(await sql.call_records(connection, places=places))
                        yield [records[place] for place in places]
