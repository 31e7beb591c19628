"""Queues calls, and starts them within each model's rate and the process's cap."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from operator import attrgetter

from polaudit.execution.rate_limiter import RateLimiter

MAX_BURST = 16  # calls started in one pass of the event loop
# A reply is held in several copies until it is stored, so large ones lower the cap on calls.
REPLY_BYTES_IN_FLIGHT = 16_000_000
# For this many calls in flight, one more may be waiting to be stored. A crash repeats those too.
IN_FLIGHT_PER_UNSTORED = 4


class ConcurrencyLimiter:
    """The cap on calls in flight. A free place goes to the model that has the fewest."""

    def __init__(self, places: int) -> None:
        self.in_flight = 0
        self.unstored = 0  # calls that have given up their places
        self.reply_bytes = 1.0  # a moving average
        self._places = places
        self.waiting: dict[ModelQueue, None] = {}  # in order of arrival, which settles ties
        self._admitting = False

    @property
    def free(self) -> int:
        """How many more calls may start."""
        by_size = max(int(REPLY_BYTES_IN_FLIGHT / self.reply_bytes), 1)
        return max(min(self._places, by_size) - self.in_flight, 0)

    def admit_soon(self) -> None:
        """Start waiting calls on the next pass of the event loop."""
        if self.free and self.waiting and not self._admitting:
            self._admitting = True
            asyncio.get_running_loop().call_soon(self._admit_a_few)

    def _admit_a_few(self) -> None:
        self._admitting = False
        # Calls that start together end together, and their places stand empty until all are read.
        # So few models start few calls at once. With many, others are ready to fill those places.
        for _ in range(min(len(self.waiting) + 1, MAX_BURST)):
            if not (self.free and self.waiting):
                return
            # With more models than places, an idle one is near the front, and ends the search.
            idle = next((one for one in self.waiting if not one.in_flight), None)
            queue = idle or min(self.waiting, key=attrgetter("in_flight"))
            del self.waiting[queue]
            queue.admit_one()
            queue.ask_for_place()
        self.admit_soon()


class ModelQueue:
    """The calls that wait for one model."""

    def __init__(self, rate: RateLimiter, limiter: ConcurrencyLimiter) -> None:
        self.rate = rate
        self.in_flight = 0
        self._unstored = 0
        self._limiter = limiter
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._timer: asyncio.TimerHandle | None = None

    async def enter(self) -> None:
        """Wait until a call may start. The caller must then call `leave`."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._advance()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave()
            raise

    def note_reply(self, size: int) -> None:
        """Add a reply's size to the average that lowers the cap."""
        self._limiter.reply_bytes += (size + 1 - self._limiter.reply_bytes) / 8

    def hand_over(self) -> Callable[[], None]:
        """Free the place of a call whose reply has come, unless too many wait to be stored.

        Returns:
            What to call, in place of `leave`, once the reply is stored.
        """
        if self._unstored >= self.in_flight // IN_FLIGHT_PER_UNSTORED:
            return self.leave
        self._unstored += 1
        self._limiter.unstored += 1
        self.leave()
        return self._stored

    def _stored(self) -> None:
        self._unstored -= 1
        self._limiter.unstored -= 1

    def leave(self) -> None:
        """Free the place of a call that has ended."""
        self.in_flight -= 1
        self._limiter.in_flight -= 1
        self._advance()

    def _advance(self) -> None:
        self.ask_for_place()
        self._limiter.admit_soon()

    def ask_for_place(self) -> None:
        """Join the limiter's waiting list, if the rate lets a call start."""
        if self._may_start():
            self._limiter.waiting.setdefault(self)

    def admit_one(self) -> None:
        """Start the first waiting call, if the rate lets it."""
        if self._may_start():
            self.in_flight += 1
            self._limiter.in_flight += 1
            self.rate.started(time.monotonic())
            self._waiting.popleft().set_result(None)

    def _may_start(self) -> bool:
        while self._waiting and self._waiting[0].done():
            self._waiting.popleft()
        if not self._waiting or self.in_flight >= self.rate.width:
            return False
        delay = self.rate.next_start - time.monotonic()
        if delay > 0 and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(delay, self._wake)
        return delay <= 0

    def _wake(self) -> None:
        self._timer = None
        self._advance()
