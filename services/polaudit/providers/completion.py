"""What any provider is asked, and what it gives back."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from pydantic import JsonValue

from polaudit.core.calls import Reply
from polaudit.core.task import Request

CallErrorKind = Literal["throttled", "transient", "rejected", "model", "endpoint"]


@dataclass(frozen=True, slots=True)
class CallError:
    """Why there is no reply, and what follows from it.

    throttled: slow down and try again. transient: try again. rejected: this call fails.
    model, endpoint: every further call to it would fail too.
    """

    kind: CallErrorKind
    message: str
    retry_after: float | None = None
    maybe_billed: bool = False  # and at a cost that is not known
    unreadable: bool = False  # the endpoint's own settings may be why a response has no reply
    complaint: str = ""  # a rejection's own words in lower case, without any echo of the prompt
    parameter: str | None = None  # the request's field that a rejection names as its cause


@dataclass(slots=True)
class Completion:
    """The result of one try: a `reply` or an `error`, with the exchange and its cost."""

    request: dict[str, JsonValue]
    prompt: str = ""  # the text of the request's messages
    reply: Reply | None = None
    error: CallError | None = None
    remark: str | None = None  # why a reply has no text, where the response shows it
    raw: str | None = None
    written_bytes: int = 0  # all that the response shows of the model's output, thoughts included
    fingerprint: tuple[int, int] | None = None  # hashes of the response's id and its content
    http_status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)  # only those that bear on the reading
    cached: bool = False  # the response says that a cache replayed it
    served_model: str | None = None
    host: str | None = None
    adaptations: list[str] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    cost_usd: float | None = None
    estimated_usd: float = 0  # beside `cost_usd`, for a reply's tokens that were not counted
    valid_probability: float | None = None
    sample: tuple[int, int] | None = None  # its number, and how many shared the request


class Provider(Protocol):
    """One model with one set of settings."""

    @property
    def most_samples(self) -> int:
        """How many samples one try can bring just now."""
        return 1

    async def complete(self, request: Request, seed: int) -> Completion:
        """Make one try. `seed` differs by run and attempt; only local models use it."""

    async def sample(self, request: Request, seed: int, count: int) -> list[Completion]:
        """Make one try for `count` runs, and return a completion each for one or more of them."""
        return [await self.complete(request, seed)]
