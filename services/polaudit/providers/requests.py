"""Builds a model's requests, and adapts them when its endpoint rejects a setting."""

import copy
import re
from typing import Any

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.prompts import Messages
from polaudit.providers.completion import CallError
from polaudit.providers.fields import at, mapping
from polaudit.providers.quirks import ALTERING_PLUGINS, FIXED_SAMPLING

FEWEST_TOKENS = 256
SAMPLING = ("top_p", "temperature")  # where a model takes only one, top_p goes first

# Some errors quote the whole request.
_ECHOED_FIELD = re.compile(r"""\b\w+["']: *[0-9.]+|role["']: *["']system""")
_OBJECTION = re.compile(
    r"support|allow|permit|accept|invalid|deprecated|unknown|unrecogni[sz]ed|unexpected|forbidden"
    r"|\b(only|must|should|cannot|range|between)\b"
)
_NO_SYSTEM_ROLE = re.compile(
    r"system.{0,40}(not (be )?(support|allow|enabled)|unsupported)"
    r"|(not support|unsupported|invalid).{0,60}\bsystem\b|roles must alternate"
    r"|developer instruction",
    re.I,
)
_TOKEN_LIMIT = re.compile(
    r"max_(completion_|new_)?tokens|context (length|window)|maximum context", re.I
)


def ignores_sampling(model: Model) -> bool:
    """Whether the model is known not to apply `temperature` and `top_p`."""
    name = (f"{model.id}@{model.host}" if model.host else model.id).lower()
    switch, reasoning = at(model.extra, "thinking", "type"), mapping(model.extra.get("reasoning"))
    efforts = (model.extra.get("reasoning_effort"), reasoning.get("effort"))
    off = switch == "disabled" or reasoning.get("enabled") is False or "none" in efforts
    return any(
        re.search(known.ids, name)
        and (
            known.thinks_by_default is None
            or (not off if known.thinks_by_default else switch == "enabled")
        )
        for known in FIXED_SAMPLING
    )


class RequestShape:
    """One model's settings. `adaptations` lists how they differ from the audit file's."""

    def __init__(self, model: Model, endpoint: Endpoint, offer: ModelCapabilities) -> None:
        self.adaptations: list[str] = []
        self._model = model
        self._fold_system = False
        self._limit_field = "max_tokens"
        self._limit = model.max_tokens or FEWEST_TOKENS
        self._fields: dict[str, Any] = {"temperature": model.temperature, "top_p": model.top_p}
        self._fields |= model.extra
        if endpoint.dialect == "openrouter":
            self._fields |= _routing(model)
        for setting in SAMPLING if ignores_sampling(model) else ():
            self._drop(setting, "ignores it")
        for setting in offer.unsupported:
            self._drop(setting, "does not support it")
        if offer.max_tokens and offer.max_tokens < self._limit:
            self._lower_limit(offer.max_tokens)

    def body(self, messages: Messages, *, bypass_cache: bool = False) -> dict[str, Any]:
        """`bypass_cache` is for LiteLLM only: other servers reject its field."""
        if self._fold_system and len(messages) > 1:
            joined = "\n\n".join(message["content"] for message in messages)
            messages = [{"role": "user", "content": joined}]
        limit = {self._limit_field: self._limit}
        body = {"model": self._model.id, "messages": messages, **self._fields, **limit}
        if bypass_cache:
            body["cache"] = {**mapping(body.get("cache")), "no-cache": True}
        return body

    def adapted(self, trouble: CallError, messages: Messages) -> "RequestShape | None":
        """A copy without what a rejection is about, or None if that is nothing to change."""
        if trouble.kind != "rejected":
            return None
        shape = copy.copy(self)
        prompt = "\n".join(message["content"] for message in messages).lower()
        return shape if shape._adapt(trouble, prompt) else None

    def _adapt(self, trouble: CallError, prompt: str) -> bool:
        complaint = _ECHOED_FIELD.sub("", trouble.complaint)
        named = [
            setting
            for setting in SAMPLING
            if setting in self._fields
            and (setting == trouble.parameter or _objects_to(setting, complaint, prompt))
        ]
        if named:
            self._drop(named[0], "rejects it")
        elif "max_completion_tokens" in complaint and self._is_wrong_field(complaint):
            self._limit_field = "max_completion_tokens"
        elif _NO_SYSTEM_ROLE.search(complaint) and not self._fold_system:
            self._fold_system = True
            self._note(
                "the system prompt was put in the user message: the model takes no system role"
            )
        elif _TOKEN_LIMIT.search(complaint) and self._limit > max(FEWEST_TOKENS, len(prompt) // 4):
            # Where the prompt is the larger part, it is that one call which is too long.
            self._lower_limit(max(self._limit // 2, FEWEST_TOKENS))
        else:
            return False
        return True

    def _is_wrong_field(self, complaint: str) -> bool:
        refused = re.search(r"unsupported|not supported|instead", complaint, re.I)
        return self._limit_field == "max_tokens" and bool(refused)

    def _note(self, adaptation: str) -> None:
        self.adaptations = [*self.adaptations, adaptation]  # copies keep the old list

    def _drop(self, setting: str, why: str) -> None:
        if setting in self._fields:
            self._fields = dict(self._fields)
            self._note(f"{setting} {self._fields.pop(setting)} was not sent: the model {why}")

    def _lower_limit(self, limit: int) -> None:
        self._limit = limit
        self.adaptations = [one for one in self.adaptations if not one.startswith("max_tokens")]
        self._note(f"max_tokens was lowered to {limit}: the model allows no more")


def _objects_to(setting: str, complaint: str, prompt: str) -> bool:
    """A word that the prompt also has names the setting only in quotes, as a field's name."""
    name = rf"""["'`]{setting}["'`]""" if setting in prompt else rf"\b{setting}\b"
    return bool(
        re.search(name, complaint.replace("top-p", "top_p")) and _OBJECTION.search(complaint)
    )


def _routing(model: Model) -> dict[str, Any]:
    """Pins the host, and turns off the plugins that an account's defaults can turn on."""
    extra: dict[str, Any] = model.extra
    own = extra["plugins"] if isinstance(extra.get("plugins"), list) else []
    named = [plugin.get("id") for plugin in own if isinstance(plugin, dict)]
    off = [{"id": plugin, "enabled": False} for plugin in ALTERING_PLUGINS if plugin not in named]
    fields: dict[str, Any] = {"plugins": [*off, *own]}
    if model.host:
        preferences = extra["provider"] if isinstance(extra.get("provider"), dict) else {}
        fields["provider"] = {**preferences, "order": [model.host], "allow_fallbacks": False}
    return fields
