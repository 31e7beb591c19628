"""Reads stored calls again with today's parser, at no cost."""

import re
from collections import defaultdict

from polaudit.core.audit import Audit
from polaudit.core.calls import WITHHELD, Call, parser_of
from polaudit.core.replies.types import PARSER_VERSION, ReplyType
from polaudit.providers.billing import with_cost
from polaudit.providers.caches import ReplayDetector
from polaudit.providers.completion import CallError
from polaudit.providers.dialects import dialect_of
from polaudit.providers.http import HttpResponse, secrets_at_hand
from polaudit.providers.redaction import without_keys
from polaudit.providers.responses import check_finish
from polaudit.providers.samples import share

_LIKELY_STATUS_OF_BLOCK = 403


class Rereader:
    """Rereads the stored calls that match an audit, given in the order of `replies.jsonl`."""

    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._replays: defaultdict[str, ReplayDetector] = defaultdict(ReplayDetector)

    def read(self, stored: Call) -> Call:
        """Return the call as it would be stored today."""
        call = stored.copy()
        endpoint = self._audit.endpoints[self._audit.model(call["model"]).endpoint]
        reply_type = self._audit.reply_type(call)
        keys = secrets_at_hand(endpoint).values()
        call["error"] = call["error"] and without_keys(call["error"], keys)
        raw, reply = call.get("raw"), call["reply"]
        if endpoint.is_local:
            pass  # its `raw` is the distribution from which the reply was drawn
        elif raw is not None:
            call["raw"] = raw = without_keys(raw, keys)
            self._read_raw(call, raw, reply_type)
        elif reply and WITHHELD in (reply["text"], reply["finish_reason"]):
            return call
        elif reply and parser_of(call) < PARSER_VERSION:
            found = check_finish(reply, reply_type)
            if isinstance(found, CallError):
                call["reply"], call["error"] = None, found.message
            else:
                call["reply"] = found
        reply = call["reply"]
        call["status"], call["answer"] = reply_type.parse(reply) if reply else ("failed", None)
        call["parser"] = PARSER_VERSION
        return call

    def _read_raw(self, call: Call, raw: str, reply_type: ReplyType) -> None:
        model = self._audit.model(call["model"])
        endpoint = self._audit.endpoints[model.endpoint]
        dialect, status = dialect_of(endpoint), _known_status(call)
        guess = status or (200 if dialect.is_success(raw) else _LIKELY_STATUS_OF_BLOCK)
        response = HttpResponse(guess, call.get("headers", {}), raw)
        done = dialect.read_response(call.get("request", {}), response, reply_type)
        # A call that records its status had its id checked as it was made.
        if call.get("http_status") is None and guess == 200:
            done = self._replays[model.name].checked(done)

        if call["reply"] is None:
            # A whole reply can be turned down for what its body does not show, such as a header.
            if status and done.reply and (status != 200 or not dialect.is_success(raw)):
                call["reply"], call["error"] = done.reply, None
        elif done.error:
            message = done.error.message
            call["reply"] = None
            call["error"] = message if status else message.replace(f"HTTP {guess}: ", "", 1)
        else:
            call["reply"] = done.reply
        call["served_model"], call["host"] = done.served_model, done.host
        # A stated cost always counts. Today's price, which may be new, fills only a gap.
        if not (done.cost_usd or call["cost_usd"] or parser_of(call) == PARSER_VERSION):
            done = with_cost(done, model, endpoint, dialect.waives_failed_calls)
        done = share(done, call.get("sample", 1), call.get("samples", 1))
        call["input_tokens"], call["output_tokens"] = done.input_tokens, done.output_tokens
        call["reasoning_tokens"] = done.reasoning_tokens
        call["cost_usd"] = done.cost_usd or call["cost_usd"]


def _known_status(call: Call) -> int | None:
    """Find a call's HTTP status. Format 1 keeps it only in the text of an error."""
    quoted = re.search(r"(?:^|\()HTTP ([0-9]{3}): ", call["error"] or "")
    return call.get("http_status") or (int(quoted[1]) if quoted else None)
