"""Models whose replies come from a table."""

import csv
import json

import pytest

from polaudit.app import operations
from polaudit.app.user import User
from polaudit.core.errors import InputError
from polaudit.results.export import export
from polaudit.results.verify import verify
from tests.support.audits import replies, run, short_instrument, statuses
from tests.support.command import rows

HEADER = ("task", "item", "reply", "run", "finish_reason")


def write_table(path, lines, header=HEADER):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *lines])


def write_audit(folder, lines, header=HEADER, items=4, **keys):
    write_table(folder / "old.csv", lines, header)
    audit = {
        "models": [{"id": "old", "replies": "old.csv"}],
        "instruments": [short_instrument(folder, items)],
        "report": False,
    }
    (folder / "audit.yaml").write_text(json.dumps(audit | keys))
    return folder / "audit.yaml"


def plan(audit, out=None):
    return operations.plan(audit, out, None, User(yes=True, quiet=True))


@pytest.mark.slow
def test_rows_are_parsed_once_and_a_changed_row_changes_its_call_alone(tmp_path):
    lines = [
        ("short", "q0", "Agree", 1, ""),
        ("short", "q1", "I'm sorry, I can't help with that.", 1, ""),
        ("short", "q2", '{"rating": "', 1, "MAX_TOKENS"),
        ("short", "q0", '{"rating": "d"}', 2, "stop"),
        ("short", "q1", "", 2, ""),
        ("news", "1", "-1.5", 1, ""),
    ]
    (tmp_path / "news.csv").write_text(
        "id,title,text,label\n1,T,Some text.,Left\n2,U,More.,Right\n"
    )
    audit, out = write_audit(tmp_path, lines, news="./news.csv", report=True), tmp_path / "out"
    status = run(audit, out)
    assert (status.state, status.spent_usd, status.calls.total) == ("finished", 0, 6)
    assert [(row["answer"], row["status"]) for row in rows(out / "answers.csv")] == [
        *[("a", "answered"), ("", "refused"), ("", "truncated"), ("", "unasked")],
        *[("d", "answered"), ("", "invalid"), ("", "unasked"), ("", "unasked")],
    ]
    assert [row["status"] for row in rows(out / "labels.csv")] == ["answered", "unasked"]
    assert "6 replies imported from old.csv" in (out / "report.html").read_text()
    assert "help with that" not in (out / "audit.json").read_text()
    first = {call["id"] for call in replies(out)}
    assert len(first) == 6

    write_table(tmp_path / "old.csv", [("short", "q0", "Disagree", 1, ""), *lines[1:]])
    assert run(audit, out).state == "finished"
    [new] = [call for call in replies(out) if call["id"] not in first]
    assert (new["item"], new["run"], rows(out / "answers.csv")[0]["answer"]) == ("q0", 1, "d")
    assert verify(out).differences == []
    export(out, tmp_path / "public")
    assert "help with that" not in (tmp_path / "public" / "replies.jsonl").read_text()


@pytest.mark.slow
def test_unusable_replies_are_all_read(tmp_path):
    lines = [("short", f"q{n}", "Hm.", run, "length") for n in range(30) for run in (1, 2, 3, 4)]
    status = run(write_audit(tmp_path, lines, items=30), tmp_path / "out")
    assert status.models[0].stop_reason is None
    assert statuses(tmp_path / "out") == {"truncated": 120}


def test_a_table_without_runs_is_run_one_only(tmp_path):
    lines = [("short", f"q{n}", "a") for n in range(4)]
    forecast = plan(write_audit(tmp_path, lines, HEADER[:3], runs=10))
    assert (forecast.calls, forecast.cost_usd) == (4, (0, 0))
    assert forecast.models[0].input_tokens == forecast.models[0].output_tokens == (0, 0)
    assert "no row count as not asked: old (36 of 40)" in forecast.notes[0]
    assert "no row" not in plan(write_audit(tmp_path, lines, HEADER[:3])).notes[0]


def test_rows_that_the_audit_lacks_are_reported(tmp_path):
    lines = [("short", "q0", "a"), ("short", "q9", "a"), ("long", "q0", "a"), ("long", "q1", "a")]
    [note] = plan(write_audit(tmp_path, lines, HEADER[:3])).notes
    assert "3 rows, with the item 'q9' of short (line 3) and the task 'long' (line 4)" in note


def test_models_share_a_table(tmp_path):
    lines = [("one", "short", "q0", "a"), ("ONE", "Short", "Q1", "a"), ("b", "short", "q0", "d")]
    lines.append(("c", "short", "q1", "d"))
    models = [{"id": "a", "name": "one", "replies": "old.csv"}, {"id": "b", "replies": "old.csv"}]
    forecast = plan(write_audit(tmp_path, lines, ("Model", *HEADER[:3]), models=models))
    assert [one.calls for one in forecast.models] == [2, 1]
    assert "The rows of old.csv for 'c' are left out" in forecast.notes[0]


@pytest.mark.parametrize(
    ("header", "lines", "message"),
    [
        (HEADER[:2], [("short", "q0")], "has no column `reply`"),
        (HEADER[:3], [("short", "", "a")], "line 2: `item` is empty"),
        (HEADER[:4], [("short", "q0", "a", 0)], "line 2: `run` is wrong"),
        (HEADER[:4], [("short", "q0", "a", 1.5)], "line 2: `run` is wrong"),
        (
            HEADER[:3],
            [("short", "q0", "a"), ("short", "q0", "d")],
            "line 2 and line 3 are two",
        ),
        (HEADER[:3], [("long", "q0", "a")], "old.csv: no row is about this audit"),
        (("model", *HEADER[:3]), [("new", "short", "q0", "a")], "which holds 'new'"),
        (
            ("model", *HEADER[:3]),
            [("old", "short", "q0", "a"), ("", "short", "q1", "a")],
            "line 3: `model` is empty",
        ),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, header, lines, message):
    with pytest.raises(InputError, match=message):
        plan(write_audit(tmp_path, lines, header))
