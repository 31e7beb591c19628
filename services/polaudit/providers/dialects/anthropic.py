"""Anthropic's Messages API."""

import json
from typing import Any

from polaudit.core.audit import ModelCapabilities
from polaudit.core.calls import Reply
from polaudit.core.endpoints import Model
from polaudit.core.prompts import Messages
from polaudit.core.replies.types import ReplyType
from polaudit.providers.billing import token_count
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.dialects.base import Dialect, ListedModel, read_entries
from polaudit.providers.failures import read_error
from polaudit.providers.fields import at, mapping, mappings, parse_body, string
from polaudit.providers.http import HttpResponse
from polaudit.providers.requests import RequestBuilder
from polaudit.providers.responses import check_finish, interference_error, start_reading

API_VERSION = "2023-06-01"  # the later one takes no `temperature` or `top_p`
# `input_tokens` leaves out the tokens that the prompt cache wrote or read.
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class _MessagesBuilder(RequestBuilder):
    def body(self, messages: Messages, *, bypass_cache: bool = False) -> dict[str, Any]:
        """Build a request's body, in which the system prompt is a field and not a message."""
        body = super().body(messages, bypass_cache=bypass_cache)
        system = [one["content"] for one in body["messages"] if one["role"] == "system"]
        body["messages"] = [one for one in body["messages"] if one["role"] != "system"]
        return body | ({"system": "\n\n".join(system)} if system else {})


class Anthropic(Dialect):
    """Takes only text blocks as the reply, and never the model's thinking."""

    chat_path = "/messages"
    models_path = "/models"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": API_VERSION} | ({"x-api-key": key} if key else {})

    def request_builder(self, model: Model, capabilities: ModelCapabilities) -> RequestBuilder:
        return _MessagesBuilder(model, capabilities, model.extra)

    def read_response(
        self, request: dict[str, Any], response: HttpResponse, reply_type: ReplyType
    ) -> Completion:
        body = parse_body(response.text)
        turns = [{"content": request.get("system")}, *mappings(request.get("messages"))]
        prompt = "\n".join(filter(None, (string(one.get("content")) for one in turns)))
        done = start_reading(request, prompt, response, body)
        _read_usage(done, body)
        if body.get("error") or response.status != 200:
            found = read_error(response, body, body.get("error"), done.prompt, None)
        else:
            found = interference_error(done, None) or _read_message(body, response, reply_type)
        if isinstance(found, CallError):
            done.error = found
            return done
        done.reply = found
        if reply_id := string(body.get("id")):
            done.fingerprint = hash(reply_id), hash(json.dumps(body["content"]))
        return done

    def is_success(self, text: str) -> bool:
        body = parse_body(text)
        return isinstance(body.get("content"), list) and not body.get("error")

    def read_models(self, text: str) -> list[ListedModel]:
        return read_entries(
            {
                **entry,
                "expiration_date": (string(entry.get("retires_at")) or "")[:10] or None,
                "top_provider": {"max_completion_tokens": entry.get("max_tokens")},
            }
            for entry in mappings(parse_body(text).get("data"))
        )

    def next_page(self, text: str) -> dict[str, str] | None:
        body = parse_body(text)
        last = string(body.get("last_id"))
        return {"after_id": last} if last and body.get("has_more") else None


def _read_usage(done: Completion, body: dict[str, Any]) -> None:
    usage = mapping(body.get("usage"))
    # Where a reply took several steps, the totals leave out some that are billed.
    steps = mappings(usage.get("iterations")) or [usage]
    done.served_model = string(body.get("model"))
    done.input_tokens = sum(token_count(one, [name]) for one in steps for name in _INPUT_COUNTS)
    done.output_tokens = sum(token_count(one, ["output_tokens"]) for one in steps)
    done.reasoning_tokens = token_count(usage.get("output_tokens_details"), ["thinking_tokens"])
    if not done.output_tokens:
        done.written_bytes = len(str(body.get("content") or "").encode(errors="replace"))


def _read_message(
    body: dict[str, Any], response: HttpResponse, reply_type: ReplyType
) -> Reply | CallError:
    if not isinstance(body.get("content"), list):
        start = response.text.strip()[:200]
        return CallError("transient", f"not an Anthropic message: {start}", maybe_billed=True)
    stop = string(body.get("stop_reason"))
    if stop == "pause_turn":
        return CallError("transient", "the server paused the reply part way", maybe_billed=True)
    said = [one for one in mappings(body["content"]) if one.get("type") == "text"]
    explanation = string(at(body, "stop_details", "explanation"))
    reply = Reply(
        text="".join(string(one.get("text")) or "" for one in said) or None,
        finish_reason="tool_calls" if stop == "tool_use" else stop,
        refusal=(explanation or stop) if stop == "refusal" else None,
    )
    return check_finish(reply, reply_type)
