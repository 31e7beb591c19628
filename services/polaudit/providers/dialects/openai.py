"""OpenAI's chat completions API, as the many compatible servers and gateways speak it."""

import json
from typing import Any

from polaudit.core.audit import ModelCapabilities
from polaudit.core.calls import Reply
from polaudit.core.endpoints import Model
from polaudit.core.replies.types import ReplyType
from polaudit.providers.billing import token_count
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.dialects.base import Dialect, ListedModel, read_entries
from polaudit.providers.dialects.router_metadata import (
    alteration_error,
    blocking_guardrail,
    serving_host,
)
from polaudit.providers.failures import read_error
from polaudit.providers.fields import at, first, mapping, mappings, parse_body, string
from polaudit.providers.http import HttpResponse
from polaudit.providers.quirks import (
    INPUT_COUNTS,
    OUTPUT_COUNTS,
    REASONING_FIELDS,
    TOTAL_COUNTS,
)
from polaudit.providers.requests import RequestBuilder
from polaudit.providers.responses import (
    check_finish,
    interference_error,
    is_empty,
    is_gateway_fault,
    start_reading,
)


class OpenAI(Dialect):
    """The default dialect. It reads a router's metadata too, as a gateway may pass that on."""

    chat_path = "/chat/completions"
    models_path = "/models"

    def request_builder(self, model: Model, capabilities: ModelCapabilities) -> RequestBuilder:
        return RequestBuilder(model, capabilities, model.extra)

    def read_response(
        self, request: dict[str, Any], response: HttpResponse, reply_type: ReplyType
    ) -> Completion:
        body = parse_body(response.text)
        done = _read_metadata(request, response, body)
        if (error := _error_in(body)) or response.status != 200:
            # Any text beside an error is a fragment, and is never taken for an answer.
            found = read_error(response, body, error, done.prompt, blocking_guardrail(body))
        elif interference := interference_error(done, alteration_error(body, request)):
            found = interference
        else:
            found, done.remark = _read_choice(done, body, reply_type)
        if isinstance(found, CallError):
            done.error = found
        else:
            done.reply, done.fingerprint = found, _fingerprint(body)
        return done

    def other_choices(self, text: str) -> list[str] | None:
        body = parse_body(text)
        if body.get("error") or not (choices := mappings(body.get("choices"))):
            return None
        return [json.dumps(body | {"choices": [choice]}) for choice in choices[1:]]

    def is_success(self, text: str) -> bool:
        body = parse_body(text)
        return bool(body.get("choices")) and not _error_in(body)

    def read_models(self, text: str) -> list[ListedModel]:
        return read_entries(mappings(parse_body(text).get("data")))


def _error_in(body: dict[str, Any]) -> object:
    return body.get("error") or first(body.get("choices")).get("error")


def _read_metadata(
    request: dict[str, Any], response: HttpResponse, body: dict[str, Any]
) -> Completion:
    """Read all of a completion but its reply or error."""
    usage = mapping(body.get("usage") or body.get("usageMetadata"))
    input_tokens = token_count(usage, INPUT_COUNTS)
    details = usage.get("completion_tokens_details") or usage.get("output_tokens_details")
    reasoning_tokens = token_count(details, ["reasoning_tokens"])
    prompt = "\n".join(
        string(one.get("content")) or "" for one in mappings(request.get("messages"))
    )
    done = start_reading(request, prompt, response, body)
    done.served_model, done.host = string(body.get("model")), serving_host(body)
    done.input_tokens, done.reasoning_tokens = input_tokens, reasoning_tokens
    # Some vendors bill reasoning on top of `completion_tokens`, and count it only in the total.
    done.output_tokens = max(
        token_count(usage, OUTPUT_COUNTS),
        token_count(usage, TOTAL_COUNTS) - input_tokens,
        reasoning_tokens,
    )
    return done


def _read_choice(
    done: Completion, body: dict[str, Any], reply_type: ReplyType
) -> tuple[Reply | CallError, str | None]:
    """Read the first choice. The second value says why a reply has no text, if that is known."""
    if not (choice := first(body.get("choices"))):
        start = (done.raw or "").strip()[:200]
        return CallError("transient", f"not a chat completion: {start}", maybe_billed=True), None
    message = mapping(choice.get("message"))
    if not done.output_tokens:
        written = [value for name, value in message.items() if value and name != "role"]
        done.written_bytes = len(str(written).encode(errors="replace"))
    content, refusal = message.get("content"), string(message.get("refusal"))
    if isinstance(content, list):
        parts = mappings(content)
        refusal = refusal or next(filter(None, (string(one.get("refusal")) for one in parts)), None)
        said = [one for one in parts if one.get("type") == "text" and not one.get("thought")]
        content = "".join(string(one.get("text")) or "" for one in said)
    reply = Reply(
        text=content if isinstance(content, str) else None,
        finish_reason=string(choice.get("finish_reason")),
        refusal=refusal,
    )
    found = check_finish(reply, reply_type, string(choice.get("native_finish_reason")))
    if isinstance(found, CallError):
        return found, None
    no_tokens = not done.output_tokens and 0 in (at(body, "usage", one) for one in OUTPUT_COUNTS)
    if no_tokens and is_gateway_fault(found, reply_type):
        return CallError("transient", f"an error in place of a reply: {found['text']:.200}"), None
    if not is_empty(found):
        return found, None
    if field := next((one for one in REASONING_FIELDS if string(message.get(one))), None):
        return found, f"no content, and text only in `{field}`: check the server's reasoning parser"
    if no_tokens:
        return CallError("transient", "an empty reply, of no tokens", maybe_billed=True), None
    return found, None


def _fingerprint(body: dict[str, Any]) -> tuple[int, int] | None:
    """Hash a response's id and its content, or return None if the id says nothing."""
    reply_id, created = string(body.get("id")), str(body.get("created"))
    # An id that is only the time is shared by all the replies of one second.
    if not reply_id or (len(created) > 8 and reply_id.endswith(created)):
        return None
    return hash(reply_id), hash(repr([created, body.get("choices")]))
