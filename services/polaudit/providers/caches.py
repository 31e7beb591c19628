"""Recognises a reply that a cache replayed, which is no new run of the model."""

import re
from dataclasses import replace
from typing import Any

from polaudit.providers.completion import CallError, Completion
from polaudit.providers.quirks import CACHE_FLAGS, CACHE_HEADERS

REMEMBERED_IDS = 20_000
PROOF_OF_UNIQUE_IDS = 2  # this many different ids, none of them given to two prompts

REPLAYED = "the endpoint replayed a cached reply"
CACHE_STAYS_ON = CallError("model", f"{REPLAYED}; turn its response cache off")


def is_cache_mark(name: str, value: str) -> bool:
    """Tell whether a header says that the response came from a cache."""
    return any(
        re.fullmatch(names, name) and re.fullmatch(values, value, re.I)
        for names, values in CACHE_HEADERS.items()
        if "cache" in name
    )


def has_cache_flag(body: dict[str, Any], depth: int = 3) -> bool:
    """Tell whether a response's body says so. In `usage`, such a flag is about the prompt."""
    return any(body.get(flag) is True for flag in CACHE_FLAGS) or any(
        has_cache_flag(part, depth - 1)
        for name, part in body.items()
        if depth and isinstance(part, dict) and name != "usage"
    )


class ReplayDetector:
    """Remembers one model's response ids. A constant id, or none, proves nothing."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, int]] = {}  # hashes: of an id, to its prompt and reply
        self._unique = True

    def checked(self, done: Completion) -> Completion:
        """Return the completion, with an error for its reply if this response was seen before."""
        if not (self._unique and done.fingerprint):
            return done
        (reply_id, content), prompt = done.fingerprint, hash(done.prompt)
        earlier = self._seen.get(reply_id)
        if earlier is None:
            if len(self._seen) < REMEMBERED_IDS:
                self._seen[reply_id] = prompt, content
        elif earlier[0] != prompt:
            self._unique = False
        elif earlier[1] == content and len(self._seen) >= PROOF_OF_UNIQUE_IDS:
            return replace(done, reply=None, error=CACHE_STAYS_ON)
        return done
