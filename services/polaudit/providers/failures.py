"""Classifies an endpoint's error responses, which decides whether a call is retried."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from polaudit.core.calls import Reply
from polaudit.providers.completion import CallError, CallErrorKind
from polaudit.providers.echoes import without_echoes
from polaudit.providers.fields import amount, at, mapping, mappings, string
from polaudit.providers.http import HttpResponse
from polaudit.providers.quirks import (
    ERROR_SIGNS,
    NARROW_SIGNS,
    REJECTIONS,
    TIMED_OUT_STATUSES,
    ErrorSign,
    Meaning,
)

LONGEST_MESSAGE = 1000
LONGEST_SEARCHED = 100_000
NOT_SERVED = "the endpoint does not serve it"

_MEANING_OF_STATUS: dict[int, Meaning] = {
    401: "bad_key",
    402: "spent",
    404: "no_model",
    405: "no_model",
    410: "no_model",
    429: "throttled",
}
# The endpoint's own message follows in brackets, which an export leaves out.
_STOPS: dict[Meaning, tuple[CallErrorKind, str]] = {
    "suspended": ("endpoint", "the account is suspended"),
    "spent": ("endpoint", "credit or quota is spent"),
    "bad_key": ("endpoint", "the key was not accepted"),
    "daily_quota": ("model", "its daily quota is spent"),
    "unaffordable": ("model", "the credit left does not cover its max_tokens; add credit"),
    "no_model": ("model", NOT_SERVED),
}


def read_error(
    response: HttpResponse, body: dict[str, Any], error: object, prompt: str, guardrail: str | None
) -> Reply | CallError:
    """Classify an error response.

    Args:
        response: The response, whose status may be 200.
        body: Its parsed body.
        error: The part of the body that describes the error, if any.
        prompt: The text that was sent, which the error may quote.
        guardrail: The account's own guardrail that the response says blocked the call, if any.

    Returns:
        A reply if the provider blocked the prompt or the model ran out of tokens, else an error.
    """
    status, headers, raw = response
    fields = mapping(error or body)
    detail = string(fields.get("message")) or string(error) or raw.strip()
    if upstream := string(at(fields, "metadata", "raw")):
        detail += f" ({upstream})"
    codes, words = _codes(fields), without_echoes(detail[:LONGEST_SEARCHED], prompt)
    stated = sorted(int(code) for code in codes if re.fullmatch("[45][0-9][0-9]", code))
    code = status if status != 200 else next(iter(stated), 502)
    moderated = at(fields, "metadata", "reasons")
    guardrail = guardrail if code in REJECTIONS and not moderated else None
    meaning = "blocked" if moderated else "guardrail" if guardrail else _meaning(code, codes, words)
    if meaning == "blocked" and not body:
        meaning = None  # a page that is not the API's JSON comes from a proxy or a firewall
    if meaning == "blocked":
        return Reply(text=None, finish_reason=None, refusal=detail[:LONGEST_MESSAGE] or "blocked")
    if meaning == "cut":
        return Reply(text=None, finish_reason="length", refusal=None)

    message = f"HTTP {status}: {detail[:LONGEST_MESSAGE]}"
    wait = _retry_after(headers, fields)
    retryable = _availability(fields, body).get("retryable") is True
    if meaning == "guardrail":
        named = f"the guardrail {guardrail}" if guardrail else "a guardrail"
        return CallError("rejected", f"{named} on your account stopped it; turn it off ({message})")
    if meaning == "oversized":
        return CallError("rejected", message, complaint="max_tokens is too large")
    if meaning == "throttled":
        return CallError("throttled", message, wait)
    if meaning == "outage" or (retryable and meaning in (None, "no_model")):
        return CallError("transient", message, wait)
    if meaning:
        kind, reason = _STOPS[meaning]
        return CallError(kind, f"{reason} ({message})")
    if code in (408, 409, 425) or code >= 500:
        return CallError("transient", message, wait, status == 200 or code in TIMED_OUT_STATUSES)
    if code < 400:
        return CallError(
            "endpoint", f"it redirects; give the final address as base_url ({message})"
        )
    parameter = string(fields.get("param"))
    return CallError("rejected", message, complaint=words, parameter=parameter)


def _codes(error: dict[str, Any]) -> set[str]:
    """Collect the error's machine-readable types and codes, in lower case."""
    details = mappings(error.get("details"))
    found = [
        error.get("type"),
        error.get("code"),
        at(error, "metadata", "error_type"),
        at(error, "metadata", "limit_source"),
        at(error, "details", "error_code"),
        at(error, "innererror", "code"),
        *(one.get("reason") for one in details),
        *(quota.get("quotaId") for one in details for quota in mappings(one.get("violations"))),
    ]
    return {str(code).lower()[:200] for code in found if isinstance(code, str | int) and code}


def _meaning(status: int, codes: set[str], words: str) -> Meaning | None:
    def by_code(sign: ErrorSign) -> bool:
        return any(re.fullmatch(sign.codes, code) for code in codes)

    def by_words(sign: ErrorSign) -> bool:
        return bool(sign.words and status in sign.statuses and re.search(sign.words, words))

    signs = [
        *(sign for sign in NARROW_SIGNS if by_code(sign) or by_words(sign)),
        *filter(by_code, ERROR_SIGNS),
        *filter(by_words, ERROR_SIGNS),
    ]
    return signs[0].meaning if signs else _MEANING_OF_STATUS.get(status)


def _availability(error: dict[str, Any], body: Mapping[str, Any]) -> dict[str, Any]:
    return mapping(
        error.get("availability")
        or at(error, "metadata", "availability")
        or body.get("availability")
    )


def _retry_after(headers: Mapping[str, str], error: dict[str, Any]) -> float | None:
    passed_on = mapping(at(error, "metadata", "headers"))
    given = {name.lower(): value for name, value in [*passed_on.items(), *headers.items()]}
    waits = [
        (amount(given.get("retry-after-ms")) or 0) / 1000,  # Azure sends 0 beside a true wait
        amount(given.get("retry-after")),
        amount(_availability(error, {}).get("retry_after")),
        *(amount(str(one.get("retryDelay")).rstrip("s")) for one in mappings(error.get("details"))),
    ]
    if wait := next(filter(None, waits), None):
        return wait
    try:
        until = parsedate_to_datetime(str(given.get("retry-after"))).timestamp()
    except (ValueError, OverflowError):
        until = (amount(given.get("x-ratelimit-reset")) or 0) / 1000
    return until - time.time() if until > time.time() else None
