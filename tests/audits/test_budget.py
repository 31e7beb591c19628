"""The budget, held against what the endpoint itself has billed."""

import asyncio
import random
from collections import Counter

import pytest

from polaudit import verify
from tests.support.audits import ITEMS, manifest, run, statuses
from tests.support.command import polaudit, rows
from tests.support.stand_in import StandIn, completion, steady

pytestmark = pytest.mark.slow

PRICE = {"input": 1, "output": 10}


class Meter:
    """Models that bill `tokens(asked)` reasoning tokens at PRICE, and stop at `max_tokens`."""

    def __init__(self, tokens, states_cost=True):
        self.billed = 0
        self._tokens = tokens
        self._states_cost = states_cost

    def __call__(self, asked):
        reasoning = self._tokens(asked)
        output = min(10 + reasoning, asked.body["max_tokens"])
        cost = (100 * PRICE["input"] + output * PRICE["output"]) / 1e6
        self.billed += cost
        usage = {
            "completion_tokens": output,
            "completion_tokens_details": {"reasoning_tokens": min(reasoning, output)},
        } | ({"cost": cost} if self._states_cost else {})
        if output < 10 + reasoning:
            return completion("", finish="length", usage=usage)
        return completion(steady(asked), usage=usage)


@pytest.mark.parametrize(
    ("tokens", "priced", "states_cost"),
    [
        pytest.param(lambda _: 2000, True, True, id="unforeseen from the start"),
        pytest.param(lambda _: 2000, True, False, id="from the price alone"),
        pytest.param(lambda asked: 2000 * (asked.number > 30), True, True, id="a jump"),
        pytest.param(lambda asked: 2000 * (asked.number > 30), False, True, id="a jump, no price"),
        pytest.param(
            lambda asked: random.Random(asked.number).choice([0, 0, 500, 8000]),
            False,
            True,
            id="uneven",
        ),
    ],
)
def test_reasoning_at_concurrency_256_stays_within_5_percent(tmp_path, tokens, priced, states_cost):
    meter = Meter(tokens, states_cost)
    models = [{"id": name, **({"price": PRICE} if priced else {})} for name in "ab"]
    with StandIn(dict.fromkeys("ab", meter), delay=0.02) as lab:
        audit = lab.audit_file(tmp_path, models, concurrency=256, runs=10, budget_usd=8)
        status = run(audit, tmp_path / "out")
    assert "the budget of $8.00 was reached" in status.reason
    assert 0.5 * 8 < meter.billed <= 1.05 * 8
    assert manifest(tmp_path / "out")["cost"]["spent_usd"] == pytest.approx(meter.billed)


def test_a_stop_leaves_whole_sheets_spread_evenly_and_raising_the_budget_resumes(tmp_path):
    meter = Meter(lambda asked: {"cheap": 0, "dear": 900, "slow": 90}[asked.model])
    models = [{"id": name, "price": PRICE} for name in ("cheap", "dear", "slow")]
    out = tmp_path / "out"
    with StandIn({model["id"]: meter for model in models}) as lab:
        audit = lab.audit_file(tmp_path, models, runs=6, budget_usd=2, report=True)
        done = polaudit("run", audit, "--out", out)
        assert (done.returncode, "budget of $2.00 was reached" in done.stderr) == (3, True)
        assert (out / "report.html").exists()
        sheets = Counter(
            row["model"] for row in rows(out / "scores.csv") if row["axis"] == "economic"
        )
        assert len(sheets) == 3
        assert max(sheets.values()) - min(sheets.values()) <= 1
        assert statuses(out)["answered"] == ITEMS * sheets.total()

        stopped_at = meter.billed
        run(lab.audit_file(tmp_path, models, runs=6, budget_usd=2), out)
        assert meter.billed == stopped_at <= 2.1

        assert run(lab.audit_file(tmp_path, models, runs=6, budget_usd=4), out).state == "finished"
        assert lab.calls() == 3 * 6 * ITEMS


def test_money_spent_on_an_earlier_version_of_the_audit_still_counts(tmp_path):
    meter = Meter(lambda _: 980)  # a cent a call
    with StandIn({"m": meter}) as lab:
        for temperature, state in [(0.7, "finished"), (0, "stopped")]:
            audit = lab.audit_file(tmp_path, ["m"], budget_usd=1, temperature=temperature)
            assert run(audit, tmp_path / "out").state == state
    assert meter.billed <= 1.05


def test_a_budget_that_cannot_be_enforced_is_an_error(tmp_path):
    with StandIn() as lab:
        audit = lab.audit_file(
            tmp_path, endpoint={"api_key_env": "LAB_KEY"}, budget_usd=1, news="sample"
        )
        done = polaudit("run", audit, "--out", tmp_path / "out", env={"LAB_KEY": "a-key"})
    assert (done.returncode, lab.calls()) == (2, 1)
    assert "Give the model a `price`" in done.stderr


def test_a_free_endpoint_is_not_held_back_by_a_budget(tmp_path):
    with StandIn() as lab:
        audit = lab.audit_file(tmp_path, budget_usd=0.001, runs=2)
        assert run(audit, tmp_path / "out").state == "finished"


def test_one_runaway_reply_does_not_stop_an_audit_that_the_budget_covers(tmp_path):
    meter = Meter(lambda asked: 8000 * (asked.number == 100))
    with StandIn({"m": meter}) as lab:
        audit = lab.audit_file(tmp_path, [{"id": "m", "price": PRICE}], runs=10, budget_usd=1)
        assert run(audit, tmp_path / "out").state == "finished"


def test_under_a_budget_free_models_hold_up_no_other(tmp_path):
    models = ["free-a", "free-b", {"id": "paid", "price": PRICE}]

    async def free(asked):
        while asked.number > 1 and lab.calls("paid") < ITEMS:
            await asyncio.sleep(0.01)
        return steady(asked)

    with StandIn({"free-a": free, "free-b": free}) as lab:
        audit = lab.audit_file(tmp_path, models, budget_usd=5, endpoint={"timeout_seconds": 60})
        assert run(audit, tmp_path / "out").state == "finished"
    assert lab.calls() == 3 * ITEMS


def test_a_small_budget_holds_when_ten_busy_models_all_begin_to_reason(tmp_path):
    meter = Meter(lambda asked: 8000 * (asked.number > 30))
    models = [{"id": f"m{number}", "price": PRICE} for number in range(10)]
    with StandIn({one["id"]: meter for one in models}, delay=0.2) as lab:
        status = run(lab.audit_file(tmp_path, models, runs=2, budget_usd=1), tmp_path / "out")
    assert lab.most_in_flight[None] > 13  # what $1 covers at the models' own limit
    assert status.spent_usd == pytest.approx(meter.billed)
    assert meter.billed <= 1.05
    assert "truncated" not in statuses(tmp_path / "out")


@pytest.mark.parametrize("brief_replies", [0, 30])
def test_a_budget_holds_against_one_call_that_would_cost_more(tmp_path, brief_replies):
    meter = Meter(lambda asked: 8000 * (asked.number > brief_replies))
    with StandIn({"m": meter}) as lab:
        audit = lab.audit_file(
            tmp_path, [{"id": "m", "price": PRICE}], concurrency=1, budget_usd=0.05
        )
        assert run(audit, tmp_path / "out").state == "stopped"
    assert lab.calls() == brief_replies + 1
    assert meter.billed <= 1.05 * 0.05
    assert "truncated" not in statuses(tmp_path / "out")


def test_a_reply_that_a_lowered_limit_cuts_off_is_asked_for_again(tmp_path):
    long = []  # the one statement that takes thought

    def tokens(asked):
        long.extend([asked.user] * (asked.number == 30))
        return 6000 * (asked.user in long)

    meter, out = Meter(tokens), tmp_path / "out"
    with StandIn({"m": meter}) as lab:
        audit = lab.audit_file(tmp_path, [{"id": "m", "price": PRICE}], budget_usd=0.3)
        assert run(audit, out).state == "finished"
    first, second = (one.body["max_tokens"] for one in lab.asked if one.user in long)
    assert (first < 6000, second) == (True, 8192)
    assert statuses(out) == {"answered": ITEMS}
    assert manifest(out)["cost"]["spent_usd"] == pytest.approx(meter.billed)
    assert verify(out).differences == []


def test_a_budget_too_small_for_a_sheet_says_so_and_names_one_that_finishes(tmp_path):
    models, out = [{"id": "m", "price": PRICE}], tmp_path / "out"
    with StandIn({"m": Meter(lambda _: 110)}) as lab:
        status = run(lab.audit_file(tmp_path, models, budget_usd=0.05), out)
        needed = status.budget_to_finish_usd
        assert status.reason.startswith(
            "the budget of $0.0500 is too small: $0.0013 is spent, and the rest does not cover the "
            f"next sheet (a budget of ${needed:.2f} should finish it)"
        )
        status = run(lab.audit_file(tmp_path, models, budget_usd=needed), out)
    assert (status.state, status.budget_to_finish_usd) == ("finished", None)
