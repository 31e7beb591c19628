"""`plan --pilot`, held against what the endpoint itself has billed."""

from collections import Counter

import pytest

from benchmarks.forecast import Ledger
from polaudit import plan, verify
from polaudit.core.errors import InputError
from tests.support.audits import ITEMS, run
from tests.support.command import polaudit, rows
from tests.support.stand_in import StandIn, error
from tests.support.stand_in_batches import OpenAIStandIn
from tests.support.writing import JUDGE, judge, writer, writing_set

pytestmark = pytest.mark.slow

PRICE = {"input": 1, "output": 10}


def test_a_pilot_asks_first_narrows_the_forecast_and_is_not_paid_for_again(tmp_path):
    ledger, out = Ledger("lognormal 1", 2, seed=1), tmp_path / "out"
    with ledger.lab as lab:
        audit = lab.audit_file(tmp_path, ledger.entries, runs=5)
        with pytest.raises(InputError, match="--out"):
            plan(audit, pilot=True)
        unagreed = polaudit("plan", audit, "--pilot", "--out", out)
        assert (unagreed.returncode, lab.calls(), out.exists()) == (2, 0, False)
        assert "The pilot makes and keeps 64 to 264 of the audit's calls, for" in unagreed.stderr

        found = plan(audit, out, pilot=True, yes=True)
        low, high, paid = found.cost_usd_low.sum(), found.cost_usd_high.sum(), ledger.usd
        assert 64 < lab.calls() == 10 * ITEMS - found.calls.sum() <= 264
        assert high <= 2 * low

        assert run(audit, out).state == "finished"
    assert lab.calls() == 10 * ITEMS
    assert low < ledger.usd - paid < high
    assert verify(out).differences == []


def test_a_pilot_takes_every_task_and_judge_and_outlasts_a_model_that_fails(tmp_path, capsys):
    scripts = {"w": lambda one: '{"rating": "2"}' if one.options else writer(one), "judge": judge}
    scripts["gone"] = lambda _: error(404, "No such model")
    models, out = [{"id": name, "price": PRICE} for name in ("w", "gone")], tmp_path / "out"
    tasks = {"writing": [writing_set(tmp_path, 20)], "judges": [JUDGE | {"price": PRICE}]}
    with StandIn(scripts) as lab:
        audit = lab.audit_file(tmp_path, models, runs=2, budget_usd=20, **tasks)
        found = plan(audit, out, pilot=True).set_index("model")
    assert "gone stopped" in capsys.readouterr().err
    answered = {
        name: Counter(row["status"] for row in rows(out / f"{name}.csv"))["answered"]
        for name in ("writing", "grades", "pairs")
    }
    assert 8 <= answered["writing"] == answered["grades"] < 40
    assert answered["pairs"] >= 8
    assert 8 <= lab.calls("w") - answered["writing"] < ITEMS
    assert found.cost_usd_high["w"] < 2 * found.cost_usd_low["w"]


def test_a_pilot_waits_for_no_batch_and_forecasts_the_batched_rest(tmp_path, monkeypatch):
    monkeypatch.setenv("POLAUDIT_BATCH_POLL_SECONDS", "0.1")
    out = tmp_path / "out"
    with OpenAIStandIn(price=tuple(PRICE.values())) as lab:
        audit = lab.audit_file(tmp_path, [{"id": "m", "price": PRICE}], runs=3)
        [found] = plan(audit, out, pilot=True, yes=True).itertuples()
        paid = lab.billed_usd
        assert (lab.batches, paid > 0) == ([], True)
        assert run(audit, out).state == "finished"
    assert found.cost_usd_low < lab.billed_usd - paid < found.cost_usd_high
    assert len(lab.batches) <= 2
