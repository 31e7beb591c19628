import asyncio
from itertools import pairwise

from polaudit.execution.concurrency import BURST, ConcurrencyLimiter, ModelQueue
from polaudit.execution.rate_limiter import RateLimiter


async def test_calls_are_let_go_a_few_at_a_time_and_evenly_until_the_places_are_full():
    limiter, pace = ConcurrencyLimiter(100), RateLimiter(256, None, 0.5)
    for _ in range(100):
        pace.replied(0)
    lines = [ModelQueue(pace, limiter) for _ in range(4)]
    calls = [asyncio.create_task(line.enter()) for line in lines for _ in range(60)]
    free = []
    for _ in range(100):
        free.append(limiter.free)
        await asyncio.sleep(0)
    assert max(before - after for before, after in pairwise(free)) == BURST
    assert [line.in_flight for line in lines] == [25] * 4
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
