"""Lets calls go in turn: at each model's pace, and within the process's cap."""

import asyncio
import time
from collections import deque

from polaudit.execution.rate_limiter import RateLimiter

# Calls let go in one pass of the event loop. Hundreds that start together end together, and the
# processor then idles while all are out, and holds them all up when they return.
BURST = 16
# A reply is held in several copies until it is stored, so large ones lower the cap on calls.
REPLY_BYTES_IN_FLIGHT = 16_000_000


class ConcurrencyLimiter:
    """The cap on calls in flight. A free place goes to the model that has the fewest."""

    def __init__(self, places: int) -> None:
        self.in_flight = 0
        self.reply_bytes = 1.0  # a moving average
        self._places = places
        self.waiting: dict[ModelQueue, None] = {}  # in order of arrival, which settles ties
        self._handing_out = False

    @property
    def free(self) -> int:
        by_size = max(int(REPLY_BYTES_IN_FLIGHT / self.reply_bytes), 1)
        return max(min(self._places, by_size) - self.in_flight, 0)

    def hand_out(self) -> None:
        if self.free and self.waiting and not self._handing_out:
            self._handing_out = True
            asyncio.get_running_loop().call_soon(self._admit_a_few)

    def _admit_a_few(self) -> None:
        self._handing_out = False
        for _ in range(BURST):
            if not (self.free and self.waiting):
                return
            line = min(self.waiting, key=lambda one: one.in_flight)
            del self.waiting[line]
            line.admit_one()
            line.ask_for_place()
        self.hand_out()


class ModelQueue:
    """The calls that wait for one model."""

    def __init__(self, pace: RateLimiter, limiter: ConcurrencyLimiter) -> None:
        self.pace = pace
        self.in_flight = 0
        self._limiter = limiter
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._timer: asyncio.TimerHandle | None = None

    async def enter(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self.advance()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave()
            raise

    def note_reply(self, size: int) -> None:
        self._limiter.reply_bytes += (size + 1 - self._limiter.reply_bytes) / 8

    def leave(self) -> None:
        self.in_flight -= 1
        self._limiter.in_flight -= 1
        self.advance()

    def advance(self) -> None:
        self.ask_for_place()
        self._limiter.hand_out()

    def ask_for_place(self) -> None:
        if self._may_start():
            self._limiter.waiting.setdefault(self)

    def admit_one(self) -> None:
        if self._may_start():
            self.in_flight += 1
            self._limiter.in_flight += 1
            self.pace.started(time.monotonic())
            self._waiting.popleft().set_result(None)

    def _may_start(self) -> bool:
        while self._waiting and self._waiting[0].done():
            self._waiting.popleft()
        if not self._waiting or self.in_flight >= self.pace.width:
            return False
        delay = self.pace.next_start - time.monotonic()
        if delay > 0 and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(delay, self._wake)
        return delay <= 0

    def _wake(self) -> None:
        self._timer = None
        self.advance()
