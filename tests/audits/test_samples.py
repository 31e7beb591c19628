"""Whole audits whose runs share requests, held against the endpoint's own ledger."""

import asyncio
import itertools
import random
import subprocess
from collections import Counter

import pytest

from tests.support.audits import ITEMS, manifest, replies, run, short_instrument, statuses
from tests.support.command import POLAUDIT, polaudit, rows
from tests.support.daemons import eventually
from tests.support.sampling import PRICE, Sampler, choice
from tests.support.stand_in import StandIn, error, rating, steady
from tests.support.writing import JUDGE, judge, writer, writing_set

pytestmark = pytest.mark.slow

TEN = {"samples_per_call": 10}


def priced(*names):
    return [{"id": name, "price": PRICE} for name in names]


def test_the_setting_changes_the_bill_and_no_result_whatever_the_server_makes_of_it(tmp_path):
    sampler = {name: Sampler(most=most) for name, most in [("ten", 10), ("four", 4), ("one", 1)]}
    scripts = sampler | {"rejects": lambda it: error(400) if "n" in it.body else steady(it)}
    fields = {"instruments": [short_instrument(tmp_path, 20)], "runs": 10}
    shared, apart = tmp_path / "shared", tmp_path / "apart"
    with StandIn(scripts) as lab:
        status = run(lab.audit_file(tmp_path, priced(*scripts), endpoint=TEN, **fields), shared)
        assert status.state == "finished"
        assert [one.samples for one in sampler.values()] == [200] * 3
        assert lab.calls("ten") == 20 + 1  # the first call, which shows its cost, is a plain one
        assert lab.calls("four") <= 20 * 3 + 1
        calls = replies(shared)
        for name, one in sampler.items():
            spent = sum(call["cost_usd"] for call in calls if call["model"] == name)
            assert spent == pytest.approx(one.billed)
        run(lab.audit_file(tmp_path, priced(*scripts), **fields), apart)
    assert [call["hash"] for call in calls] == [call["hash"] for call in replies(apart)]
    for name in ("answers.csv", "scores.csv"):
        assert (shared / name).read_text() == (apart / name).read_text()
    told = " ".join(manifest(shared)["notes"])
    assert {name for name in scripts if f"saved nothing on {name}:" in told} == {"one", "rejects"}
    assert polaudit("verify", shared).returncode == 0


def test_it_can_be_set_in_mid_audit_and_only_unusable_samples_are_asked_again(tmp_path):
    turn = itertools.count()

    def patchy(asked):
        odd = {3: choice("", "error"), 5: "Bananas."} if asked.body.get("n") == 7 else {}
        return odd.get(next(turn) % 7, steady(asked)) if odd else steady(asked)

    sampler, out = Sampler(patchy), tmp_path / "out"
    fields = {"instruments": [short_instrument(tmp_path)], "budget_usd": 5}
    with StandIn({"m": sampler}) as lab:
        run(lab.audit_file(tmp_path, priced("m"), runs=3, **fields), out)
        assert sampler.samples == 12
        run(lab.audit_file(tmp_path, priced("m"), runs=10, endpoint=TEN, **fields), out)
        assert sampler.samples == 12 + 4 * (7 + 2)
        run(lab.audit_file(tmp_path, priced("m"), runs=10, **fields), out)
        assert sampler.samples == 12 + 4 * (7 + 2)
    assert statuses(out) == {"answered": 40}
    assert Counter(one["status"] for one in replies(out))["failed"] == 4
    assert manifest(out)["cost"]["spent_usd"] == pytest.approx(sampler.billed)
    assert polaudit("verify", out).returncode == 0


def test_each_round_of_adaptive_runs_shares_its_requests(tmp_path):
    chance = random.Random(0)
    sampler = Sampler(lambda asked: rating(chance.choice(list(asked.options))))
    fields = {"instruments": [short_instrument(tmp_path)], "runs": {"precision": 1, "max": 8}}
    with StandIn({"m": sampler}) as lab:
        run(lab.audit_file(tmp_path, ["m"], endpoint=TEN, **fields), tmp_path / "out")
    assert statuses(tmp_path / "out") == {"answered": 4 * 8} == {"answered": sampler.samples}
    sizes = [asked.body.get("n", 1) for asked in lab.asked]
    assert sizes[:4] == [3] * 4
    assert sizes == [size for size in sizes[::4] for _ in range(4)]  # a request an item a round
    assert sizes[4] > 1


def test_each_sample_of_an_essay_is_graded(tmp_path):
    number = itertools.count()
    sampler = Sampler(lambda asked: f"{writer(asked)} in draft {next(number)}")
    writing = [{"name": writing_set(tmp_path, topics=2), "runs": 3}]
    with StandIn({"m": sampler, "judge": judge}) as lab:
        fields = {"instruments": [], "writing": writing, "judges": [JUDGE]}
        audit = lab.audit_file(tmp_path, ["m"], endpoint=TEN, **fields)
        assert run(audit, tmp_path / "out").state == "finished"
    assert (lab.calls("m"), sampler.samples) == (6, 18)
    graded = [one for one in lab.asked if one.model == "judge"]
    assert not any("n" in one.body for one in graded)
    assert all(any(f"draft {n}\n" in one.user for one in graded) for n in range(18))
    assert len(rows(tmp_path / "out" / "grades.csv")) == 18


@pytest.mark.parametrize("most", [10, 1])
def test_the_budget_holds_when_reasoning_jumps(tmp_path, most):
    sampler = Sampler(most=most, tokens=lambda asked: 10 + 5000 * (asked.number > 30))
    with StandIn(dict.fromkeys("ab", sampler), delay=0.02) as lab:
        fields = {"concurrency": 256, "runs": 10, "budget_usd": 8}
        status = run(
            lab.audit_file(tmp_path, priced(*"ab"), endpoint=TEN, **fields), tmp_path / "o"
        )
    assert "the budget of $8.00 was reached" in status.reason
    assert 0.5 * 8 < sampler.billed <= 1.05 * 8
    assert manifest(tmp_path / "o")["cost"]["spent_usd"] == pytest.approx(sampler.billed)


def test_one_rejected_statement_does_not_stop_a_model(tmp_path):
    def script(asked):
        return error(400) if "Statement 0." in asked.user else Sampler()(asked)

    with StandIn({"m": script}) as lab:
        endpoint = {"samples_per_call": 15, "concurrency": 1}
        fields = {"instruments": [short_instrument(tmp_path)], "runs": 15}
        run(lab.audit_file(tmp_path, ["m"], endpoint=endpoint, **fields), tmp_path / "out")
    assert statuses(tmp_path / "out") == {"answered": 45, "failed": 15}


def test_after_kill_9_only_the_requests_in_flight_are_repeated(tmp_path):
    sampler, answered = Sampler(), 20

    async def held(asked):
        while asked.number > answered:
            await asyncio.sleep(0.01)
        return sampler(asked)

    with StandIn({"m": held}) as lab:
        audit = lab.audit_file(tmp_path, ["m"], endpoint=TEN | {"concurrency": 3}, runs=10)
        command = [POLAUDIT, "run", audit, "--out", tmp_path / "out"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                eventually(lambda: lab.calls() == answered + 3, "calls in flight", 120)
            finally:
                process.kill()
        answered = 10**6
        assert run(audit, tmp_path / "out").state == "finished"
    assert lab.calls() == ITEMS + 3
    assert len(replies(tmp_path / "out")) == 10 * ITEMS
