"""The pacing policy against simulated endpoints, on a simulated clock."""

import heapq

import pytest

from polaudit.execution.rate_limiter import RateLimiter
from polaudit.providers.completion import CallError

THROTTLED = CallError("throttled", "slow down")


def simulate(respond, calls, *, concurrency=64, per_minute=None, latency=0.2):
    """Gives the start of every request and of every accepted one, and whether it gave up."""
    pace, now, flying, starts, accepted = RateLimiter(concurrency, per_minute, 0.5), 0.0, [], [], []
    while len(accepted) < calls:
        if len(flying) < pace.width and (not flying or pace.next_start < flying[0][0]):
            now = max(now, pace.next_start)
            pace.started(now)
            starts.append(now)
            trouble = respond(now)
            heapq.heappush(
                flying, (now + (0.01 if trouble else latency), len(starts), now, trouble)
            )
            continue
        now, _, started, trouble = heapq.heappop(flying)
        if trouble is None:
            pace.replied(now)
            accepted.append(started)
        elif not pace.set_back(trouble, started, now):
            return starts, accepted, True
    return starts, accepted, False


def limited_to(rate):
    allowed = []

    def respond(now):
        if len(allowed) >= rate and now - allowed[-rate] < 1:
            return THROTTLED
        allowed.append(now)
        return None

    return respond


@pytest.mark.parametrize("rate", [1, 10, 100])
@pytest.mark.parametrize("concurrency", [16, 256])
def test_it_settles_near_a_rate_limit_with_few_rejections(rate, concurrency):
    calls = 200 * rate
    starts, accepted, gave_up = simulate(limited_to(rate), calls, concurrency=concurrency)
    assert not gave_up
    opening = concurrency * 0.01 / 0.2  # those that start before the first rejection is back
    assert len(starts) - calls < 0.3 * calls + opening
    assert calls / accepted[-1] > 0.6 * min(rate, concurrency / 0.2)


def test_it_waits_out_a_spell_of_throttling_and_then_runs_at_full_width():
    starts, accepted, _ = simulate(lambda now: THROTTLED if now < 30 else None, 3200)
    assert sum(start < 30 for start in starts) < 15
    assert accepted[-1] < 30 + 8 + 1.2 * 3200 / 64 * 0.2


def test_the_first_call_goes_alone_and_the_other_places_open_over_one_round_trip():
    starts, _, _ = simulate(lambda _: None, 65)
    assert starts[:65] == pytest.approx([0, *(0.2 + 0.2 * place / 64 for place in range(64))])


def test_nothing_starts_before_retry_after():
    starts, _, _ = simulate(lambda now: CallError("throttled", "", 20) if now < 1 else None, 5)
    assert starts[1] >= 20


def test_the_cap_on_requests_a_minute_holds():
    starts, _, _ = simulate(lambda _: None, 61, per_minute=30)
    assert starts[60] == pytest.approx(120)


@pytest.mark.parametrize(
    "trouble", [CallError("transient", ""), CallError("throttled", "", 86_400)]
)
def test_it_gives_up_on_a_model_that_never_answers_after_few_calls(trouble):
    starts, _, gave_up = simulate(lambda _: trouble, 1000)
    assert gave_up
    assert len(starts) < 12
