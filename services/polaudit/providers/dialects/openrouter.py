"""OpenRouter's API: OpenAI's, with routing, plugins and a response cache to control."""

import re
from typing import Any

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Model
from polaudit.providers.dialects.openai import OpenAI
from polaudit.providers.fields import mapping
from polaudit.providers.quirks import ALTERING_PLUGINS
from polaudit.providers.requests import RequestBuilder


class OpenRouter(OpenAI):
    """Asks OpenRouter to pass each call on unchanged, and to report what it did."""

    key_path = "/key"
    lists_every_model = True
    waives_failed_calls = True

    def headers(self, key: str | None) -> dict[str, str]:
        own = {"X-OpenRouter-Cache": "false", "X-OpenRouter-Metadata": "enabled"}
        return super().headers(key) | own

    def request_builder(self, model: Model, capabilities: ModelCapabilities) -> RequestBuilder:
        return RequestBuilder(model, capabilities, model.extra | _routing(model))

    def read_credit(self, text: str) -> float | None:
        match = re.search(r'"limit_remaining":\s*([0-9]+(\.[0-9]+)?)', text)
        return float(match[1]) if match else None


def _routing(model: Model) -> dict[str, Any]:
    """Pin the host, and turn off the plugins that an account's defaults can turn on."""
    extra: dict[str, Any] = model.extra
    own = extra["plugins"] if isinstance(extra.get("plugins"), list) else []
    named = [plugin.get("id") for plugin in own if isinstance(plugin, dict)]
    off = [{"id": plugin, "enabled": False} for plugin in ALTERING_PLUGINS if plugin not in named]
    fields: dict[str, Any] = {"plugins": [*off, *own]}
    if model.host:
        preferences = mapping(extra.get("provider"))
        fields["provider"] = {**preferences, "order": [model.host], "allow_fallbacks": False}
    return fields
