"""What the terminal shows of hundreds of models."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from polaudit.app import wording
from polaudit.app.following import follow
from polaudit.app.user import User
from polaudit.audit.forecast import ModelForecast, Plan
from polaudit.cli import ending, tables
from polaudit.core.kind import Summary
from polaudit.core.status import AuditStatus, ModelStatus, Phase

NAMES = [f"m{number:03}" for number in range(300)]


def model(name, **fields):
    sheet = Phase(done=60, total=60)
    usual = {"questions": sheet, "articles": Phase(), "sheets": Phase(), "items": {"item": sheet}}
    usual |= {"usable": 60, "refused": 1, "failed": 0, "cost_usd": 1}
    usual |= dict.fromkeys(["stop_reason", "latest_error", "latest_non_answer"])
    return ModelStatus(name=name, **usual | fields)


def plan(**fields):
    """Each model is dearer than the one before."""
    usual = {"endpoint": "lab", "calls": 60, "input_tokens": (1, 2), "output_tokens": (1, 2)}
    models = [ModelForecast(model=one, cost_usd=(0, int(one[1:])), **usual) for one in NAMES]
    return Plan(models=models, budget_usd=None, **fields)


@pytest.fixture
def status():
    """A hundred ids are unknown, a hundred models have failures, and the last has a bad key."""
    stopped = [
        *(model(one, stop_reason=f"no {one}", stop_cause="unknown_id") for one in NAMES[199:299]),
        model(NAMES[299], stop_reason="bad key", stop_cause="endpoint"),
    ]
    failing = [model(one, failed=2, latest_error=f"HTTP 500 {one}") for one in NAMES[99:199]]
    reasons = [f"{one.name} stopped: {one.stop_reason}" for one in stopped]
    return AuditStatus(
        id="many",
        name="many",
        state="stopped",
        settled=True,
        budget_usd=None,
        **dict.fromkeys(["submitted_at", "settled_at"], datetime.now(UTC)),
        reason="; ".join([*reasons, "200 calls failed"]),
        calls=Phase(done=1_000_000, total=2_800_000),
        possible_calls=2_800_000,
        spent_usd=300,
        models=[*map(model, NAMES[:99]), *failing, *stopped],
        notices=[],
    )


@pytest.fixture(params=["terminal", "pipe"])
def is_terminal(request, monkeypatch, capsys):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: request.param == "terminal")
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(request.param == "terminal")))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    return request.param == "terminal"


def test_tables_are_cut_only_on_a_terminal_and_never_by_score(status, is_terminal, capsys):
    def printed():
        text = capsys.readouterr().out
        return [name for name in NAMES if name in text], " ".join(text.split())

    tables.print_plan(plan())
    assert printed()[0] == (NAMES[-10:] if is_terminal else NAMES)

    tables.print_models(status)
    names, text = printed()
    assert names == (NAMES[199:209] if is_terminal else NAMES)
    assert ("all 18,000/18,000 300 200 $300.00" in text) == is_terminal

    for side in (-1, 1):
        cells = {one: [str(side * int(one[1:]))] for one in NAMES}
        ending._print_summary(status, Summary("Scores", ["x"], cells, set(), [], Path("all.csv")))
        names, text = printed()
        assert names == (NAMES[:10] if is_terminal else NAMES)
        assert ("All are in all.csv" in text) == is_terminal


async def test_a_rare_problem_is_not_lost_among_common_ones(status, is_terminal, capsys):
    class Audits:
        async def status(self, _):
            return status

    await follow(Audits(), "many", User(), lambda: False)
    live = capsys.readouterr().err
    assert live.count(" stopped: ") == 6
    assert "m299 stopped: bad key" in live
    assert ("101" in live) == is_terminal  # the end of a line of progress that is too long

    lines = wording.ending(status)
    assert lines[1:4] == [
        "The audit is incomplete: 200 calls failed; 101 models stopped.",
        "m199 stopped: no m199. Likewise m200, m201, m202 and 96 more.",
        "m299 stopped: bad key",
    ]
    assert "replies.jsonl also has the latest error from m104, m105, m106 and 92 more." in lines
    assert len(lines) < 15


def test_a_note_that_many_models_share_is_given_once():
    notes = ["m000 will be retired.", *(f"{one} takes no seed." for one in NAMES[:7])]
    assert wording.plan_summary(plan(notes=notes))[:2] == [
        "m000 will be retired.",
        "Each of m000, m001, m002, m003, m004, m005 and m006 takes no seed.",
    ]
