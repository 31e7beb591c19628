"""Turns a try into the call that is stored, whether it was made directly or in a batch."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from polaudit.core.calls import USABLE, Call
from polaudit.core.replies.types import PARSER_VERSION, ReplyType
from polaudit.core.task import SheetKey
from polaudit.providers.completion import Completion
from polaudit.providers.redaction import without_system
from polaudit.runtime.database import storable

TRIES = 5  # of one attempt, before it has failed; throttling does not count
BILLED_TRIES = 2  # of those, the most that may be paid for


class CallIdentity(NamedTuple):
    """Which call a try is for."""

    key: SheetKey
    item: str
    attempt: int
    hash: str


@dataclass
class Tries:
    """Counts the tries of one attempt."""

    failed: int = 0
    billed: int = 0

    def add(self, completion: Completion) -> tuple[bool, bool]:
        """Count a try. Return whether it is the attempt's last, and whether it may be billed."""
        error = completion.error
        billed = bool(completion.cost_usd or (error and error.maybe_billed))
        self.failed += error is not None and error.kind != "throttled"
        self.billed += billed
        exhausted = self.failed >= TRIES or self.billed >= BILLED_TRIES
        return error is None or error.kind == "rejected" or exhausted, billed


def unstated_usd(completion: Completion, most_usd: float, uncounted_usd: float) -> float:
    """Return what a try may have been billed beyond its known cost.

    Args:
        completion: The try.
        most_usd: The most that it could cost.
        uncounted_usd: What to assume of a reply whose tokens, and so reasoning, went uncounted.
    """
    error, known = completion.error, completion.cost_usd
    if error and error.maybe_billed and known is None:
        return most_usd
    if not completion.estimated_usd or completion.output_tokens:
        return completion.estimated_usd
    return max(completion.estimated_usd, uncounted_usd - (known or 0))


def non_answer(call: Call, completion: Completion, system: str | None) -> str | None:
    """Describe a reply that is no answer, for the audit's progress. Return None for any other."""
    if (reply := call["reply"]) is None or call["status"] in USABLE:
        return None
    said = reply["refusal"] or reply["text"] or completion.remark or "(empty)"
    return storable(f"{call['status']}: {without_system(said, system)}")


def make_call(
    identity: CallIdentity,
    reply_type: ReplyType,
    completion: Completion,
    seconds: float,
    abandoned_usd: float,
) -> Call:
    """Parse a try's reply, and return the record of it."""
    reply, error = completion.reply, completion.error
    status, answer = reply_type.parse(reply) if reply else ("failed", None)
    call = Call(
        id=secrets.token_hex(16),
        model=identity.key.model,
        task=identity.key.task,
        condition=identity.key.condition,
        run=identity.key.run,
        item=identity.item,
        attempt=identity.attempt,
        hash=identity.hash,
        status=status,
        answer=answer,
        reply=reply,
        error=error.message if error else None,
        served_model=completion.served_model,
        host=completion.host,
        adaptations=completion.adaptations,
        input_tokens=completion.input_tokens,
        output_tokens=completion.output_tokens,
        reasoning_tokens=completion.reasoning_tokens,
        cost_usd=completion.cost_usd,
        abandoned_usd=abandoned_usd,
        valid_probability=completion.valid_probability,
        at=datetime.now(UTC).isoformat(timespec="milliseconds"),
        seconds=round(seconds, 3),
        request=completion.request,
        raw=completion.raw,
        http_status=completion.http_status,
        headers=completion.headers,
        parser=PARSER_VERSION,
    )
    if completion.sample:
        call["sample"], call["samples"] = completion.sample
    return call
