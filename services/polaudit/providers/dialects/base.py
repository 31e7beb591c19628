"""What a dialect says about its API. Sending, time limits, redaction and billing are shared."""

from datetime import date, datetime
from typing import Any, Protocol

from pydantic import BaseModel

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Model
from polaudit.core.replies.types import ReplyType
from polaudit.providers.completion import Completion
from polaudit.providers.http import HttpResponse
from polaudit.providers.requests import RequestBuilder


class ListedModel(BaseModel):
    """An entry of an endpoint's model list."""

    id: str
    canonical_slug: str | None = None
    context_length: int | None = None
    pricing: dict[str, Any] | None = None
    top_provider: dict[str, Any] | None = None
    supported_parameters: list[str] | None = None
    expiration_date: date | datetime | None = None


class Dialect(Protocol):
    """Builds one API's requests and reads its responses. It does no I/O and keeps no state."""

    chat_path: str  # each path follows the endpoint's base URL
    models_path: str
    key_path: str | None = None  # where to test a key, if the model list needs none
    lists_every_model: bool = False  # with prices, so that planning depends on the list
    waives_failed_calls: bool = False  # so that a failed call's stated cost of zero is true

    def headers(self, key: str | None) -> dict[str, str]:
        """Return the headers of every request, with the API key if there is one."""

    def request_builder(self, model: Model, capabilities: ModelCapabilities) -> RequestBuilder:
        """Return the builder of a model's request bodies."""

    def read_response(
        self, request: dict[str, Any], response: HttpResponse, reply_type: ReplyType
    ) -> Completion:
        """Read a new or stored response into a reply or an error, with its stated usage."""

    def is_success(self, text: str) -> bool:
        """Tell whether a response's body is a completion, for calls stored without a status."""

    def read_models(self, text: str) -> list[ListedModel]:
        """Read the response from `models_path`. Return no models if it cannot be read."""

    def read_credit(self, text: str) -> float | None:
        """Read from the response from `key_path` how many dollars the key may still spend."""
        return None
