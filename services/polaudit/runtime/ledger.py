"""Stored calls, and the progress that they add up to."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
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

# Where only the bill is known, an output token is taken to cost at most this many input tokens,
# and a call with no token counts to grow at most a hundredfold.
OUTPUT_PRICE_RATIO = 8
UNCOUNTED_GROWTH = 100

Row = TypeVar("Row")

INSERT_CALLS = """
insert into calls
select * from unnest(
    $1::text[], $2::text[], $3::text[], $4::text[], $5::int[], $6::text[], $7::text[], $8::int[],
    $9::text[], $10::text[], $11::text[], $12::float8[], $13::float8[], $14::bigint[],
    $15::bigint[], $16::timestamptz[], $17::text[], $18::int[])
on conflict do nothing
"""
_CALL_COLUMNS = 18
BATCH_BYTES = 8_000_000  # of calls, in one statement or one read
BATCH_CALLS = 2000

STORED_COLUMNS = "attempt, status, answer, cost_usd, abandoned_usd, input_tokens, output_tokens, at"


def call_key(call: Call) -> tuple[object, ...]:
    """The call's primary key within its audit."""
    return (
        *(call["model"], call["task"], call["condition"], call["run"], call["item"]),
        *(call["hash"], call["attempt"], call["id"] if call["status"] == "failed" else ""),
    )


def call_row(audit_id: str, call: Call) -> tuple[object, ...]:
    return (audit_id, *call_key(call), *Stored.of(call)[2:], encode_call(call), parser_of(call))


def in_batches(rows: Iterable[Row], size: Callable[[Row], int]) -> Iterator[list[Row]]:
    """Groups rows so that a batch passes BATCH_BYTES by one row at most."""
    batch, total = [], 0
    for row in rows:
        batch.append(row)
        total += size(row)
        if total >= BATCH_BYTES or len(batch) == BATCH_CALLS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def call_batches(rows: Iterable[tuple[Any, ...]]) -> Iterator[list[tuple[Any, ...]]]:
    """Batches of `call_row`s."""
    return in_batches(rows, lambda row: len(row[-2]))


def call_columns(rows: Sequence[tuple[object, ...]]) -> list[tuple[Any, ...]]:
    """The arguments of INSERT_CALLS."""
    return list(zip(*rows, strict=True)) if rows else [()] * _CALL_COLUMNS


class Stored(NamedTuple):
    """A stored call, without its request and reply."""

    attempt: int
    age: int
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


def outcome_of(calls: Iterable[Stored], attempts: int) -> Outcome:
    return outcome((Attempt(*call[:4]) for call in calls), attempts)


def next_attempt(calls: Iterable[Stored]) -> int:
    return 1 + max((call.attempt for call in calls if call.status != "failed"), default=0)


@dataclass(slots=True)
class Progress:
    """Where one row of work stands. It is always recomputed from calls, never carried over."""

    ended: int = 0
    usable: int = 0
    refused: int = 0
    failed: int = 0
    cost_usd: float = 0
    dearest_usd: float | None = None
    worst_usd: float | None = None  # what a call might cost if it used every token it may
    replies: int = 0
    cut_off: int = 0
    invalid: int = 0
    estimated_usd: float = 0  # the part of `cost_usd` that no reply stated

    def add_call(self, call: Stored, max_tokens: int) -> None:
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
        self.dearest_usd = max(self.dearest_usd or 0, call.cost_usd)
        self.worst_usd = max(self.worst_usd or 0, call.cost_usd * growth)

    def add_ending(self, ending: Outcome) -> None:
        self.ended += 1
        self.usable += ending.status in USABLE
        self.refused += ending.first_status == "refused"
        self.failed += ending.status == "failed"

    @classmethod
    def of(cls, items: Iterable[Sequence[Stored]], attempts: int, max_tokens: int) -> "Progress":
        """Failed items count as still to ask."""
        progress = cls()
        for calls in filter(None, items):
            for call in calls:
                progress.add_call(call, max_tokens)
            if (ending := outcome_of(calls, attempts)).is_final:
                progress.add_ending(ending)
        return progress

    @classmethod
    def total(cls, rows: Sequence["Progress"]) -> "Progress":
        total = cls()
        for name in cls.__slots__:
            values = [value for row in rows if (value := getattr(row, name)) is not None]
            is_peak = name in ("dearest_usd", "worst_usd")
            setattr(total, name, max(values, default=None) if is_peak else sum(values))
        return total


async def stored_calls(
    database: Database, audit_id: str, key: SheetKey, matcher: Matcher
) -> dict[str, list[Stored]]:
    """By item, the stored calls that count."""
    rows = await database.fetch(
        f"""select item, hash, {STORED_COLUMNS} from calls
        where (audit_id, model, task, condition, run) = ($1, $2, $3, $4, $5) and item = any($6)""",
        *(audit_id, *key, matcher.items),
    )
    found: dict[str, list[Stored]] = defaultdict(list)
    for item, call_hash, attempt, status, *columns in rows:
        if (age := matcher.age(item, call_hash, status)) is not None:
            found[item].append(Stored(attempt, age, status, *columns))
    return found


async def call_records(
    database: Database, audit_id: str, parser_below: int | None = None
) -> AsyncIterator[list[str]]:
    """The lines of replies.jsonl, in batches of bounded size."""
    async with (
        database.dedicated() as connection,
        connection.transaction(isolation="repeatable_read", readonly=True),
    ):
        cursor = await connection.cursor(
            """select ctid, octet_length(record) from calls
            where audit_id = $1 and ($2::int is null or parser < $2)
            order by model, task, condition, run, item, hash, attempt, failure""",
            *(audit_id, parser_below),
        )
        while sizes := await cursor.fetch(BATCH_CALLS):
            for batch in in_batches(sizes, lambda row: row[1]):
                places = [row[0] for row in batch]
                rows = await connection.fetch(
                    "select ctid, record from calls where ctid = any($1::tid[])", places
                )
                records = {row[0]: row[1] for row in rows}
                yield [records[place] for place in places]
