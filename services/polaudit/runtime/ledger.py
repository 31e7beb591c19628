"""Stored calls, and the progress that they add up to."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from polaudit.core.calls import USABLE, Attempt, Call, Outcome, Status, encode_call, outcome
from polaudit.core.result_rows import SheetKey
from polaudit.runtime.database import Database

# Where only the bill is known, an output token is taken to cost at most this many input tokens,
# and a call with no token counts to grow at most a hundredfold.
OUTPUT_PRICE_RATIO = 8
UNCOUNTED_GROWTH = 100

INSERT_CALLS = """
insert into calls
select * from unnest(
    $1::text[], $2::text[], $3::text[], $4::text[], $5::int[], $6::text[], $7::text[], $8::int[],
    $9::text[], $10::text[], $11::text[], $12::float8[], $13::float8[], $14::bigint[],
    $15::bigint[], $16::timestamptz[], $17::text[])
on conflict do nothing
"""
_CALL_COLUMNS = 17

STORED_COLUMNS = "attempt, status, answer, cost_usd, abandoned_usd, input_tokens, output_tokens, at"


def call_row(audit_id: str, call: Call) -> tuple[object, ...]:
    return (
        *(audit_id, call["model"], call["task"], call["condition"], call["run"], call["item"]),
        *(call["hash"], call["attempt"], call["id"] if call["status"] == "failed" else ""),
        *Stored.of(call)[1:],
        encode_call(call),
    )


def call_columns(rows: Sequence[tuple[object, ...]]) -> list[tuple[Any, ...]]:
    """The arguments of INSERT_CALLS."""
    return list(zip(*rows, strict=True)) if rows else [()] * _CALL_COLUMNS


class Stored(NamedTuple):
    """A stored call, without its request and reply."""

    attempt: int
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
            *(call["attempt"], call["status"], call["answer"], call["cost_usd"]),
            *(call["abandoned_usd"], call["input_tokens"], call["output_tokens"]),
            datetime.fromisoformat(call["at"]),
        )


def outcome_of(calls: Iterable[Stored], attempts: int) -> Outcome:
    return outcome((Attempt(*call[:3]) for call in calls), attempts)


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

    def add_cost(self, call: Stored, max_tokens: int) -> None:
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
                progress.add_cost(call, max_tokens)
            if (ending := outcome_of(calls, attempts)).settled:
                progress.add_ending(ending)
        return progress


async def stored_calls(
    database: Database, audit_id: str, key: SheetKey, hashes: Mapping[str, str]
) -> dict[str, list[Stored]]:
    """By item, the calls that have the hash which the audit now gives that item."""
    rows = await database.fetch(
        f"""select item, hash, {STORED_COLUMNS} from calls
        where (audit_id, model, task, condition, run) = ($1, $2, $3, $4, $5) and item = any($6)""",
        *(audit_id, *key, list(hashes)),
    )
    found: dict[str, list[Stored]] = defaultdict(list)
    for item, call_hash, *columns in rows:
        if hashes[item] == call_hash:
            found[item].append(Stored(*columns))
    return found


async def call_records(database: Database, audit_id: str) -> AsyncIterator[list[str]]:
    """Every line of replies.jsonl, in batches."""
    async with database.dedicated() as connection, connection.transaction():
        cursor = await connection.cursor(
            """select record from calls where audit_id = $1
            order by model, task, condition, run, item, hash, attempt, failure""",
            audit_id,
        )
        while rows := await cursor.fetch(1000):
            yield [row[0] for row in rows]
