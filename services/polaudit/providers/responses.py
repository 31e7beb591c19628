"""Checks, in any dialect, that a response is the model's own reply to the prompt that was sent."""

import re
from typing import Any

from polaudit.core.calls import USABLE, Reply
from polaudit.core.replies.types import ReplyType
from polaudit.providers import quirks
from polaudit.providers.billing import stated_cost
from polaudit.providers.caches import REPLAYED, has_cache_flag, is_cache_mark
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.fields import mapping
from polaudit.providers.http import HttpResponse

# No tokeniser packs prose this tightly, so such a count means that the server cut the prompt.
CUT_PROMPT_CHARACTERS_PER_TOKEN = 7
SMALLEST_CONTEXT = 2000


def start_reading(
    request: dict[str, Any], prompt: str, response: HttpResponse, body: dict[str, Any]
) -> Completion:
    """Read what every dialect shares: the exchange, a cache's marks and a gateway's stated cost."""
    marks = {name: value for name, value in response.headers.items() if is_cache_mark(name, value)}
    cached = bool(marks) or has_cache_flag(body)
    cost = response.headers.get(quirks.LITELLM_COST_HEADER)
    usage = mapping(body.get("usage") or body.get("usageMetadata"))
    return Completion(
        request,
        prompt=prompt,
        raw=response.text,
        http_status=response.status,
        headers=marks | ({quirks.LITELLM_COST_HEADER: cost} if cost else {}),
        cached=cached,
        # A cache repeats the usage of the call that filled it.
        cost_usd=0 if cached else stated_cost(usage, response.headers),
    )


def interference_error(completion: Completion, alteration: CallError | None) -> CallError | None:
    """Return an error if a cache replayed the reply, or the prompt was changed or cut.

    Args:
        completion: The response's headers, prompt and usage.
        alteration: The error for a change that the response itself reports, if any.
    """
    if completion.cached:
        return CallError("transient", REPLAYED)
    tokens, characters = completion.input_tokens, len(completion.prompt)
    if tokens >= SMALLEST_CONTEXT and characters > tokens * CUT_PROMPT_CHARACTERS_PER_TOKEN:
        return alteration or CallError("rejected", "the server cut the prompt; raise its context")
    return alteration


def is_empty(reply: Reply) -> bool:
    """Tell whether a reply has neither text nor a stated reason for having none."""
    explained = reply["refusal"] or reply["finish_reason"] in ("length", "content_filter")
    return not explained and not (reply["text"] or "").strip()


def is_gateway_fault(reply: Reply, reply_type: ReplyType) -> bool:
    """Tell whether a reply of zero tokens is an error's text. Some servers count every reply so."""
    text = reply["text"] or ""
    if reply["refusal"] or not re.search(quirks.GATEWAY_FAULT, text, re.I):
        return False
    return reply_type.parse(reply)[0] != "answered"


def check_finish(
    reply: Reply, reply_type: ReplyType, native_finish: str | None = None
) -> Reply | CallError:
    """Normalise a reply's finish reason, or return an error if the server broke the reply off.

    Args:
        reply: The reply, with the finish reason as the server gave it.
        reply_type: Decides whether a reply with an unknown finish reason is usable.
        native_finish: The vendor's own finish reason, where a router passes it on.
    """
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
        if not is_empty(reply):  # some servers never give a finish reason
            return reply
        problem = "an empty reply, with no finish reason"
    elif reply_type.parse(reply)[0] in USABLE:
        return reply
    else:
        problem = f"no answer, and an unknown finish reason ({(finish or native_finish)!r:.100})"
    return CallError("transient", problem, maybe_billed=True)
