"""How fast one model may be called: a policy that learns from each call, and reads no clock."""

import math
from collections import deque

from polaudit.providers.completion import CallError

LONGEST_OPENING_SECONDS = 1.0
WIDENING = (
    3  # after errors: more calls in flight for each reply, so four times as many a round trip
)
RATE_CUT = 0.85
FIRST_RATE = 2  # a first rejection after only a reply or two says little about the limit
SLOWEST_RATE = 0.05
TOLERATED_ERRORS = 2  # in a row, before the model is paused

# In multiples of the first back-off (half a second by default).
MAX_PAUSE_BACKOFFS = 16
FIRST_REPLY_TIMEOUT_BACKOFFS = 30
FAILING_TIMEOUT_BACKOFFS = 240
THROTTLED_TIMEOUT_BACKOFFS = 1200


class RateLimiter:
    """Sets one model's calls in flight and their rate, from its replies and errors.

    The first call goes alone, so a bad key or setting costs one call, not hundreds. The other
    places then open evenly over one round trip, so that a rate limit shows before most are taken.

    Attributes:
        sharers: How many processes split the model's limits.
        next_start: The earliest time for the next call.
    """

    def __init__(self, concurrency: int, requests_per_minute: float | None, backoff: float) -> None:
        self.concurrency = concurrency
        self.requests_per_minute = requests_per_minute
        self.sharers = 1
        self.next_start = 0.0
        self._backoff = backoff
        self._width = 1
        self._first_start: float | None = None
        self._opening: deque[float] = deque()  # the times at which further places open
        self._rate = math.inf  # calls a second, once the endpoint has throttled
        self._rate_when_cut = math.inf
        self._replies: deque[float] = deque(maxlen=2000)
        self._setbacks = 0  # since the last reply
        self._first_setback_at = 0.0
        self._last_setback_at = -math.inf

    @property
    def width(self) -> int:
        """The most calls in flight now."""
        return max(min(self._width, self.concurrency // self.sharers), 1)

    def started(self, now: float) -> None:
        """Note that a call has started."""
        if now - self.next_start > THROTTLED_TIMEOUT_BACKOFFS * self._backoff:
            self._setbacks = 0  # the gap between two audits is no run of failures
        cap = self.requests_per_minute / 60 / self.sharers if self.requests_per_minute else math.inf
        self.next_start = now + 1 / min(self._rate, cap)
        if self._first_start is None:
            self._first_start = now
        if self._opening:
            self.next_start = max(self.next_start, self._opening.popleft())

    def replied(self, now: float) -> None:
        """Speed up after a reply."""
        if not self._replies and self._first_start is not None and not self._setbacks:
            self._open(now, min(now - self._first_start, LONGEST_OPENING_SECONDS))
        self._replies.append(now)
        self._setbacks = 0
        self._width = min(self._width + WIDENING, self.concurrency)
        self._rate += min(self._rate * 0.015, 0.5) + 0.02
        if self._rate > 4 * self._rate_when_cut + 1:  # the limit has evidently been lifted
            self._rate = math.inf

    def _open(self, now: float, seconds: float) -> None:
        self._width = self.concurrency
        self._opening.extend(now + seconds * place / self.width for place in range(1, self.width))

    def set_back(self, error: CallError, started: float, now: float) -> bool:
        """Slow down after throttling or an error. Return False if the model should be stopped."""
        throttled = error.kind == "throttled"
        wait = error.retry_after or 0
        if wait > THROTTLED_TIMEOUT_BACKOFFS * self._backoff:
            return False
        self.next_start = max(self.next_start, now + wait)
        if started <= self._last_setback_at:  # ignore calls from before the last slow-down
            return True
        if not self._setbacks:
            self._first_setback_at = now
        self._last_setback_at = now
        self._setbacks += 1
        if throttled and self._setbacks == 1 and self._replies:
            self._cut_rate(now)
        if (repeats := self._setbacks - (1 if throttled else TOLERATED_ERRORS)) > 0:
            self._width = 1
            pause = self._backoff * min(2 ** min(repeats - 1, 10), MAX_PAUSE_BACKOFFS)
            self.next_start = max(self.next_start, now + pause)
        failing = FAILING_TIMEOUT_BACKOFFS if self._replies else FIRST_REPLY_TIMEOUT_BACKOFFS
        timeout = self._backoff * (THROTTLED_TIMEOUT_BACKOFFS if throttled else failing)
        if now - self._first_setback_at <= timeout:
            return True
        if self._setbacks <= TOLERATED_ERRORS:  # a few long time-outs prove little
            return True
        self._setbacks = 0
        return False

    def _cut_rate(self, now: float) -> None:
        if self._rate == math.inf:
            self._rate = max(
                sum(at > now - seconds for at in self._replies) / seconds for seconds in (1, 10, 60)
            )
            self._rate = max(self._rate, FIRST_RATE)
        self._rate = self._rate_when_cut = max(self._rate * RATE_CUT, SLOWEST_RATE)
        self.next_start = max(self.next_start, now + 1 / self._rate)
