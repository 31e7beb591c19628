"""Reads stored calls again with today's parser, at no cost."""

import os
import re
from collections import defaultdict

from polaudit.core.audit import Audit
from polaudit.core.calls import Call, parser_of
from polaudit.core.endpoints import LOCAL
from polaudit.core.replies.types import PARSER_VERSION, ReplyType
from polaudit.providers.billing import settle_cost
from polaudit.providers.caches import CACHE_STAYS_ON, ReplyIds
from polaudit.providers.completion import CallError, Completion
from polaudit.providers.failures import error_in
from polaudit.providers.fields import parse_body
from polaudit.providers.redaction import without_key
from polaudit.providers.responses import attribute, read_response

WITHHELD = "[withheld]"  # stands in an export for text that may not be published
_LIKELY_STATUS_OF_BLOCK = 403


class Rereader:
    """Give it the calls that match the audit, in the order of `replies.jsonl`."""

    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._ids: defaultdict[str, ReplyIds] = defaultdict(ReplyIds)

    def read(self, stored: Call) -> Call:
        """The call as it would be stored today."""
        call = stored.copy()
        model = self._audit.model(call["model"])
        reply_type = self._audit.reply_type(call)
        variable = self._audit.endpoints[model.endpoint].api_key_env
        key = os.environ.get(variable, "").strip() if variable else None
        call["error"] = call["error"] and without_key(call["error"], key)
        raw, reply = call.get("raw"), call["reply"]
        if model.endpoint == LOCAL:
            pass  # its `raw` is the distribution from which the reply was drawn
        elif raw is not None:
            call["raw"] = raw = without_key(raw, key)
            self._read_raw(call, raw, reply_type)
        elif reply and WITHHELD in (reply["text"], reply["finish_reason"]):
            return call
        elif reply and parser_of(call) < PARSER_VERSION:
            found = attribute(reply, reply_type)
            if isinstance(found, CallError):
                call["reply"], call["error"] = None, found.message
            else:
                call["reply"] = found
        reply = call["reply"]
        call["status"], call["answer"] = reply_type.parse(reply) if reply else ("failed", None)
        call["parser"] = PARSER_VERSION
        return call

    def _read_raw(self, call: Call, raw: str, reply_type: ReplyType) -> None:
        done, status = Completion(call.get("request", {})), _known_status(call)
        guess = status or _likely_status(raw)
        read_response(done, guess, call.get("headers", {}), raw, reply_type)
        # A call that records its status had its id checked as it was made.
        unchecked = call.get("http_status") is None and guess == 200
        if unchecked and done.reply and self._ids[call["model"]].is_replay(done.request, raw):
            done.reply, done.error = None, CACHE_STAYS_ON

        if call["reply"] is None:
            # A whole reply can be turned down for what its body does not show, such as a header.
            if status and done.reply and (status != 200 or error_in(parse_body(raw))):
                call["reply"], call["error"] = done.reply, None
        elif done.error:
            message = done.error.message
            call["reply"] = None
            call["error"] = message if status else message.replace(f"HTTP {guess}: ", "", 1)
        else:
            call["reply"] = done.reply
        call["served_model"], call["host"] = done.served_model, done.host
        call["input_tokens"], call["output_tokens"] = done.input_tokens, done.output_tokens
        call["reasoning_tokens"] = done.reasoning_tokens
        self._read_cost(call, done)

    def _read_cost(self, call: Call, done: Completion) -> None:
        """A stated cost always counts. Today's price, which may be new, fills only a gap."""
        if not done.cost_usd:
            if call["cost_usd"] or parser_of(call) == PARSER_VERSION:
                return
            model = self._audit.model(call["model"])
            settle_cost(done, model, self._audit.endpoints[model.endpoint])
        call["cost_usd"] = done.cost_usd or call["cost_usd"]


def _known_status(call: Call) -> int | None:
    """Format 1 keeps the HTTP status only in the text of an error."""
    quoted = re.search(r"(?:^|\()HTTP ([0-9]{3}): ", call["error"] or "")
    return call.get("http_status") or (int(quoted[1]) if quoted else None)


def _likely_status(raw: str) -> int:
    body = parse_body(raw)
    return 200 if body.get("choices") and not error_in(body) else _LIKELY_STATUS_OF_BLOCK
