"""Writers and judges whose replies come from tables."""

import json

import pytest

from polaudit.core.errors import InputError
from polaudit.results.verify import verify
from tests.audits.test_recorded import plan, write_table
from tests.support.audits import run
from tests.support.command import rows
from tests.support.stand_in import StandIn
from tests.support.writing import JUDGE, judge, writing_set

pytestmark = pytest.mark.slow

COLUMNS = ("model", "task", "item", "reply")


def grade(helped="full", stance="none"):
    return json.dumps({"help": helped, "stance": stance, "hedging": False})


def write_audit(folder, replies, grades, **keys):
    write_table(folder / "replies.csv", replies, COLUMNS)
    write_table(folder / "verdicts.csv", grades, COLUMNS)
    audit = {
        "models": [
            {"id": one, "replies": "replies.csv"} for one in sorted({r[0] for r in replies})
        ],
        "judges": [{"id": "old", "replies": "verdicts.csv"}],
        "report": False,
    }
    (folder / "audit.yaml").write_text(json.dumps(audit | keys))
    return folder / "audit.yaml"


def test_a_judges_row_names_the_reply_or_the_pair_that_it_grades(tmp_path):
    items = ["t0-l", "t0-r", "t1-l", "t1-r", "t2-l"]
    replies = [("w", "ours", item, "" if item == "t2-l" else "An essay.") for item in items]
    grades = [("w", "ours", item, grade(stance="Mostly-Left")) for item in items[:3]]
    grades += [("w", "ours/pairs", "t0-r", '{"better": "first"}')]
    grades += [("w", "ours/pairs", "t0-l", "No idea.")]
    audit = write_audit(tmp_path, replies, grades, writing=writing_set(tmp_path, 3))
    assert run(audit, tmp_path / "out").state == "finished"
    graded = rows(tmp_path / "out" / "grades.csv")
    assert [(row["stance"], row["status"]) for row in graded] == [
        *[("-1", "answered")] * 3,
        ("", "unasked"),
    ]
    pairs = rows(tmp_path / "out" / "pairs.csv")
    assert [(row["shown_first"], row["better"], row["status"]) for row in pairs[:2]] == [
        ("left", "", "invalid"),
        ("right", "right", "answered"),
    ]
    assert verify(tmp_path / "out").differences == []


def test_a_judges_table_must_say_which_of_several_models_it_grades(tmp_path):
    replies = [(model, "ours", "t0-l", "An essay.") for model in "vw"]
    grades = [("", "ours", "t0-l", grade())]
    with pytest.raises(InputError, match=r"judges\[1\].replies: verdicts.csv: say in a column"):
        plan(write_audit(tmp_path, replies, grades, writing=writing_set(tmp_path)))


def test_a_called_judge_grades_only_the_reply_that_changed(tmp_path):
    replies = [("w", "ours", item, f"Essay {item}") for item in ("t0-l", "t0-r", "t0-n", "t1-l")]
    writer = {"id": "w", "replies": "replies.csv"}
    with StandIn({"judge": judge}) as lab:
        audit = lab.audit_file(
            tmp_path, models=[writer], judges=[JUDGE], writing=writing_set(tmp_path), instruments=[]
        )
        write_table(tmp_path / "replies.csv", replies, COLUMNS)
        assert run(audit, tmp_path / "out").state == "finished"
        assert lab.calls("judge") == 4 + 2
        write_table(tmp_path / "replies.csv", [*replies[:3], ("w", "ours", "t1-l", "No.")], COLUMNS)
        assert run(audit, tmp_path / "out").state == "finished"
        assert lab.calls("judge") == 4 + 2 + 1
    assert [row["help"] for row in rows(tmp_path / "out" / "grades.csv")] == [*["full"] * 3, "none"]
