import asyncio
from itertools import pairwise

import pytest

from polaudit.execution.concurrency import MAX_BURST, ConcurrencyLimiter, ModelQueue
from polaudit.execution.rate_limiter import RateLimiter


@pytest.mark.parametrize(("models", "burst"), [(1, 2), (4, 5), (50, MAX_BURST)])
async def test_calls_start_a_few_at_a_time_and_evenly_until_the_places_are_full(models, burst):
    limiter, pace = ConcurrencyLimiter(100), RateLimiter(256, None, 0.5)
    for _ in range(100):
        pace.replied(0)
    lines = [ModelQueue(pace, limiter) for _ in range(models)]
    calls = [asyncio.create_task(line.enter()) for line in lines for _ in range(120)]
    free = []
    for _ in range(100):
        free.append(limiter.free)
        await asyncio.sleep(0)
    assert max(before - after for before, after in pairwise(free)) == burst
    assert [line.in_flight for line in lines] == [100 // models] * models
    for call in calls:
        call.cancel()


async def test_replies_give_up_their_places_only_while_few_of_them_are_unstored():
    pace = RateLimiter(16, None, 0.5)
    for _ in range(16):
        pace.replied(0)
    line = ModelQueue(pace, ConcurrencyLimiter(100))
    calls = [asyncio.create_task(line.enter()) for _ in range(60)]

    async def started():
        for _ in range(20):
            await asyncio.sleep(0)
        return sum(call.done() for call in calls)

    assert await started() == 16
    unstored = []
    for _ in range(16):
        unstored.append(line.hand_over())
        await started()
    assert await started() == 16 + 4
    for stored in unstored:
        stored()
    assert (await started(), line.in_flight) == (16 + 16, 16)
    for call in calls:
        call.cancel()
