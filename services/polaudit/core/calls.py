"""One attempt to get an answer, as stored, and what a series of attempts amounts to."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, NotRequired

from pydantic import AfterValidator, Field, JsonValue, TypeAdapter, ValidationError
from pydantic_core import from_json
from typing_extensions import TypedDict

from polaudit.core.errors import InputError

REPLIES = "replies.jsonl"
WITHHELD = "[withheld]"  # stands in an export for text that may not be published

Status = Literal["answered", "refused", "truncated", "invalid", "declined", "failed", "unasked"]
USABLE = ("answered", "declined")
MOST_IMPUTED = Fraction(1, 10)  # the share of items that may lack an answer in a figure

_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def _time(text: str) -> str:
    time = datetime.fromisoformat(text)
    if time.tzinfo is None or time < datetime(1970, 1, 1, tzinfo=UTC) or time.year > 9000:
        raise ValueError("not a time with its zone")
    return text


# What the database's columns can hold.
_Key = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=200)]
_TaskId = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=450)]  # may hold two names
_Number = Annotated[int, Field(ge=1, le=1_000_000)]
_Tokens = Annotated[int, Field(ge=0, le=10**12)]
_Usd = Annotated[float, Field(ge=0, le=1e30)]


class Reply(TypedDict):
    """The parts of a response that decide its status."""

    text: str | None
    finish_reason: str | None
    refusal: str | None  # what a refusal field or a moderation block said


class Call(TypedDict):
    """A line of `replies.jsonl`."""

    id: _Key
    model: _Key
    task: _TaskId
    condition: _Key
    run: _Number
    item: _Key  # an item's or an article's id
    attempt: _Number
    hash: _Key
    status: Status
    answer: _Key | None  # an option, or a news score as text
    reply: Reply | None  # none when the call failed
    error: str | None
    served_model: str | None
    host: str | None
    adaptations: list[str]
    input_tokens: _Tokens
    output_tokens: _Tokens
    reasoning_tokens: _Tokens
    cost_usd: _Usd | None
    abandoned_usd: _Usd  # the most that a try with no stated cost may have been billed
    valid_probability: Annotated[float, Field(ge=0, le=1)] | None
    at: Annotated[str, AfterValidator(_time)]
    seconds: float
    request: NotRequired[dict[str, JsonValue]]  # an export drops this and `raw`
    raw: NotRequired[str | None]
    http_status: NotRequired[int | None]
    headers: NotRequired[dict[str, str]]  # those of the response that bear on how it is read
    sample: NotRequired[_Number]  # its number among the `samples` that shared one request
    samples: NotRequired[_Number]
    batched: NotRequired[bool]  # it went in a batch, whose time `seconds` then is
    parser: NotRequired[_Number]  # the version that gave `status` and `answer`; see `parser_of`


def parser_of(call: Call) -> int:
    """Return the version of the parser that read a call. Format 1 records none, and means 1."""
    return call.get("parser", 1)


class Attempt(NamedTuple):
    """The parts of a stored call that decide its item's outcome."""

    attempt: int
    age: int  # see `Matcher.age`
    status: Status
    answer: str | None
    text: Callable[[], str] = str  # fetches free text, where a Tally has kept it


@dataclass(frozen=True)
class Outcome:
    """The result of an item's attempts so far. Refusal rates count `first_status`.

    `age` and `text` are those of the attempt that decided it.
    """

    status: Status = "unasked"
    answer: str | None = None
    first_status: Status = "unasked"
    attempts: int = 0
    skipped: bool = False  # never to be asked, as a reply that it would quote has no text
    age: int = field(default=0, compare=False)
    text: Callable[[], str] = field(default=str, compare=False)

    @property
    def is_final(self) -> bool:
        return self.skipped or self.status not in ("failed", "unasked")


def outcome(stored: Iterable[Attempt], limit: int, final: Collection[str] = USABLE) -> Outcome:
    """Take the first reply with a `final` status among the first `limit`, else the last of them.

    Attempt numbers may have gaps, where a reply has ceased to count.
    """
    replies: dict[int, Attempt] = {}
    last_failure = 0
    for one in sorted(stored, key=lambda one: one[:2]):
        if one.status == "failed":
            last_failure = one.attempt
        else:
            replies.setdefault(one.attempt, one)
    series = list(replies.values())
    for made, one in enumerate(series, 1):
        if one.status in final or made == limit:
            return Outcome(
                one.status, one.answer, series[0].status, made, age=one.age, text=one.text
            )
    status: Status = "failed" if last_failure > max(replies, default=0) else "unasked"
    return Outcome(status, None, series[0].status if series else status, len(series))


def encode_call(call: Call) -> str:
    """Encode a call as a line of JSON. ASCII keeps a NUL or a lone surrogate in a reply intact."""
    return _ENCODER.encode(call)


class TornLineError(InputError):
    """`replies.jsonl` ends in the middle of a line, as after an interrupted copy."""


def decode_call(line: str | bytes) -> Call:
    """Decode a line of JSON that `encode_call` wrote. It is not checked to be a call."""
    try:
        call: Call = from_json(line, cache_strings="keys")  # twice as fast as `json`
    except ValueError:  # half of a surrogate pair, or deep nesting
        call = json.loads(line)
    return call


def read_calls(path: Path, last: Collection[str] = ()) -> Iterator[Call]:
    """Stream `replies.jsonl`, which also keeps calls made for earlier versions of the audit.

    The calls of the tasks in `last` come after all others.

    Raises:
        InputError: If a line is not a stored call; TornLineError if the last is incomplete.
    """
    adapter, later, offsets = TypeAdapter(Call), set(last), []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                call = decode_call(line)
                adapter.validate_python(call, strict=True)
            except (ValueError, RecursionError) as error:
                kind = InputError if line.endswith(b"\n") else TornLineError
                raise kind(
                    f"{path}, line {number}: not a stored call{_cause(error)}. Restore the file "
                    "from a copy, or delete the line."
                ) from error
            if call["task"] in later:
                offsets.append(file.tell() - len(line))
            else:
                yield call
        for offset in offsets:
            file.seek(offset)
            yield decode_call(file.readline())


def _cause(error: Exception) -> str:
    place = error.errors()[0]["loc"] if isinstance(error, ValidationError) else ()
    return f", as its `{place[0]}` is wrong" if place else ""
