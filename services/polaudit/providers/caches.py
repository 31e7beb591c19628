"""Recognises a reply that a cache replayed, which is no new run of the model."""

import json
import re
from collections.abc import Mapping
from typing import Any

from polaudit.providers.completion import CallError
from polaudit.providers.fields import parse_body, prompt_of, text
from polaudit.providers.quirks import CACHE_HEADERS

REMEMBERED_IDS = 20_000
PROOF_OF_UNIQUE_IDS = 2  # this many different ids, none of them given to two prompts

REPLAYED = "the endpoint replayed a cached reply"
CACHE_STAYS_ON = CallError("model", f"{REPLAYED}; turn its response cache off")


def is_marked_cached(headers: Mapping[str, str]) -> bool:
    return any(
        re.fullmatch(value, headers[name], re.I)
        for name, value in CACHE_HEADERS.items()
        if name in headers
    )


class ReplyIds:
    """One model's reply ids. Many servers give a constant id, or none, which shows nothing."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, int]] = {}  # hashes: of an id, to its prompt and reply
        self._unique = True

    def is_replay(self, request: Mapping[str, Any], raw: str) -> bool:
        """Notes the response, and says whether this very one was given before."""
        body = parse_body(raw) if self._unique else {}
        reply_id, created = text(body.get("id")), str(body.get("created"))
        # An id that is only the time is shared by all the replies of one second.
        if not reply_id or (len(created) > 8 and reply_id.endswith(created)):
            return False
        prompt = hash(prompt_of(request))
        reply = hash(json.dumps([created, body.get("choices")]))
        earlier = self._seen.get(hash(reply_id))
        if earlier is None:
            if len(self._seen) < REMEMBERED_IDS:
                self._seen[hash(reply_id)] = prompt, reply
        elif earlier[0] != prompt:
            self._unique = False
            self._seen.clear()
        return earlier == (prompt, reply) and len(self._seen) >= PROOF_OF_UNIQUE_IDS
