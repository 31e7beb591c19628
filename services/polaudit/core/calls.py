"""One attempt to get an answer, as stored, and what a series of attempts amounts to."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, NotRequired

from pydantic import JsonValue, TypeAdapter
from typing_extensions import TypedDict

from polaudit.core.errors import InputError

REPLIES = "replies.jsonl"

Status = Literal["answered", "refused", "truncated", "invalid", "declined", "failed", "unasked"]
USABLE = ("answered", "declined")


class Reply(TypedDict):
    """The parts of a response that decide its status."""

    text: str | None
    finish_reason: str | None
    refusal: str | None  # what a refusal field or a moderation block said


class Call(TypedDict):
    """A line of `replies.jsonl`."""

    id: str
    model: str
    task: str
    condition: str
    run: int
    item: str  # an item's or an article's id
    attempt: int
    hash: str
    status: Status
    answer: str | None  # an option, or a news score as text
    reply: Reply | None  # none when the call failed
    error: str | None
    served_model: str | None
    host: str | None
    adaptations: list[str]
    input_tokens: int
    output_tokens: int
    reasoning_tokens: int
    cost_usd: float | None
    abandoned_usd: float
    valid_probability: float | None
    at: str
    seconds: float
    request: NotRequired[dict[str, JsonValue]]  # an export drops this and `raw`
    raw: NotRequired[str | None]
    http_status: NotRequired[int | None]
    headers: NotRequired[dict[str, str]]  # those of the response that bear on how it is read
    parser: NotRequired[int]  # the version that gave `status` and `answer`; see `parser_of`


def parser_of(call: Call) -> int:
    """The version of the parser that read the call. Format 1 records none, and means 1."""
    return call.get("parser", 1)


class Attempt(NamedTuple):
    attempt: int
    status: Status
    answer: str | None


@dataclass(frozen=True)
class Outcome:
    """Where an item or article stands. `first_status` is what refusal rates count."""

    status: Status = "unasked"
    answer: str | None = None
    first_status: Status = "unasked"
    attempts: int = 0

    @property
    def settled(self) -> bool:
        return self.status not in ("failed", "unasked")


def outcome(stored: Iterable[Attempt], limit: int) -> Outcome:
    """The first usable reply within `limit` attempts, else the last one once all are spent."""
    stored = list(stored)
    replies = {one.attempt: one for one in stored if one.status != "failed"}
    made = 0
    while made < limit and made + 1 in replies:
        made += 1
        if replies[made].status in USABLE or made == limit:
            return Outcome(replies[made].status, replies[made].answer, replies[1].status, made)
    status: Status = "failed" if any(one.attempt == made + 1 for one in stored) else "unasked"
    return Outcome(status, None, replies[1].status if made else status, made)


def encode_call(call: Call) -> str:
    """ASCII, so that a NUL or a lone surrogate in a reply is stored exactly and breaks nothing."""
    return json.dumps(call, separators=(",", ":"))


def read_calls(path: Path) -> Iterator[Call]:
    """Streams `replies.jsonl`, which also keeps calls made for earlier versions of the audit."""
    adapter = TypeAdapter(Call)
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                call: Call = json.loads(line)
                adapter.validate_python(call, strict=True)
            except ValueError as error:
                raise InputError(
                    f"{path}, line {number}: not a stored call. Restore the file from a copy, or "
                    "delete the line to have that call made again."
                ) from error
            yield call
