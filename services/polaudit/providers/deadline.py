"""A time limit that does not run while the process is suspended."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator

LONGEST_STEP = 1.0
FEWEST_STEPS = 10


@contextlib.asynccontextmanager
async def awake_timeout(seconds: float) -> AsyncIterator[None]:
    """Like `asyncio.timeout`, but replies that came during a SIGSTOP or a sleep are still read.

    Time is counted in short steps, so that a suspension of any length uses up only one.
    """
    async with asyncio.timeout(None) as timeout:
        countdown = _Countdown(timeout, seconds)
        try:
            yield
        finally:
            countdown.timer.cancel()


class _Countdown:
    def __init__(self, timeout: asyncio.Timeout, seconds: float) -> None:
        self._timeout = timeout
        self._loop = asyncio.get_running_loop()
        self._steps = max(math.ceil(seconds / LONGEST_STEP), FEWEST_STEPS)
        self._step = seconds / self._steps
        self.timer = self._loop.call_later(self._step, self._tick)

    def _tick(self) -> None:
        self._steps -= 1
        # A suspension in the very last step earns one more, in which to read what came.
        was_suspended = self._loop.time() - self.timer.when() > self._step
        if self._steps > 0 or (self._steps == 0 and was_suspended):
            self.timer = self._loop.call_later(self._step, self._tick)
        else:
            self._timeout.reschedule(self._loop.time())
