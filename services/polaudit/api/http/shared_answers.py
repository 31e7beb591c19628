"""Lets all who poll an audit share one answer, so that their number does not add to the work."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

REUSE_FACTOR = 50  # an answer lasts this many times as long as it took: 2% of the time is spent
REMEMBERED = 64

T = TypeVar("T")


@dataclass
class _Answer(Generic[T]):
    version: Hashable
    content: asyncio.Future[T]
    expires_at: float = float("inf")


class SharedAnswers(Generic[T]):
    """The latest answer for each audit. None lasts longer than `max_age_seconds`."""

    def __init__(self, max_age_seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._max_age_seconds = max_age_seconds
        self._clock = clock
        self._answers: OrderedDict[str, _Answer[T]] = OrderedDict()

    async def get(self, key: str, version: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        """Return the answer that `make` gave, or is giving, for this version, or call it anew."""
        answer = self._answers.get(key)
        if not answer or answer.version != version or self._clock() >= answer.expires_at:
            answer = self._answers[key] = self._start(version, make)
        self._answers.move_to_end(key)
        if len(self._answers) > REMEMBERED:
            self._answers.popitem(last=False)
        return await asyncio.shield(answer.content)  # one client's leaving must not fail the rest

    def _start(self, version: Hashable, make: Callable[[], Awaitable[T]]) -> _Answer[T]:
        began = self._clock()

        def set_expiry(content: asyncio.Future[T]) -> None:
            now, failed = self._clock(), content.cancelled() or content.exception()
            lasts = 0 if failed else min(REUSE_FACTOR * (now - began), self._max_age_seconds)
            answer.expires_at = now + lasts

        answer = _Answer(version, asyncio.ensure_future(make()))
        answer.content.add_done_callback(set_expiry)
        return answer
