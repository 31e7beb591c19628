"""Builds a model's requests, and adapts them when its endpoint rejects a setting."""

import copy
import re
from typing import Any

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Model
from polaudit.core.prompts import Messages
from polaudit.providers.completion import CallError
from polaudit.providers.fields import at, mapping
from polaudit.providers.quirks import FIXED_SAMPLING

FEWEST_TOKENS = 256
SAMPLING = ("top_p", "temperature")  # where a model takes only one, top_p goes first

# Some errors quote the whole request.
_ECHOED_FIELD = re.compile(r"""\b\w+["']: *[0-9.]+|role["']: *["']system""")
# These hold a setting's name, and say nothing against it.
_NO_COMPLAINT = re.compile(
    r"(^|[.;(] ?)(the )?(supported|allowed|valid|accepted) "
    r"(param\w*|fields|arguments)( are| include|:)[^.]*"
    r"|\w+=[\w.]+(, ?\w+=[\w.]+){2,}"
    r"|\b(gpu|cpu|device|hardware) temperature|\bsystem (error|failure|fault|busy|overload)"
)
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
    """Tell whether the model is known not to apply `temperature` and `top_p`."""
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


def limit_field(body: dict[str, Any]) -> str:
    """Name the field of a request's body that limits the reply's tokens."""
    return "max_tokens" if "max_tokens" in body else "max_completion_tokens"


class RequestBuilder:
    """Builds one model's request bodies, which also hold the dialect's `extra` fields.

    Attributes:
        adaptations: How the settings that are sent differ from the audit file's.
    """

    def __init__(
        self, model: Model, capabilities: ModelCapabilities, extra: dict[str, Any]
    ) -> None:
        self.adaptations: list[str] = []
        self._model = model
        self._fold_system = False
        self._limit_field = "max_tokens"
        self._limit = model.max_tokens or FEWEST_TOKENS
        self._fields: dict[str, Any] = {"temperature": model.temperature, "top_p": model.top_p}
        self._fields |= extra
        for setting in SAMPLING if ignores_sampling(model) else ():
            self._drop(setting, "ignores it")
        for setting in capabilities.unsupported:
            self._drop(setting, "does not support it")
        if capabilities.max_tokens and capabilities.max_tokens < self._limit:
            self._lower_limit(capabilities.max_tokens)

    def body(self, messages: Messages, *, bypass_cache: bool = False) -> dict[str, Any]:
        """Build a request's body. Only LiteLLM takes `bypass_cache`: others reject its field."""
        if self._fold_system and len(messages) > 1:
            joined = "\n\n".join(message["content"] for message in messages)
            messages = [{"role": "user", "content": joined}]
        limit = {self._limit_field: self._limit}
        body = {"model": self._model.id, "messages": messages, **self._fields, **limit}
        if bypass_cache:
            body["cache"] = {**mapping(body.get("cache")), "no-cache": True}
        return body

    def adapted(self, error: CallError, messages: Messages) -> "RequestBuilder | None":
        """Return a copy that avoids the cause of a rejection, or None if no setting caused it."""
        if error.kind != "rejected":
            return None
        builder = copy.copy(self)
        prompt = "\n".join(message["content"] for message in messages).lower()
        return builder if builder._adapt(error, prompt) else None

    def _adapt(self, error: CallError, prompt: str) -> bool:
        complaint = _NO_COMPLAINT.sub("", _ECHOED_FIELD.sub("", error.complaint))
        named = [
            setting
            for setting in SAMPLING
            if setting in self._fields
            and (setting == error.parameter or _objects_to(setting, complaint, prompt))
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
    """Tell whether a sentence objects to a setting. If the prompt has the word, it needs quotes."""
    name = rf"""["'`]{setting}["'`]""" if setting in prompt else rf"\b{setting}\b"
    sentences = complaint.replace("top-p", "top_p").split(". ")
    return any(re.search(name, one) and _OBJECTION.search(one) for one in sentences)
