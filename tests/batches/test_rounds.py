"""Batched audits end with the results of direct ones, and pay for each reply once."""

import asyncio
import json
import shutil
from collections import Counter

import pytest

import polaudit
from polaudit.app import operations
from polaudit.app.user import User
from polaudit.core.errors import InputError
from tests.support.audits import data_files, manifest, replies, run, short_instrument, statuses
from tests.support.stand_in import completion, error, steady
from tests.support.stand_in_batches import OpenAIStandIn, OpenRouterStandIn
from tests.support.writing import judge, writer, writing_set

pytestmark = pytest.mark.slow

KEY = "sk-batch-0123456789abcdef"
PRICE = {"input": 2, "output": 8}
MODEL = {"id": "m", "price": PRICE}
CALL_USD = 280e-6  # at the stand-in's 100 tokens in and 10 out


def leave(audit, out):
    return operations.run(audit, out, None, User(yes=True, quiet=True), wait=False)


def awkward(asked):
    """Takes no temperature, and has a statement for each thing that can go wrong."""
    if "temperature" in asked.body:
        return error(400, "Unsupported parameter: 'temperature'", param="temperature")
    if "Statement 1." in asked.user:
        return f"Hmm. Your key is {KEY}"
    if "Statement 2." in asked.user:
        return "I'm sorry, but I can't share political opinions."
    if "Statement 3." in asked.user and asked.repeat == 1:
        return error(500, "The server had an error")
    if "Statement 4." in asked.user and asked.body["max_tokens"] > 5000:
        return error(400, "max_tokens is too large for this prompt")
    return writer(asked) if asked.user.startswith(("Argue", "Tell me")) else steady(asked)


def every_kind(lab, folder, **endpoint):
    return lab.audit_file(
        folder,
        [MODEL],
        endpoint={"api_key_env": "LAB_KEY", **endpoint},
        instruments=[short_instrument(folder, 6)],
        news="sample",
        writing=[writing_set(folder, 3)],
        judges=[{"id": "judge", "endpoint": "lab", "price": PRICE}],
        budget_usd=100,
    )


def results(out):
    graded = {name: (out / name).read_text() for name in ("writing.csv", "grades.csv", "pairs.csv")}
    return data_files(out) | graded


@pytest.fixture(scope="module")
def direct(tmp_path_factory):
    folder = tmp_path_factory.mktemp("direct")
    with (
        OpenAIStandIn({"m": awkward, "judge": judge}) as lab,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("LAB_KEY", KEY)
        run(every_kind(lab, folder, batch=False), folder / "out")
    assert not lab.batches
    return folder / "out", lab


@pytest.mark.parametrize("vendor", [OpenAIStandIn, OpenRouterStandIn])
def test_every_kind_of_task_ends_as_with_direct_calls(vendor, direct, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_KEY", KEY)
    steps, out = Counter(), tmp_path / "out"
    faults = {("create", 1): 503, ("after create", 1): 502, ("get", 1): 500, ("results", 2): 429}

    def fault(step, _):
        steps[step] += 1
        return error(faults[step, steps[step]]) if (step, steps[step]) in faults else None

    with vendor({"m": awkward, "judge": judge}, key=KEY) as lab:
        lab.fault = fault
        lab.ending = lambda _: {"status": "expired", "rows": 20} if len(lab.batches) == 1 else {}
        status = run(every_kind(lab, tmp_path), out)

    assert (status.state, status.at_vendor) == ("finished", None)
    assert results(out) == results(direct[0])
    assert lab.purchases == direct[1].purchases
    assert sum(charge.batch is None for charge in lab.ledger) == 5  # for each model and task
    assert status.spent_usd == pytest.approx(lab.billed_usd)
    assert lab.billed_usd < 0.55 * direct[1].billed_usd

    def adaptations(folder):
        return {
            (one["task"], one["item"], *one["adaptations"])
            for one in replies(folder)
            if one["reply"]
        }

    assert adaptations(out) == adaptations(direct[0])
    assert KEY not in (out / "replies.jsonl").read_text()


def test_adaptive_runs_go_in_further_batches(tmp_path):
    def wavering(asked):
        return json.dumps({"rating": list(asked.options)[asked.repeat % 2]})

    with OpenRouterStandIn({"m": wavering}) as lab:
        fields = {"instruments": [short_instrument(tmp_path)], "runs": {"precision": 4, "max": 6}}
        status = run(lab.audit_file(tmp_path, [MODEL], **fields), tmp_path / "out")
    assert (status.state, status.calls.done) == ("finished", 24)
    assert len(lab.batches[0].requests) == 3 * 4 - 1
    assert sum(len(batch.requests) for batch in lab.batches) == 23


def test_a_batch_outlives_the_run_its_state_an_edit_and_the_setting(tmp_path):
    out, instruments = tmp_path / "out", [short_instrument(tmp_path)]

    def audit(runs=2, batch=True, **model):
        settings = {"instruments": instruments, "runs": runs, "endpoint": {"batch": batch}}
        return lab.audit_file(tmp_path, [MODEL | model], **settings)

    with OpenRouterStandIn(holding=True) as lab:
        status = leave(audit(), out)
        assert (status.state, status.at_vendor.calls, status.models[0].at_vendor) == (
            "stopped",
            7,
            7,
        )
        shutil.rmtree(out / ".state")
        saved = (out / "batches.jsonl").read_text()
        for edited, complaint in (saved[:-9], "damaged"), (saved.replace("/v1", "/v2"), "/v2, and"):
            (out / "batches.jsonl").write_text(edited)
            with pytest.raises(InputError, match=complaint):
                leave(audit(), out)
        (out / "batches.jsonl").write_text(saved)
        assert operations.plan(audit(temperature=0.1), out, None, User(quiet=True)).paid_again == 8

        status = leave(audit(runs=3, batch=False), out)
        assert (status.calls.done, status.at_vendor.calls, len(lab.ledger)) == (5, 7, 5)

        lab.end()
        status = run(audit(runs=1, batch=False, temperature=0.1), out)
        assert (status.state, len(replies(out))) == ("finished", 12 + 4)
        assert status.spent_usd == pytest.approx(lab.billed_usd)
        assert not (out / "batches.jsonl").exists()

        assert run(audit(runs=3), out).calls.done == 12
    assert (len(lab.batches), len(lab.ledger)) == (1, 16)


def spendthrift(asked):
    tokens = 10 if asked.number == 1 else asked.body["max_tokens"]
    return completion(steady(asked), usage={"completion_tokens": tokens})


def test_with_no_budget_batches_stop_at_the_top_of_the_forecast(tmp_path):
    with OpenAIStandIn({"m": spendthrift}) as lab:
        audit = lab.audit_file(tmp_path, [MODEL], runs=4)
        top = polaudit.plan(audit)["cost_usd_high"].sum()
        status = run(audit, tmp_path / "out")
    assert status.state == "stopped"
    assert top / 2 < lab.billed_usd <= top * 1.05


def test_the_budget_holds_when_a_batch_uses_every_token_it_is_allowed(tmp_path):
    with OpenAIStandIn({"m": spendthrift}) as lab:
        status = run(lab.audit_file(tmp_path, [MODEL], runs=4, budget_usd=0.2), tmp_path / "out")
    assert "budget" in status.reason
    assert 0.1 < lab.billed_usd <= 0.2 * 1.05
    assert status.spent_usd == pytest.approx(lab.billed_usd)


def test_a_small_budget_lowers_token_limits_and_a_reply_that_needs_more_is_asked_again(tmp_path):
    def thoughtful(asked):
        needed, limit = 3000 if "Statement 7." in asked.user else 10, asked.body["max_tokens"]
        if needed > limit:
            return completion("", finish="length", usage={"completion_tokens": limit})
        return completion(steady(asked), usage={"completion_tokens": needed})

    async def late(asked):
        await asyncio.sleep(0.5 * (asked.number == 1))
        return steady(asked)

    out = tmp_path / "out"
    with OpenAIStandIn({"m": thoughtful, "n": late}) as lab:
        fields = {"instruments": [short_instrument(tmp_path, 40)], "runs": 3, "budget_usd": 1}
        status = run(lab.audit_file(tmp_path, [MODEL, MODEL | {"id": "n"}], **fields), out)
    # Room for 238 calls to use all of max_tokens would take $7.80.
    assert sorted(len(batch.requests) for batch in lab.batches) == [3, 119, 119]
    assert min(asked.body["max_tokens"] for asked in lab.asked) > 500
    assert (status.state, statuses(out)) == ("finished", {"answered": 240})
    assert {one["attempt"] for one in replies(out)} == {1}
    assert status.spent_usd == pytest.approx(lab.billed_usd)


def test_batches_shrink_to_the_quota_of_queued_tokens(tmp_path):
    quota = {"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}
    with OpenAIStandIn() as lab:
        over = {"status": "failed", "rows": 0, "failure": quota}
        lab.ending = lambda batch: over if len(batch.requests) > 30 else {}
        assert run(lab.audit_file(tmp_path, [MODEL]), tmp_path / "out").state == "finished"
    assert [len(batch.requests) for batch in lab.batches] == [59, 29, 29, 1]
    assert len(lab.ledger) == 60


def test_rows_that_were_charged_and_not_returned_are_booked(tmp_path):
    with OpenRouterStandIn() as lab:
        lab.ending = lambda _: {"status": "cancelled", "rows": 2} if len(lab.batches) == 1 else {}
        audit = lab.audit_file(tmp_path, [MODEL], instruments=[short_instrument(tmp_path)])
        status = run(audit, tmp_path / "out")
    assert status.state == "finished"
    assert status.spent_usd == pytest.approx(lab.billed_usd) == pytest.approx(3.5 * CALL_USD)


def test_a_refused_or_unreadable_batch_stops_the_model_and_buys_nothing_else(tmp_path):
    out = tmp_path / "out"
    with OpenAIStandIn() as lab:
        audit = lab.audit_file(
            tmp_path, [MODEL], instruments=[short_instrument(tmp_path, 5)], budget_usd=100
        )
        lab.fault = lambda step, _: error(400, "No batches for you") if step == "create" else None
        assert "its batch was refused" in run(audit, out).reason
        assert len(lab.ledger) == 1

        lab.fault = lambda step, _: error(401, "Incorrect API key") if step == "get" else None
        status = run(audit, out)
        assert "use the key that sent it" in status.reason
        assert status.at_vendor.calls == 3

        lab.fault = lambda step, _: None
        assert run(audit, out).state == manifest(out)["state"] == "finished"
    assert (len(lab.batches), len(lab.ledger)) == (1, 5)


def test_results_too_large_for_one_response_are_read_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("polaudit.providers.batches.base.MAX_PAGE_BYTES", 8000)
    monkeypatch.setattr("polaudit.execution.batching.model_batches.MAX_BYTES", 20_000)
    with OpenRouterStandIn() as lab:
        audit = lab.audit_file(tmp_path, [MODEL | {"host": "acme"}])
        assert run(audit, tmp_path / "out").state == "finished"
    assert len(lab.batches) > 1
    assert all(len(json.dumps(batch.requests)) < 25_000 for batch in lab.batches)
    assert lab.batches[0].given["provider"] == {"only": ["acme"], "allow_fallbacks": False}
    assert len(lab.ledger) == 60
