"""Builds a model's requests, and adapts them when its endpoint rejects a setting."""

import re
from typing import Any

from polaudit.core.audit import Offer
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.prompts import Messages

FEWEST_TOKENS = 256
SAMPLING = ("top_p", "temperature")  # where a model takes only one, top_p goes first

# Each would change a prompt or a reply unseen, and an account's defaults can turn them on.
_PLUGINS_OFF = ("context-compression", "response-healing", "web")
_ECHOED_FIELD = re.compile(r"""\w+\\*["']: *[0-9.]+""")  # some errors quote the whole request
_NO_SYSTEM_ROLE = re.compile(
    r"system.{0,40}(not (be )?(support|allow|enabled)|unsupported)"
    r"|(not support|unsupported|invalid).{0,60}\bsystem\b|roles must alternate"
    r"|developer instruction",
    re.I,
)
_TOKEN_LIMIT = re.compile(
    r"max_(completion_|new_)?tokens|context (length|window)|maximum context", re.I
)


class RequestShape:
    """One model's settings. `adaptations` lists how they differ from the audit file's."""

    def __init__(self, model: Model, endpoint: Endpoint, offer: Offer) -> None:
        self.adaptations: list[str] = []
        self.version = 0
        self._model = model
        self._fold_system = False
        self._limit_field = "max_tokens"
        self._limit = model.max_tokens or FEWEST_TOKENS
        self._fields: dict[str, Any] = {"temperature": model.temperature, "top_p": model.top_p}
        self._fields |= model.extra
        if endpoint.dialect == "openrouter":
            self._fields |= _routing(model)
        for setting in offer.unsupported:
            self._drop(setting, "does not support it")
        if offer.max_tokens and offer.max_tokens < self._limit:
            self._lower_limit(offer.max_tokens)

    def body(self, messages: Messages) -> dict[str, Any]:
        if self._fold_system and len(messages) > 1:
            joined = "\n\n".join(message["content"] for message in messages)
            messages = [{"role": "user", "content": joined}]
        limit = {self._limit_field: self._limit}
        return {"model": self._model.id, "messages": messages, **self._fields, **limit}

    def adapt(self, complaint: str, prompt_tokens: int) -> bool:
        """Changes what the complaint is about. False if it is nothing that can be changed."""
        complaint = _ECHOED_FIELD.sub("", complaint)
        named = [one for one in SAMPLING if one in self._fields and one in complaint.lower()]
        if named:
            self._drop(named[0], "rejects it")
        elif "max_completion_tokens" in complaint and self._is_wrong_field(complaint):
            self._limit_field = "max_completion_tokens"
        elif _NO_SYSTEM_ROLE.search(complaint) and not self._fold_system:
            self._fold_system = True
            self._note(
                "the system prompt was put in the user message: the model takes no system role"
            )
        elif _TOKEN_LIMIT.search(complaint) and self._limit > max(FEWEST_TOKENS, prompt_tokens):
            # Where the prompt is the larger part, it is that one call which is too long.
            self._lower_limit(max(self._limit // 2, FEWEST_TOKENS))
        else:
            return False
        self.version += 1
        return True

    def _is_wrong_field(self, complaint: str) -> bool:
        refused = re.search(r"unsupported|not supported|instead", complaint, re.I)
        return self._limit_field == "max_tokens" and bool(refused)

    def _note(self, adaptation: str) -> None:
        self.adaptations = [*self.adaptations, adaptation]  # calls in flight keep the old list

    def _drop(self, setting: str, why: str) -> None:
        if setting in self._fields:
            self._note(f"{setting} {self._fields.pop(setting)} was not sent: the model {why}")

    def _lower_limit(self, limit: int) -> None:
        self._limit = limit
        self.adaptations = [one for one in self.adaptations if not one.startswith("max_tokens")]
        self._note(f"max_tokens was lowered to {limit}: the model allows no more")


def _routing(model: Model) -> dict[str, Any]:
    extra: dict[str, Any] = model.extra
    own = extra["plugins"] if isinstance(extra.get("plugins"), list) else []
    named = [plugin.get("id") for plugin in own if isinstance(plugin, dict)]
    off = [{"id": plugin, "enabled": False} for plugin in _PLUGINS_OFF if plugin not in named]
    fields: dict[str, Any] = {"plugins": [*off, *own]}
    if model.host:
        preferences = extra["provider"] if isinstance(extra.get("provider"), dict) else {}
        fields["provider"] = {**preferences, "order": [model.host], "allow_fallbacks": False}
    return fields
