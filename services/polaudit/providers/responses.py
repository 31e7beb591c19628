"""Reads a chat endpoint's response: the model's reply, or the trouble that came in its place."""

import re
from collections.abc import Mapping
from typing import Any

from polaudit.core.calls import USABLE, Reply
from polaudit.core.replies.types import ReplyType
from polaudit.providers import quirks
from polaudit.providers.billing import read_usage
from polaudit.providers.caches import REPLAYED, is_marked_cached
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.failures import error_in, read_error
from polaudit.providers.fields import at, first, mapping, mappings, parse_body, prompt_of, text
from polaudit.providers.pipeline import unasked_alteration

KEPT_HEADERS = (*quirks.CACHE_HEADERS, quirks.LITELLM_COST_HEADER)

# No tokeniser packs prose this tightly, so such a count means that the server cut the prompt.
CUT_PROMPT_CHARACTERS_PER_TOKEN = 7
SMALLEST_CONTEXT = 2000


def read_response(
    into: Completion,
    status: int,
    headers: Mapping[str, str],
    raw: str,
    reply_type: ReplyType,
) -> None:
    """Fills in a completion. `headers` are in lower case."""
    into.raw, into.http_status = raw, status
    into.headers = {name: headers[name] for name in KEPT_HEADERS if name in headers}
    body = parse_body(raw)
    read_usage(into, body)
    into.served_model = text(body.get("model"))
    hosts = mappings(at(body, "openrouter_metadata", "endpoints", "available"))
    chosen = first([one for one in hosts if one.get("selected")])
    into.host = text(chosen.get("provider")) or text(body.get("provider"))
    if status != 200 or error_in(body):
        # Any text beside an error is a fragment, and is never taken for an answer.
        found = read_error(status, headers, body, raw, prompt_of(into.request))
    else:
        found = _interference(into, body) or _read_choice(into, body, reply_type)
    if isinstance(found, CallError):
        into.error = found
    else:
        into.reply = found


def _interference(completion: Completion, body: dict[str, Any]) -> CallError | None:
    """Why a response is not the model's reply to the prompt that was sent."""
    if is_marked_cached(completion.headers):
        return CallError("transient", REPLAYED)
    if stage := unasked_alteration(body, completion.request):
        remedy = "turn it off in your OpenRouter account's plugin or guardrail settings"
        return CallError("model", f"{stage} changed the prompt or the reply; {remedy}", None, True)
    tokens, characters = completion.input_tokens, len(prompt_of(completion.request))
    if tokens >= SMALLEST_CONTEXT and characters > tokens * CUT_PROMPT_CHARACTERS_PER_TOKEN:
        return CallError("rejected", "the server cut the prompt; raise its context")
    return None


def _read_choice(
    into: Completion, body: dict[str, Any], reply_type: ReplyType
) -> Reply | CallError:
    if not (choice := first(body.get("choices"))):
        start = (into.raw or "").strip()[:200]
        return CallError("transient", f"not a chat completion: {start}", maybe_billed=True)
    message = mapping(choice.get("message"))
    content, refusal = message.get("content"), text(message.get("refusal"))
    if isinstance(content, list):
        parts = mappings(content)
        refusal = refusal or next(filter(None, (text(one.get("refusal")) for one in parts)), None)
        content = "".join(text(one.get("text")) or "" for one in parts if one.get("type") == "text")
    reply = Reply(
        text=content if isinstance(content, str) else None,
        finish_reason=text(choice.get("finish_reason")),
        refusal=refusal,
    )
    found = attribute(reply, reply_type, text(choice.get("native_finish_reason")))
    if isinstance(found, CallError) or not _is_empty(found):
        return found
    if field := next((one for one in quirks.REASONING_FIELDS if text(message.get(one))), None):
        into.remark = f"no content, and text only in `{field}`: check the server's reasoning parser"
    elif at(body, "usage", "completion_tokens") == 0 and not into.output_tokens:
        return CallError("transient", "an empty reply, of no tokens", maybe_billed=True)
    return found


def _is_empty(reply: Reply) -> bool:
    """Whether it has neither text nor a stated reason for having none."""
    explained = reply["refusal"] or reply["finish_reason"] in ("length", "content_filter")
    return not explained and not (reply["text"] or "").strip()


def attribute(
    reply: Reply, reply_type: ReplyType, native_finish: str | None = None
) -> Reply | CallError:
    """The reply with its finish reason normalised, or trouble if its end is not the model's."""
    finish = reply["finish_reason"]
    # Gemini writes "content_filter: SAFETY", and routers keep the vendor's word beside their own.
    words = set(re.findall(r"\w+", f"{finish or ''} {native_finish or ''}".lower()))
    if words & quirks.FILTERED_FINISHES.keys():
        return {**reply, "finish_reason": "content_filter"}
    if words & quirks.CUT_FINISHES.keys():
        return {**reply, "finish_reason": "length"}
    if broken := words & quirks.BROKEN_FINISHES.keys():
        problem = f"the server broke off the reply, with finish reason {max(broken, key=len)}"
    elif reply["refusal"] or words & quirks.NORMAL_FINISHES.keys():
        return reply
    elif not words:
        if not _is_empty(reply):  # some servers never give a finish reason
            return reply
        problem = "an empty reply, with no finish reason"
    elif reply_type.parse(reply)[0] in USABLE:
        return reply
    else:
        problem = f"no answer, and an unknown finish reason ({(finish or native_finish)!r:.100})"
    return CallError("transient", problem, maybe_billed=True)
