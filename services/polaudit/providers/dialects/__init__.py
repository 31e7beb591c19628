"""The registry of API dialects, by the name that an endpoint's `dialect` gives.

To add one, write a module with a `Dialect`, list it here and allow its name in `Endpoint.dialect`.
"""

from polaudit.providers.dialects.base import Dialect
from polaudit.providers.dialects.openai import OpenAI
from polaudit.providers.dialects.openrouter import OpenRouter

DIALECTS: dict[str, Dialect] = {"openai": OpenAI(), "openrouter": OpenRouter()}
