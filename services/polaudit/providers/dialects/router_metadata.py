"""Reads what OpenRouter did to a call besides passing it on."""

from collections.abc import Mapping
from typing import Any

from polaudit.providers.completion import CallError
from polaudit.providers.fields import at, first, mapping, mappings, string
from polaudit.providers.quirks import ALTERING_PLUGINS


def serving_host(body: dict[str, Any]) -> str | None:
    """Return the name of the host that a router chose."""
    hosts = mappings(at(body, "openrouter_metadata", "endpoints", "available"))
    chosen = first([one for one in hosts if one.get("selected")])
    return string(chosen.get("provider")) or string(body.get("provider"))


def _stages(body: dict[str, Any]) -> list[dict[str, Any]]:
    return mappings(at(body, "openrouter_metadata", "pipeline"))


def _name(stage: dict[str, Any]) -> str:
    return (string(stage.get("name")) or string(stage.get("type")) or "")[:100]


def blocking_guardrail(body: dict[str, Any]) -> str | None:
    """Return the name of the account's own guardrail that blocked a call."""
    for stage in _stages(body):
        data = mapping(stage.get("data"))
        passed = data.get("flagged") is False or data.get("detected") is False
        acted = str(data.get("action", "" if passed else "block")).startswith("block")
        # `moderation` is what the model's provider demands, and no choice of the account's.
        if stage.get("type") == "guardrail" and _name(stage) != "moderation" and acted:
            return _name(stage)
    return None


def alteration_error(body: dict[str, Any], request: Mapping[str, Any]) -> CallError | None:
    """Return an error if a stage that the audit did not ask for changed the prompt or reply."""
    for stage in _stages(body):
        names = {str(stage.get(field)).replace("_", "-") for field in ("type", "name")}
        plugins = [plugin for plugin, known in ALTERING_PLUGINS.items() if names & set(known)]
        redacted = str(at(stage, "data", "action")).startswith("redact")
        if redacted or not all(_is_asked_for(plugin, request) for plugin in plugins):
            remedy = "turn it off in your OpenRouter account's plugin or guardrail settings"
            message = f"{_name(stage)} changed the prompt or the reply; {remedy}"
            return CallError("model", message, maybe_billed=True)
    return None


def _is_asked_for(plugin: str, request: Mapping[str, Any]) -> bool:
    searches = str(request.get("model")).endswith(":online") or any(
        field in request for field in ("tools", "web_search_options")
    )
    return (plugin == "web" and searches) or any(
        one.get("id") == plugin and one.get("enabled") is not False
        for one in mappings(request.get("plugins"))
    )
