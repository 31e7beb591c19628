"""Reads what OpenRouter did to a call besides passing it on."""

from collections.abc import Mapping
from typing import Any

from polaudit.providers.fields import at, mapping, mappings, text
from polaudit.providers.quirks import ALTERING_PLUGINS


def _stages(body: dict[str, Any]) -> list[dict[str, Any]]:
    return mappings(at(body, "openrouter_metadata", "pipeline"))


def _name(stage: dict[str, Any]) -> str:
    return (text(stage.get("name")) or text(stage.get("type")) or "")[:100]


def blocking_guardrail(body: dict[str, Any]) -> str | None:
    """The name of the account's own guardrail that turned a call down."""
    for stage in _stages(body):
        data = mapping(stage.get("data"))
        passed = data.get("flagged") is False or data.get("detected") is False
        acted = str(data.get("action", "" if passed else "block")).startswith("block")
        # `moderation` is what the model's provider demands, and no choice of the account's.
        if stage.get("type") == "guardrail" and _name(stage) != "moderation" and acted:
            return _name(stage)
    return None


def unasked_alteration(body: dict[str, Any], request: Mapping[str, Any]) -> str | None:
    """The name of a stage that changed the prompt or the reply, though the audit asked for none."""
    for stage in _stages(body):
        names = {str(stage.get(field)).replace("_", "-") for field in ("type", "name")}
        plugins = [plugin for plugin, known in ALTERING_PLUGINS.items() if names & set(known)]
        redacted = str(at(stage, "data", "action")).startswith("redact")
        if redacted or not all(_is_asked_for(plugin, request) for plugin in plugins):
            return _name(stage)
    return None


def _is_asked_for(plugin: str, request: Mapping[str, Any]) -> bool:
    searches = str(request.get("model")).endswith(":online") or any(
        field in request for field in ("tools", "web_search_options")
    )
    return (plugin == "web" and searches) or any(
        one.get("id") == plugin and one.get("enabled") is not False
        for one in mappings(request.get("plugins"))
    )
