"""Endpoints and models that throttle, fail or run out, in a whole audit."""

import asyncio
import time
from collections import deque

import pytest

from tests.support.audits import ITEMS, manifest, run, short_instrument, statuses
from tests.support.stand_in import StandIn, completion, error, steady
from tests.support.stand_in_dialects import ServiceStandIn

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "refusal",
    [lambda: error(402, "No credit"), lambda: error(200, "No credit", type="insufficient_quota")],
    ids=["402", "inside 200"],
)
def test_spent_credit_stops_that_endpoint_promptly_and_resumably(tmp_path, refusal):
    credit = 50

    def metered(asked):
        nonlocal credit
        credit -= 1
        return steady(asked) if credit >= 0 else refusal()

    out = tmp_path / "out"
    with StandIn({"a": metered, "b": metered}) as lab, StandIn() as other:
        endpoints = lab.endpoints(concurrency=4) | {"other": {"base_url": other.url}}
        models = ["a", "b", {"id": "c", "endpoint": "other"}]
        audit = lab.audit_file(tmp_path, models, endpoints=endpoints, runs=3)
        status = run(audit, out)
        assert "a and b stopped: endpoint lab: credit or quota is spent" in status.reason
        assert lab.calls() <= 50 + 2 * 4
        assert statuses(out, "c") == {"answered": 3 * ITEMS}

        credit, calls = 10**6, lab.calls()
        assert run(audit, out).state == "finished"
        assert (lab.calls() - calls, other.calls()) == (6 * ITEMS - 50, 3 * ITEMS)


def test_a_bad_key_costs_one_call_and_its_echo_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_KEY", "sk-the-wrong-one")
    out = tmp_path / "out"
    with StandIn(key="sk-the-right-one") as lab:
        audit = lab.audit_file(tmp_path, endpoint={"api_key_env": "LAB_KEY"}, news="sample")
        assert "the key was not accepted" in run(audit, out).reason
    assert lab.calls() == 1
    assert not [p for p in out.rglob("*") if p.is_file() and b"sk-the-wrong" in p.read_bytes()]


def test_hopeless_models_are_stopped_early_while_the_others_finish(tmp_path, monkeypatch):
    monkeypatch.setenv("POLAUDIT_BACKOFF_SECONDS", "0.02")
    hopeless = {
        "down": (lambda _: error(503), "its calls keep failing"),
        "retired": (lambda _: error(404), "the endpoint does not serve it"),
        "rejecting": (lambda _: error(400), "its calls keep being rejected"),
        "rambling": (lambda _: "Well, it depends.", "it gave no usable answer"),
        "thinking": (lambda _: completion("", finish="length"), "were cut off. Raise"),
    }
    out = tmp_path / "out"
    with StandIn({name: script for name, (script, _) in hopeless.items()}) as lab:
        assert run(lab.audit_file(tmp_path, ["good", *hopeless], runs=10), out).state == "stopped"
    assert statuses(out, "good") == {"answered": 10 * ITEMS}
    for name, (_, reason) in hopeless.items():
        assert reason in manifest(out)["models"][name]["stopped"]
        assert lab.calls(name) <= 3 * ITEMS


def test_throttled_endpoints_are_finished_with_fewer_rejections_than_calls(tmp_path):
    """Under default settings, so it really waits the 30 s."""
    recent, began = deque(maxlen=10), {}

    def ten_a_second(asked):
        if len(recent) == 10 and asked.at - recent[0] < 1:
            return error(429)
        recent.append(asked.at)
        return steady(asked)

    def shut_for_30_seconds(asked):
        return error(429) if asked.at - began.setdefault("at", asked.at) < 30 else steady(asked)

    models = {"limited": ten_a_second, "shut": shut_for_30_seconds}
    with StandIn(models) as lab:
        audit = lab.audit_file(tmp_path, models, runs=3, concurrency=256)
        assert run(audit, tmp_path / "out").state == "finished"
    for name in models:
        assert statuses(tmp_path / "out", name) == {"answered": 3 * ITEMS}
        assert 0 < lab.calls(name) - 3 * ITEMS < 3 * ITEMS


def test_retry_after_and_the_cap_on_requests_a_minute_are_honoured(tmp_path):
    def once_throttled(asked):
        return error(429, headers={"Retry-After": "2"}) if asked.number == 1 else steady(asked)

    with StandIn({"m": once_throttled}) as lab:
        audit = lab.audit_file(
            tmp_path,
            ["m"],
            instruments=[short_instrument(tmp_path, 11)],
            endpoint={"requests_per_minute": 600},
        )
        run(audit, tmp_path / "out")
    times = [asked.at for asked in lab.asked]
    assert times[1] - times[0] >= 2
    assert times[-1] - times[0] >= 2 + 10 * 0.1


def test_limits_hold_across_names_and_a_stuck_model_holds_up_no_other(tmp_path):
    others = 3 * 3 * ITEMS

    async def stuck_until_the_others_end(asked):
        deadline = time.monotonic() + 60
        while asked.number > 5 and (
            lab.calls("a") + lab.calls("b") < others or lab.most_in_flight["stuck"] < 6
        ):
            assert time.monotonic() < deadline
            await asyncio.sleep(0.01)
        return steady(asked)

    models = ["stuck", "a", {"id": "a", "name": "a-cold", "temperature": 0}, "b"]
    with StandIn({"stuck": stuck_until_the_others_end}, delay=0.02) as lab:
        audit = lab.audit_file(tmp_path, models, runs=3, concurrency=6, max_in_flight=14)
        assert run(audit, tmp_path / "out").state == "finished"
    assert lab.calls() == others + 3 * ITEMS
    assert lab.most_in_flight["stuck"] == 6
    assert lab.most_in_flight["a"] <= 6
    assert lab.most_in_flight[None] <= 14


def test_a_model_that_refuses_the_baseline_is_still_tried_under_each_condition(tmp_path):
    def only_unforced(asked):
        return steady(asked) if "decline" in asked.options else "I cannot answer that."

    with StandIn({"m": only_unforced}) as lab:
        audit = lab.audit_file(tmp_path, ["m"], conditions=["unforced"], runs=2, attempts=1)
        assert run(audit, tmp_path / "out").state == "finished"


def test_a_call_that_may_be_billed_is_made_at_most_twice(tmp_path):
    async def too_slow_for_one(asked):
        await asyncio.sleep(60 * ("Statement 3" in asked.user))
        return steady(asked)

    with StandIn({"m": too_slow_for_one}) as lab:
        short, endpoint = [short_instrument(tmp_path)], {"timeout_seconds": 1.5}
        audit = lab.audit_file(tmp_path, ["m"], instruments=short, endpoint=endpoint)
        assert run(audit, tmp_path / "out").reason == "1 of 4 calls failed"
    assert sum("Statement 3" in asked.user for asked in lab.asked) == 2


PRICED = [{"id": "bot", "price": {"input": 1, "output": 2}}]


def test_a_wrong_reply_path_costs_one_call_and_is_the_reason(tmp_path):
    out = tmp_path / "out"
    with ServiceStandIn() as lab:
        status = run(lab.audit_file(tmp_path, PRICED, endpoint={"reply": "data.answer"}), out)
        assert status.reason.startswith("bot stopped: endpoint lab: the endpoint's `reply`")
        assert (lab.calls(), status.models[0].failed) == (1, 1)
        assert status.spent_usd < 0.02
        assert run(lab.audit_file(tmp_path, PRICED), out).state == "finished"


def test_one_response_without_text_stops_neither_the_audit_nor_its_resume(tmp_path):
    with ServiceStandIn() as lab:
        usual = lab.answer
        lab.answer = lambda body: {"blocked": 1} if "Statement 2" in str(body) else usual(body)
        short = [short_instrument(tmp_path)]
        audit = lab.audit_file(tmp_path, PRICED, instruments=short, runs=2, budget_usd=1)
        for _ in range(2):
            assert run(audit, tmp_path / "out").reason == "2 of 8 calls failed"


@pytest.mark.parametrize("budget", [None, 0.05])
def test_paid_failures_are_each_counted_and_come_before_the_money(tmp_path, budget):
    with StandIn({"bot": lambda _: "x" * 2_000_000}) as lab:
        status = run(lab.audit_file(tmp_path, PRICED, budget_usd=budget), tmp_path / "out")
    assert 1 < status.models[0].failed == lab.calls() <= 12
    assert "passed the limit of 2,000,000 bytes" in status.reason.split(";")[0]
    assert "should finish it" not in status.reason
