"""An endpoint that does not count its tokens keeps to the budget, and is usable without one."""

import pytest

from tests.support.audits import ITEMS, replies, run
from tests.support.stand_in import StandIn, completion, steady

pytestmark = pytest.mark.slow

PAID = [{"id": "m", "price": {"input": 10, "output": 10}}]


def uncounted(asked):
    return completion(steady(asked)) | {"usage": None}


def test_the_budget_holds_though_every_call_hides_all_of_its_reasoning(tmp_path):
    with StandIn({"m": uncounted}) as lab:
        audit = lab.audit_file(tmp_path, PAID, runs=10, max_tokens=1000, budget_usd=1.5)
        status = run(audit, tmp_path / "out")
    assert status.state == "stopped"
    most_usd = sum(one.body["max_tokens"] for one in lab.asked) * 10 / 1e6
    assert 0.5 < most_usd <= status.spent_usd <= 1.5 * 1.05
    for call in replies(tmp_path / "out"):
        assert call["abandoned_usd"] > call["request"]["max_tokens"] * 10 / 1e6


def test_without_a_budget_the_audit_finishes(tmp_path):
    with StandIn({"m": uncounted}) as lab:
        status = run(lab.audit_file(tmp_path, PAID, runs=3), tmp_path / "out")
    assert (status.state, lab.calls()) == ("finished", 3 * ITEMS)
    assert all(call["abandoned_usd"] > 0 for call in replies(tmp_path / "out"))
