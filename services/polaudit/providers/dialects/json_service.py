"""Any JSON service: the endpoint's `body` says what to send, and its `reply` where the text is."""

import json
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import JsonValue

from polaudit.core.audit import ModelCapabilities
from polaudit.core.calls import Reply
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.prompts import PLACEHOLDER, Messages
from polaudit.core.replies.types import ReplyType
from polaudit.core.request_fields import is_messages, texts_in
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.dialects.base import Dialect
from polaudit.providers.failures import read_error
from polaudit.providers.fields import mapping, parse_body
from polaudit.providers.http import HttpResponse
from polaudit.providers.requests import RequestBuilder
from polaudit.providers.responses import check_finish, interference_error, start_reading

SHOWN_FIELDS = 12
SHOWN_DEPTH = 5
LONGEST_SHAPE = 600


class _TemplateBuilder(RequestBuilder):
    """Fills in the endpoint's body. It sends no sampling settings, and so has none to adapt."""

    def __init__(self, model: Model, template: dict[str, JsonValue]) -> None:
        self.adaptations = []
        self._model = model
        self._template = template

    def body(self, messages: Messages, *, bypass_cache: bool = False) -> dict[str, Any]:
        words = {"prompt": "\n\n".join(one["content"] for one in messages), "model": self._model.id}

        def fill(value: JsonValue) -> Any:
            if isinstance(value, dict):
                return {name: fill(part) for name, part in value.items()}
            if isinstance(value, list):
                return [fill(part) for part in value]
            if not isinstance(value, str):
                return value
            # In one pass, so that braces in a prompt stay as they are.
            return messages if is_messages(value) else PLACEHOLDER.sub(lambda m: words[m[1]], value)

        return {**fill(self._template), **self._model.extra}

    def adapted(self, error: CallError, messages: Messages) -> None:
        return None


class JsonService(Dialect):
    """The `http` dialect, for one endpoint."""

    chat_path = ""
    models_path = None

    def __init__(self, endpoint: Endpoint) -> None:
        self._template = endpoint.body or {}
        self._path = endpoint.reply or "@"

    def request_builder(self, model: Model, capabilities: ModelCapabilities) -> RequestBuilder:
        return _TemplateBuilder(model, self._template)

    def read_response(
        self, request: dict[str, Any], response: HttpResponse, reply_type: ReplyType
    ) -> Completion:
        body = parse_body(response.text)
        done = start_reading(request, "\n".join(texts_in(request)), response, body)
        if not 200 <= response.status < 300:
            found = read_error(response, body, body.get("error"), done.prompt, None)
        else:
            found = interference_error(done, None) or self._find(response.text, reply_type)
        if isinstance(found, CallError):
            done.error = found
        else:
            done.reply = found
            done.written_bytes = len((found["text"] or "").encode(errors="replace"))
        return done

    def is_success(self, text: str) -> bool:
        """Say yes to any body, since only its status tells, and that is always stored."""
        return True

    def _find(self, text: str, reply_type: ReplyType) -> Reply | CallError:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            problem = f"the response is not JSON: {text.strip()[:200]!r}"
            return CallError("rejected", problem, maybe_billed=True, unreadable=True)
        try:
            value = jmespath.search(self._path, data)
        except JMESPathError:  # such as a function given a value of the wrong type
            value = None
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            return check_finish(
                Reply(text=str(value), finish_reason=None, refusal=None), reply_type
            )
        problem = (
            f"the endpoint's `reply`, {self._path}, finds no text in a response of this shape: "
            f"{_shape(data)[:LONGEST_SHAPE]}"
        )
        if error := mapping(data).get("error"):
            problem += f" (its error: {json.dumps(error)[:200]})"
        return CallError("rejected", problem, maybe_billed=True, unreadable=True)


def _shape(value: JsonValue, depth: int = SHOWN_DEPTH) -> str:
    """Describe JSON by its field names and types, as in `{data: {parts: [text, ...]}}`."""
    if isinstance(value, dict | list) and not depth:
        return "..."
    if isinstance(value, dict):
        shown = list(value.items())[:SHOWN_FIELDS]
        fields = [f"{name}: {_shape(part, depth - 1)}" for name, part in shown]
        return "{" + ", ".join(fields + ["..."] * (len(value) > SHOWN_FIELDS)) + "}"
    if isinstance(value, list):
        return f"[{_shape(value[0], depth - 1)}, ...]" if value else "[]"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return "text" if isinstance(value, str) else "number"
