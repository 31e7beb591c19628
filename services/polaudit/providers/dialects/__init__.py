"""The registry of API dialects, by the name that an endpoint's `dialect` gives.

To add one, write a module with a `Dialect`, list it here and allow its name in `Endpoint.dialect`.
"""

from polaudit.core.endpoints import Endpoint
from polaudit.providers.dialects.anthropic import Anthropic
from polaudit.providers.dialects.base import Dialect
from polaudit.providers.dialects.json_service import JsonService
from polaudit.providers.dialects.openai import OpenAI
from polaudit.providers.dialects.openrouter import OpenRouter

_FIXED: dict[str, Dialect] = {
    "openai": OpenAI(),
    "openrouter": OpenRouter(),
    "anthropic": Anthropic(),
}


def dialect_of(endpoint: Endpoint) -> Dialect:
    """Return the dialect that an endpoint speaks."""
    return JsonService(endpoint) if endpoint.dialect == "http" else _FIXED[endpoint.dialect]
