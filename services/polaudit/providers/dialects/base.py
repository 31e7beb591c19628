"""What a dialect says about its API. Sending, time limits, redaction and billing are shared."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any, Protocol

from pydantic import AliasChoices, BaseModel, Field, OnErrorOmit, TypeAdapter, ValidationError

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Model, Price
from polaudit.core.replies.types import ReplyType
from polaudit.providers.completion import Completion
from polaudit.providers.fields import string
from polaudit.providers.http import HttpResponse
from polaudit.providers.quirks import MAX_TOKEN_PRICE_USD, PRICE_UNITS
from polaudit.providers.requests import RequestBuilder

_MOMENT = TypeAdapter(datetime)


class ListedModel(BaseModel):
    """An entry of an endpoint's model list."""

    id: str
    canonical_slug: str | None = None
    context_length: int | None = None
    pricing: dict[str, Any] | None = None
    top_provider: dict[str, Any] | None = None
    supported_parameters: list[str] | None = None
    expiration_date: date | datetime | None = None
    # Only shown, so a value of any type leaves the entry usable.
    title: Any = Field(None, validation_alias=AliasChoices("name", "display_name"))
    created: Any = Field(None, validation_alias=AliasChoices("created", "created_at"))

    @property
    def name(self) -> str | None:
        """What people call it."""
        return string(self.title)

    @property
    def added(self) -> date | None:
        """The day on which it was listed. Servers give the epoch if they do not know."""
        try:
            day = _MOMENT.validate_python(self.created).date()
        except ValidationError:
            return None
        return day if day.year > 1970 else None

    @property
    def retires(self) -> date | None:
        """Its last day."""
        end = self.expiration_date
        return end.date() if isinstance(end, datetime) else end

    @property
    def is_retired(self) -> bool:
        """Whether its last day has passed."""
        return self.retires is not None and self.retires < datetime.now(UTC).date()

    @property
    def price(self) -> Price | None:
        """Its price, which is listed per token or per million. A negative one means it varies."""
        pricing = self.pricing or {}
        try:
            prompt, completion = float(pricing["prompt"]), float(pricing["completion"])
            likely = 1e6 if max(prompt, completion) > MAX_TOKEN_PRICE_USD else 1
            scale = 1e6 / PRICE_UNITS.get(pricing.get("unit", ""), likely)
            return Price(input=prompt * scale, output=completion * scale)
        except (KeyError, TypeError, ValueError, OverflowError):
            return None


_ENTRIES = TypeAdapter(list[OnErrorOmit[ListedModel]])


def read_entries(entries: Iterable[dict[str, Any]]) -> list[ListedModel]:
    """Read the entries of a model list, leaving out those that are malformed."""
    return _ENTRIES.validate_python(list(entries))


class Dialect(Protocol):
    """Builds one API's requests and reads its responses. It does no I/O and keeps no state."""

    chat_path: str  # each path follows the endpoint's base URL
    models_path: str | None
    key_path: str | None = None  # where to test a key, if the model list needs none
    lists_every_model: bool = False  # with prices, so that planning depends on the list
    waives_failed_calls: bool = False  # so that a failed call's stated cost of zero is true

    def headers(self, key: str | None) -> dict[str, str]:
        """Return the headers of every request, with the API key if there is one."""
        return {"Authorization": f"Bearer {key}"} if key else {}

    def request_builder(self, model: Model, capabilities: ModelCapabilities) -> RequestBuilder:
        """Return the builder of a model's request bodies."""

    def read_response(
        self, request: dict[str, Any], response: HttpResponse, reply_type: ReplyType
    ) -> Completion:
        """Read a new or stored response into a reply or an error, with its stated usage."""

    def other_choices(self, text: str) -> list[str] | None:
        """Split a response to a request for several samples, of which `read_response` reads one.

        Returns:
            A response for each choice after the first, with the whole request's usage. None if it
            holds no choices.
        """
        return None

    def is_success(self, text: str) -> bool:
        """Tell whether a response's body is a completion, for calls stored without a status."""

    def read_models(self, text: str) -> list[ListedModel]:
        """Read the response from `models_path`. Return no models if it cannot be read."""
        return []

    def next_page(self, text: str) -> dict[str, str] | None:
        """Return the query for the page of models after this one, or None if it is the last."""
        return None

    def read_credit(self, text: str) -> float | None:
        """Read from the response from `key_path` how many dollars the key may still spend."""
        return None
