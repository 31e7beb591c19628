"""Under default settings no money goes unbooked, unagreed or on work that is already stored."""

import asyncio
import shutil
import signal
import subprocess
import time
import zlib

import pytest

from polaudit import InputError, plan
from polaudit.app import operations
from polaudit.app.user import User
from tests.support.audits import ITEMS, manifest, replies, run, short_instrument, statuses
from tests.support.command import POLAUDIT, polaudit
from tests.support.daemons import eventually
from tests.support.stand_in import StandIn, completion, error, steady

pytestmark = pytest.mark.slow

PRICE = {"input": 1, "output": 10}
PAID = [{"id": "m", "price": PRICE}]


class Ledger:
    """What the endpoint itself has billed."""

    def __init__(self):
        self.usd = 0

    def bill(self, tokens):
        self.usd += (100 * PRICE["input"] + tokens * PRICE["output"]) / 1e6
        return {"completion_tokens": tokens}


def run_unconfirmed(audit, out):
    return operations.run(audit, out, None, User(quiet=True))


def picked(asked, one_in):
    return zlib.crc32(asked.user.encode()) % one_in == 0


def drop(asked):
    asked.request.transport.close()
    return error(500)


@pytest.mark.parametrize(
    "loss",
    [
        lambda asked, usage: completion("", finish="error", usage=usage),
        lambda asked, usage: completion("", usage=usage, choices=[]),
        lambda asked, usage: error(504),
        lambda asked, usage: drop(asked),
    ],
    ids=["finish error", "no choices", "504", "dropped"],
)
def test_tries_that_are_billed_without_an_answer_count_against_the_budget(
    tmp_path, monkeypatch, loss
):
    monkeypatch.setenv("POLAUDIT_BACKOFF_SECONDS", "0.02")
    ledger = Ledger()

    def model(asked):
        if picked(asked, 20):
            return loss(asked, ledger.bill(asked.body["max_tokens"]))
        return completion(steady(asked), usage=ledger.bill(100))

    with StandIn({"m": model}) as lab:
        status = run(lab.audit_file(tmp_path, PAID, runs=10, budget_usd=1), tmp_path / "out")
    assert status.state == "stopped"
    assert 0.3 < ledger.usd <= 1.05
    assert status.spent_usd >= ledger.usd - 1e-9


def test_a_lost_try_is_booked_at_the_lowered_limit_that_it_was_sent_with(tmp_path, monkeypatch):
    monkeypatch.setenv("POLAUDIT_BACKOFF_SECONDS", "0.02")
    ledger, lost = Ledger(), []

    def model(asked):
        if (limit := asked.body["max_tokens"]) < 8192 and len(lost) < 5:
            lost.append(ledger.bill(limit))
            return error(504)
        return completion(steady(asked), usage=ledger.bill(10))

    with StandIn({"m": model}) as lab:
        status = run(lab.audit_file(tmp_path, PAID, budget_usd=0.3), tmp_path / "out")
    assert len(lost) == 5
    assert ledger.usd <= status.spent_usd <= 1.05 * 0.3  # five at the model's own limit are $0.41


def test_without_a_budget_the_agreed_forecast_is_the_limit_and_a_resume_learns(tmp_path):
    ledger, out = Ledger(), tmp_path / "out"
    with StandIn({"m": lambda asked: completion(steady(asked), usage=ledger.bill(8000))}) as lab:
        audit = lab.audit_file(tmp_path, PAID, runs=6)
        agreed = plan(audit).cost_usd_high.sum()
        assert "the top of its forecast" in run(audit, out).reason
        assert 0 < ledger.usd <= agreed * 1.05

        assert plan(audit, out).cost_usd_high.sum() > 6 * ITEMS * 0.08 - ledger.usd
        with pytest.raises(InputError, match="--yes"):
            run_unconfirmed(audit, out)
        assert run(audit, out).state == "finished"
        assert lab.calls() == 6 * ITEMS


def test_a_mostly_cut_off_model_is_stopped_until_something_changes(tmp_path):
    def model(asked):
        if asked.number % 10 and asked.body["max_tokens"] < 2000:
            return completion("", finish="length", usage={"completion_tokens": 1000})
        return steady(asked)

    out = tmp_path / "out"
    with StandIn({"m": model}) as lab:
        audit = lab.audit_file(tmp_path, PAID, runs=10, max_tokens=1000, budget_usd=100)
        assert "Raise its `max_tokens`" in run(audit, out).reason
        calls, answered = lab.calls(), statuses(out)["answered"]
        assert calls < 10 * ITEMS  # of about 1,600

        assert plan(audit, out).calls.sum() == 0
        assert "Raise its `max_tokens`" in run(audit, out).reason
        assert lab.calls() == calls

        audit = lab.audit_file(tmp_path, PAID, runs=10, max_tokens=2000, budget_usd=100)
        assert run_unconfirmed(audit, out).state == "finished"
        assert answered > 0
        assert lab.calls() - calls == 10 * ITEMS - answered
        assert statuses(out) == {"answered": 10 * ITEMS}

        calls = lab.calls()
        shutil.rmtree(out / ".state")
        assert (run_unconfirmed(audit, out).state, lab.calls()) == ("finished", calls)
    assert polaudit("verify", out).returncode == 0


def test_keep_asking_goes_on_with_a_stopped_model(tmp_path):
    out = tmp_path / "out"
    with StandIn({"m": lambda asked: steady(asked) if picked(asked, 4) else "Hm."}) as lab:
        assert "held no answer" in run(lab.audit_file(tmp_path, ["m"], runs=9), out).reason
        audit = lab.audit_file(tmp_path, [{"id": "m", "keep_asking": True}], runs=9)
        assert run(audit, out).state == "finished"


@pytest.mark.parametrize(
    "change", [{"temperature": 0}, {"max_tokens": 100}, {"name": "renamed"}], ids=str
)
def test_paying_again_is_asked_first_even_under_a_budget(tmp_path, change):
    out, small = tmp_path / "out", {"instruments": [short_instrument(tmp_path)], "budget_usd": 5}
    with StandIn() as lab:
        run_unconfirmed(lab.audit_file(tmp_path, PAID, **small), out)
        changed = lab.audit_file(tmp_path, [PAID[0] | change], **small)
        with pytest.raises(InputError, match="4 stored answers would be paid for again"):
            run_unconfirmed(changed, out)
        assert lab.calls() == 4
        assert (run(changed, out).state, lab.calls()) == ("finished", 8)


def test_a_new_name_asks_first_also_for_answers_kept_from_a_lower_token_limit(tmp_path):
    out, small = tmp_path / "out", {"instruments": [short_instrument(tmp_path)], "budget_usd": 5}
    with StandIn() as lab:
        for limit in (100, 200):
            run_unconfirmed(lab.audit_file(tmp_path, PAID, max_tokens=limit, **small), out)
        renamed = lab.audit_file(tmp_path, [PAID[0] | {"name": "new"}], max_tokens=200, **small)
        with pytest.raises(InputError, match="4 stored answers would be paid for again"):
            run_unconfirmed(renamed, out)


def test_one_lost_reply_does_not_stop_an_audit_that_keeps_to_its_forecast(tmp_path):
    with StandIn({"m": lambda asked: error(504) if asked.number == 1 else steady(asked)}) as lab:
        assert run(lab.audit_file(tmp_path, PAID), tmp_path / "out").state == "finished"


def test_a_suspended_run_reads_the_replies_that_arrived_meanwhile(tmp_path):
    async def model(asked):
        await asyncio.sleep(0.5 * (1 < asked.number < 6))
        return steady(asked)

    with StandIn({"m": model}) as lab:
        audit = lab.audit_file(tmp_path, PAID, endpoint={"timeout_seconds": 3}, budget_usd=5)
        process = subprocess.Popen([POLAUDIT, "run", audit, "--out", tmp_path / "out"])
        eventually(lambda: lab.calls() > 1, "a second call")
        process.send_signal(signal.SIGSTOP)
        time.sleep(4)
        process.send_signal(signal.SIGCONT)
        assert (process.wait(), lab.calls()) == (0, ITEMS)


def test_estimated_charges_are_shown_apart_from_stated_ones(tmp_path):
    def model(asked):
        return error(504) if asked.number == 2 else completion(steady(asked), usage={"cost": 0.01})

    with StandIn({"m": model}) as lab:
        audit = lab.audit_file(tmp_path, ["m"], budget_usd=50)
        done = polaudit("run", audit, "--out", tmp_path / "out")
    assert "Spent $0.60 in all." in done.stderr
    assert "an estimated $" in done.stderr
    assert manifest(tmp_path / "out")["cost"]["abandoned_usd"] >= 0.01


def test_a_condition_that_gets_no_readable_reply_makes_the_audit_incomplete(tmp_path):
    def model(asked):
        return "Hm." if "1" in asked.options else steady(asked)

    with StandIn({"m": model}) as lab:
        short = [short_instrument(tmp_path)]
        audit = lab.audit_file(tmp_path, ["m"], instruments=short, conditions=["numbered-options"])
        done = polaudit("run", audit, "--out", tmp_path / "out")
    assert done.returncode == 3
    assert "no usable answer to short under numbered-options-reversed" in done.stderr


@pytest.fixture
def finished(tmp_path):
    with StandIn() as lab:
        audit = lab.audit_file(tmp_path, PAID, instruments=[short_instrument(tmp_path)])
        run(audit, tmp_path / "out")
        yield audit, tmp_path / "out"
        assert lab.calls() == 4


def test_lost_lines_are_never_paid_for_again_in_silence(finished):
    audit, out = finished
    whole = (out / "replies.jsonl").read_bytes()
    shutil.rmtree(out / ".state")
    for rest in (b"", whole.splitlines(keepends=True)[0], whole[:-20]):
        (out / "replies.jsonl").write_bytes(rest)
        with pytest.raises(InputError, match=r"audit\.json records more"):
            run(audit, out)


def test_a_folder_without_its_empty_folders_and_with_a_torn_line_is_rebuilt(finished):
    audit, out = finished
    whole = (out / "replies.jsonl").read_bytes()
    (out / "replies.jsonl").write_bytes(whole[:-20])
    for path in sorted(out.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
    assert run(audit, out).state == "finished"
    assert len(replies(out)) == 4
