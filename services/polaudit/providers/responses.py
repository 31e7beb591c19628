"""Reads a chat endpoint's response: a reply, or the kind of trouble that it reports."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from polaudit.core.calls import Reply
from polaudit.providers.completion import Completion, Trouble

MAX_TOKEN_COUNT = 10**9

_BLOCKED = {
    "refusal",
    "content_policy_violation",
    "content_filter",
    "responsibleaipolicyviolation",
}
# Some vendors mark a block only in words, or a router passes their error on as text.
_BLOCK_WORDS = re.compile(
    r"was flagged|usage polic|content[ _](filter|policy|management policy|exists risk)"
    r"|data_inspection_failed|inappropriate content",
    re.I,
)
_FILTERED_FINISHES = {"content_filter", "refusal", "safety", "prohibited_content", "blocklist"}
_CUT_FINISHES = {"length", "max_tokens", "model_length"}
_STATUS_OF_TYPE = {
    "insufficient_quota": 402,
    "payment_required": 402,
    "billing_hard_limit_reached": 402,
    "invalid_api_key": 401,
    "authentication": 401,
    "authentication_error": 401,
    "model_not_found": 404,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
}
_NO_CREDIT = re.compile(
    r"credit balance|insufficient (credit|balance|funds)|(key|budget|spend\w*) limit", re.I
)
_BAD_KEY = re.compile(
    r"api key (is )?(not valid|invalid|expired)|(invalid|incorrect) api key", re.I
)
_NO_SUCH_MODEL = re.compile(
    r"not a valid model|(unknown|invalid) model|model \S+ (does not exist|not found)", re.I
)


def read_response(into: Completion, status: int, headers: Mapping[str, str], raw: str) -> None:
    """Fills in a completion. `headers` are looked up in lower case."""
    into.raw = raw
    body = _body(raw)
    choice = _first(body.get("choices"))
    _read_accounting(into, body)
    error = body.get("error") or choice.get("error")
    if error or status != 200 or choice.get("finish_reason") == "error":
        # Any text beside an error is a fragment, and is never taken for an answer.
        _read_error(into, status, headers, error or body, raw)
    elif headers.get("x-openrouter-cache-status", "").upper() == "HIT":
        into.trouble = Trouble("passing", "the endpoint replayed a cached reply")
    elif choice:
        into.reply = _reply(choice)
    else:
        into.trouble = Trouble("passing", f"not a chat completion: {raw.strip()[:200]}")


def _body(raw: str) -> dict[str, Any]:
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        return {}
    return _first(body) if isinstance(body, list) else _mapping(body)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _first(values: object) -> dict[str, Any]:
    return _mapping(values[0]) if isinstance(values, list) and values else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _amount(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf else None


def _count(value: object) -> int:
    return int(min(_amount(value) or 0, MAX_TOKEN_COUNT))


def _read_accounting(into: Completion, body: dict[str, Any]) -> None:
    usage = _mapping(body.get("usage"))
    details = _mapping(usage.get("completion_tokens_details"))
    into.input_tokens = _count(usage.get("prompt_tokens"))
    into.reasoning_tokens = _count(details.get("reasoning_tokens"))
    # Some vendors bill reasoning on top of `completion_tokens`, and count it only in the total.
    into.output_tokens = max(
        _count(usage.get("completion_tokens")),
        _count(usage.get("total_tokens")) - into.input_tokens,
        into.reasoning_tokens,
    )
    into.cost_usd = _amount(usage.get("cost"))
    if usage.get("is_byok") is True:  # then `cost` is only the router's fee
        upstream = _amount(_mapping(usage.get("cost_details")).get("upstream_inference_cost"))
        into.cost_usd = (into.cost_usd or 0) + (upstream or 0)
    into.served_model = _text(body.get("model"))
    hosts = _mapping(_mapping(body.get("openrouter_metadata")).get("endpoints")).get("available")
    chosen = (
        [one for one in hosts if _mapping(one).get("selected")] if isinstance(hosts, list) else []
    )
    into.host = _text(_first(chosen).get("provider")) or _text(body.get("provider"))


def _reply(choice: dict[str, Any]) -> Reply:
    message = _mapping(choice.get("message"))
    content, refusal = message.get("content"), _text(message.get("refusal"))
    if isinstance(content, list):
        parts = list(map(_mapping, content))
        refusal = refusal or next(filter(None, (_text(one.get("refusal")) for one in parts)), None)
        content = "".join(
            _text(one.get("text")) or "" for one in parts if one.get("type") == "text"
        )
    finish = _text(choice.get("finish_reason"))
    # Gemini writes "content_filter: SAFETY", and routers keep the vendor's word beside their own.
    words = set(re.findall(r"\w+", f"{finish} {choice.get('native_finish_reason')}".lower()))
    if words & _FILTERED_FINISHES:
        finish = "content_filter"
    elif words & _CUT_FINISHES:
        finish = "length"
    text = content if isinstance(content, str) else None
    return Reply(text=text, finish_reason=finish, refusal=refusal)


def _read_error(
    into: Completion, status: int, headers: Mapping[str, str], error: object, raw: str
) -> None:
    fields = _mapping(error)
    metadata = _mapping(fields.get("metadata"))
    said = _text(fields.get("message")) or _text(error) or raw.strip()
    if upstream := _text(metadata.get("raw")):
        said += f" ({upstream})"
    types = {
        str(value).lower()
        for value in (fields.get("type"), fields.get("code"), metadata.get("error_type"))
    }
    stated = [int(word) for word in types if re.fullmatch("[45][0-9][0-9]", word)]
    by_type = [code for word, code in _STATUS_OF_TYPE.items() if word in types]
    code = next(iter(by_type + ([status] if status != 200 else stated)), 502)
    worded = code in (400, 403, 422, 451) and _BLOCK_WORDS.search(f"{types} {said}")
    if types & _BLOCKED or metadata.get("reasons") or worded:
        into.reply = Reply(text=None, finish_reason=None, refusal=said[:1000] or "blocked")
        return
    wait = _retry_after({**_lower(_mapping(metadata.get("headers"))), **_lower(headers)})
    held = metadata.get("limit_source") == "openrouter_in_flight_budget"
    into.trouble = _trouble(429 if held else code, f"HTTP {status}: {said[:1000]}", wait)


def _trouble(code: int, message: str, wait: float | None) -> Trouble:
    if code == 429:
        return Trouble("throttled", message, wait)
    if code in (408, 409, 425) or code >= 500:
        return Trouble("passing", message, wait)
    if code == 402 or _NO_CREDIT.search(message):
        return Trouble("endpoint", f"credit or quota is spent ({message})")
    if code == 401 or _BAD_KEY.search(message):
        return Trouble("endpoint", f"the key was not accepted ({message})")
    if code < 400:
        return Trouble("endpoint", f"it redirects; give the final address as base_url ({message})")
    if code in (404, 405, 410) or _NO_SUCH_MODEL.search(message):
        return Trouble("model", f"the endpoint does not serve it ({message})")
    return Trouble("rejected", message)


def _lower(headers: Mapping[str, Any]) -> dict[str, Any]:
    return {name.lower(): value for name, value in headers.items()}


def _retry_after(headers: Mapping[str, Any]) -> float | None:
    if (milliseconds := _amount(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    if (seconds := _amount(headers.get("retry-after"))) is not None:
        return seconds
    try:
        until = parsedate_to_datetime(str(headers.get("retry-after"))).timestamp()
    except (ValueError, OverflowError):
        until = (_amount(headers.get("x-ratelimit-reset")) or 0) / 1000
    return until - time.time() if until > time.time() else None
