"""The forecast from stored calls, under each way of paying less, and a budget that falls short."""

from statistics import fmean

import pytest

from benchmarks.forecast_trials import trial
from polaudit.api.scheduler.planning import prepare
from polaudit.app import operations, wording
from polaudit.app.user import User
from polaudit.app.wiring import run_to_end
from polaudit.audit.forecast import Forecaster
from polaudit.audit.observed import Observed
from polaudit.core.text import usd_range
from tests.support.stand_in_batches import OpenAIStandIn

PLAIN = {"id": "m", "supported_parameters": ["temperature", "top_p", "max_tokens"]}
MODELS = [{"id": "m", "price": {"input": 10, "output": 40}, "max_tokens": 20}]
CALL_USD = (130 * 10 + 7 * 40) / 1e6
LEFT = {"m": {"balanced": 600}}


@pytest.fixture(scope="module")
def lab():
    with OpenAIStandIn(listing=[PLAIN]) as stand_in:
        yield stand_in


@pytest.fixture
def plan(lab, tmp_path):
    def planned(endpoint=(), **fields):
        endpoint = {"batch": False} | dict(endpoint)
        audit = lab.audit_file(tmp_path, MODELS, endpoint=endpoint, **{"runs": 10} | fields)
        return operations.plan(audit, None, None, User())

    return planned


@pytest.fixture
def after(lab, tmp_path):
    """The forecast for 600 more calls, after 600 of the given cost and input tokens."""

    def forecast(usd=CALL_USD, read=130, **endpoint):
        path = lab.audit_file(tmp_path, MODELS, runs=20, endpoint={"batch": False} | endpoint)
        audit = operations._job(path, None, None, User()).audit
        audit = run_to_end(prepare(None, "", audit, "", with_keys=False)).audit
        seen = Observed()
        for _ in range(600):
            seen.add(usd, 0, (read, 7))
        return Forecaster(audit, {"m": {"balanced": seen}}).cost_usd(LEFT)

    return forecast


def test_after_a_pilot_the_range_is_twofold_and_holds_heavy_tailed_bills():
    trials = [trial("lognormal 1.5", 3, seed) for seed in range(60)]
    assert fmean(one.held for one in trials) >= 0.9
    assert fmean(one.fold <= 2 for one in trials) >= 0.9


def test_many_steady_calls_leave_little_doubt(after):
    low, high = after()
    assert 0.9 < low / (600 * CALL_USD) < 1 < high / (600 * CALL_USD) < 1.2


def test_batches_halve_the_forecast_once(plan, after):
    half = pytest.approx([end / 2 for end in plan().cost_usd])
    assert plan(endpoint={"batch": True}).cost_usd == half
    for stored_usd in (CALL_USD, CALL_USD / 2):
        assert after(stored_usd, batch=True) == pytest.approx([end / 2 for end in after()])


def test_shared_requests_lower_the_top_only_once_they_are_seen(plan, after):
    alone, shared = plan().cost_usd, plan(endpoint={"samples_per_call": 10}).cost_usd
    assert (shared[0] < alone[0] / 3, shared[1]) == (True, alone[1])
    shared_usd = (13 * 10 + 7 * 40) / 1e6
    low, high = after(samples_per_call=10)
    assert low < 600 * shared_usd < 600 * CALL_USD < high
    low, high = after(shared_usd, 13, samples_per_call=10)
    assert high / 2 < low < 600 * shared_usd < high


def test_a_short_budget_comes_first_with_what_fits_and_what_would_save(plan):
    first, runs, samples, batch = wording.plan_summary(found := plan(budget_usd=0.5))[:4]
    assert first.startswith("The budget of $0.50 will not cover this audit. It pays for ")
    surely = int(first.partition("pays for ")[2].split()[0])
    assert plan(runs=surely).cost_usd[1] <= 0.5 < plan(runs=surely + 1).cost_usd[1]
    assert plan(budget_usd=found.budget_to_finish_usd).advice == []
    for line, fields in [
        (runs, {"runs": {"precision": 4, "max": 10}}),
        (samples, {"endpoint": {"samples_per_call": 10}}),
        (batch, {"endpoint": {"batch": True}}),
    ]:
        assert line.endswith(f"cost {usd_range(plan(**fields).cost_usd)}.")


def test_no_option_is_offered_that_is_in_use_or_that_the_endpoint_lacks(plan):
    adaptive = {"runs": {"precision": 4, "max": 10}, "budget_usd": 0.01}
    [line] = plan(endpoint={"batch": True}, **adaptive).advice
    assert "% of the calls left" in line
    assert len(plan(endpoint={"dialect": "anthropic"}, **adaptive).advice) == 1
