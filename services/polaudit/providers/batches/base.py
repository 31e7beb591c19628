"""What the batch APIs share: their states, their lists and the form of a result."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import quote

from polaudit.providers import http
from polaudit.providers.billing import stated_cost, token_count
from polaudit.providers.completion import CallError
from polaudit.providers.failures import read_error
from polaudit.providers.fields import amount, at, first, mapping, mappings, parse_body, string
from polaudit.providers.http import HttpResponse

BATCHES_PATH = "/batches"
CHAT_ENDPOINT = "/v1/chat/completions"
LABEL = "polaudit"  # the key in a batch's metadata that holds its token
EXCHANGE_SECONDS = 300
MAX_PAGE_BYTES = 16_000_000
ENDED = ("completed", "failed", "expired", "cancelled")

_NOT_RUN = ("batch_expired", "batch_cancelled")
_OVER_QUOTA = "token_limit_exceeded"  # OpenAI's limit on the tokens that wait in batches


class BatchError(Exception):
    """A request to a batch API failed. `status` is None if no whole response came."""

    def __init__(self, error: CallError, status: int | None = None) -> None:
        super().__init__(error.message)
        self.error = error
        self.status = status


class VendorBatch(NamedTuple):
    """A batch as its vendor describes it."""

    id: str
    status: str
    created_at: float
    label: str | None
    total: int  # requests; 0 until the vendor has counted them
    completed: int
    cost_usd: float | None
    tokens: tuple[int, int]  # input and output
    error: CallError | None
    over_quota: bool
    files: list[str]  # those that hold its results

    @property
    def has_ended(self) -> bool:
        return self.status in ENDED


class Result(NamedTuple):
    """The response to one request of a batch, as an ordinary call would have got it."""

    custom_id: str
    response: HttpResponse | None  # None if it was too large to read


Row = tuple[str, dict[str, Any]]  # a request's custom id and its body
Purchase = Callable[[], Awaitable[VendorBatch]]


class BatchApi(ABC):
    """One endpoint's batch API. Every method raises BatchError, and none retries."""

    def __init__(self, server: http.EndpointClient) -> None:
        self._server = server

    @abstractmethod
    async def prepare(self, token: str, rows: Sequence[Row]) -> Purchase:
        """Do all that is free and safe to repeat. Return the one step that buys the batch."""

    @abstractmethod
    def results(self, batch: VendorBatch) -> AsyncGenerator[Result, None]:
        """Yield the results of a batch that has ended, in any order."""

    @abstractmethod
    async def cancel(self, batch: VendorBatch) -> None:
        """Stop a batch, but only if the vendor then still returns the rows that it charges for."""

    async def get(self, vendor_id: str, since: float) -> VendorBatch:
        """Describe a batch that was created after the Unix time `since`."""
        return read_batch(await self._send(path_of(vendor_id)))

    async def created_since(self, since: float) -> AsyncIterator[VendorBatch]:
        """Yield the account's batches from the newest back to the Unix time `since`."""
        page = {"limit": "100"}
        while True:
            body = await self._send(BATCHES_PATH, page=page)
            batches = [read_batch(one) for one in entries(body)]
            recent = [one for one in batches if one.created_at >= since]
            for batch in recent:
                yield batch
            if not (recent and body.get("has_more")) or page.get("after") == batches[-1].id:
                return
            page["after"] = batches[-1].id

    async def _create(self, body: object) -> VendorBatch:
        return read_batch(await self._send(BATCHES_PATH, body))

    async def _send(
        self, path: str, body: object = None, page: dict[str, str] | None = None
    ) -> dict[str, Any]:
        with self._failures():
            response = await self._server.send(path, EXCHANGE_SECONDS, body, MAX_PAGE_BYTES, page)
            if response.status not in (200, 201, 202):
                raise http.StatusError(response)
        return parse_body(response.text)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except http.StatusError as error:
            raise BatchError(classify(error.response), error.response.status) from None
        except http.ResponseTooLargeError:
            raise BatchError(CallError("transient", "its response is too large"), 413) from None
        except http.TRANSPORT_ERRORS as error:
            raise BatchError(CallError("transient", self._server.describe(error))) from None


def path_of(vendor_id: str) -> str:
    """Return the path of one batch."""
    return f"{BATCHES_PATH}/{quote(vendor_id, safe='')}"


def entries(page: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a page's entries. A page without a list must never pass for an empty one."""
    if not isinstance(page.get("data"), list):
        raise BatchError(CallError("transient", "its response is not a list"))
    return mappings(page["data"])


def classify(response: HttpResponse) -> CallError:
    """Classify an error that is about a whole batch, and so about no one prompt."""
    body = parse_body(response.text)
    found = read_error(response, body, body.get("error"), "", None)
    if isinstance(found, CallError):
        return replace(found, maybe_billed=False)
    return CallError("rejected", f"HTTP {response.status}: {found['refusal']}")


def read_batch(body: dict[str, Any]) -> VendorBatch:
    """Read a batch object of either API."""
    vendor_id, status = string(body.get("id")), string(body.get("status"))
    if not (vendor_id and status and vendor_id.isprintable()):
        raise BatchError(CallError("transient", "its response is not a batch"))
    usage, counts = mapping(body.get("usage")), body.get("request_counts")
    read = token_count(usage, ["prompt_tokens", "input_tokens"])
    written = token_count(usage, ["completion_tokens", "output_tokens"])
    error = mapping(body.get("error")) or first(at(body, "errors", "data"))
    files = (string(body.get(name)) for name in ("output_file_id", "error_file_id"))
    created = amount(body.get("created_at"))
    return VendorBatch(
        id=vendor_id,
        status=status,
        created_at=math.inf if created is None else created,
        label=string(at(body, "metadata", LABEL)),
        total=token_count(counts, ["total"]),
        completed=token_count(counts, ["completed"]),
        cost_usd=stated_cost(usage, {}),
        tokens=(read, max(written, token_count(usage, ["total_tokens"]) - read)),
        error=classify(_response(400, {"error": error})) if error else None,
        over_quota=error.get("code") == _OVER_QUOTA,
        files=list(filter(None, files)),
    )


def read_result(row: dict[str, Any]) -> Result | None:
    """Read a line of results. Return None for a request that the vendor did not run."""
    custom_id, response = string(row.get("custom_id")), mapping(row.get("response"))
    error = mapping(row.get("error"))
    if not custom_id or error.get("code") in _NOT_RUN:
        return None
    status = token_count(response, ["status_code"])
    if status and response.get("body"):
        return Result(custom_id, _response(status, response["body"]))
    if not error:
        return None
    invalid = str(error.get("type")).startswith("invalid_request")
    return Result(custom_id, _response(status or (400 if invalid else 500), {"error": error}))


def _response(status: int, body: object) -> HttpResponse:
    return HttpResponse(status, {}, json.dumps(body))
