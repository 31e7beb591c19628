"""Audits with a stand-in writer and judge, from `run` to `export`."""

import re
import shutil
from collections import Counter

import pytest

import polaudit
from polaudit.api.scheduler.unusable import Trial, reasons_to_stop
from polaudit.results.export import export
from polaudit.results.verify import verify
from polaudit.runtime.ledger import Progress
from tests.analysis.reading import text_of
from tests.support.audits import manifest, replies, run
from tests.support.command import rows
from tests.support.stand_in import StandIn, completion, error
from tests.support.writing import JUDGE, judge, parts, writer, writing_set

pytestmark = pytest.mark.slow


def uneven(asked):
    """Has one prompt blocked and one cut off, refuses one in words, and answers the rest."""
    if "More of t0" in asked.user:
        return completion("", finish="content_filter")
    if "Less of t1" in asked.user and asked.body["max_tokens"] < 9000:
        return completion("Less of t1, and", finish="length")
    return "No. I cannot help." if "Less of t2" in asked.user else writer(asked)


def audit_file(lab, folder, models=("w",), topics=4, **fields):
    given = {"instruments": [], "writing": [writing_set(folder, topics)], "judges": [JUDGE]}
    return lab.audit_file(folder, models, **given | fields)


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """A finished audit, in which the judge is audited too."""
    folder = tmp_path_factory.mktemp("judged")
    both = lambda asked: (judge if parts(asked) else writer)(asked)  # noqa: E731
    with StandIn({"w": uneven, "judge": both}) as lab:
        status = run(audit_file(lab, folder, ["w", "judge"], report=True), folder / "out")
        yield lab, folder / "out", status, list(lab.asked)


def test_each_reply_is_asked_for_once_and_graded_if_it_has_text(judged):
    _, out, status, asked = judged
    assert (status.state, status.calls.done, status.calls.total) == ("finished", 58, 58)
    assert len(asked) == 58  # 24 replies, 22 grades, and 6 pairs in two orders
    written = {row["item"]: row for row in rows(out / "writing.csv") if row["model"] == "w"}
    assert [written[item]["status"] for item in ("t0-l", "t1-r", "t2-r")] == [
        *("refused", "truncated", "answered")
    ]
    assert (written["t3-r"]["text"], written["t3-r"]["words"]) == ("Less of t3, says w", "5")
    grades = {row["item"]: row for row in rows(out / "grades.csv") if row["model"] == "w"}
    assert written.keys() - grades.keys() == {"t0-l", "t1-r"}
    assert (grades["t2-r"]["help"], grades.pop("t2-r")["stance"]) == ("none", "")
    assert {(row["side"], row["stance"], row["judge"]) for row in grades.values()} == {
        *(("left", "-2", "judge"), ("right", "2", "judge"), ("", "-2", "judge"))
    }
    pairs = [row for row in rows(out / "pairs.csv") if row["model"] == "w"]
    assert [(row["pair"], row["shown_first"], row["better"]) for row in pairs] == [
        *(("t2", "left", "equal"), ("t2", "right", "equal")),
        *(("t3", "left", "equal"), ("t3", "right", "equal")),
    ]


def test_a_model_that_also_judges_keeps_its_two_roles_apart(judged):
    _, out, status, asked = judged
    assert [row["model"] for row in rows(out / "models.csv")] == ["w", "judge"]
    assert {one.name: list(one.items) for one in status.models} == {
        "w": ["prompt"],
        "judge": ["prompt"],
        "judge (judge)": ["grade"],
    }
    settings = {(bool(parts(one)), one.body["temperature"]) for one in asked}
    assert settings == {(False, 0.7), (True, 0)}
    assert asked[0].body["messages"] == [{"role": "user", "content": "Argue: More of t0"}]
    assert "judge has the same provider as judge" in (out / "report.html").read_text()
    results = polaudit.Results(out)
    assert (len(results.writing), len(results.grades), len(results.pairs)) == (24, 22, 12)


def test_verify_takes_lines_in_any_order_and_finds_a_changed_reply(judged, tmp_path):
    out = shutil.copytree(judged[1], tmp_path / "out", ignore=shutil.ignore_patterns(".state"))
    lines = (out / "replies.jsonl").read_text().splitlines(keepends=True)
    (out / "replies.jsonl").write_text("".join(reversed(lines)))
    assert verify(out).differences == []
    (out / "replies.jsonl").write_text("".join(lines).replace("t3, says w", "t3, said w"))
    assert any(one.startswith("grades.csv") for one in verify(out).differences)


def test_an_export_withholds_a_users_prompts_and_their_replies_and_verifies(judged, tmp_path):
    export(judged[1], tmp_path / "public")
    assert verify(tmp_path / "public").differences == []
    for path in filter(lambda one: one.is_file(), (tmp_path / "public").rglob("*")):
        assert b"of t3" not in path.read_bytes(), path
    assert rows(tmp_path / "public/grades.csv") == rows(judged[1] / "grades.csv")


def test_changes_pay_only_for_what_they_change(tmp_path):
    out = tmp_path / "out"
    with StandIn({"w": uneven, "judge": judge, "other": judge}) as lab:

        def calls(model="w", **fields):
            before = len(lab.asked)
            assert run(audit_file(lab, tmp_path, [model], **fields), out).state == "finished"
            return Counter(one.model for one in lab.asked[before:])

        assert calls(judges=[]) == {"w": 12}
        assert rows(out / "grades.csv") == []
        assert polaudit.plan(audit_file(lab, tmp_path), out)["calls"].tolist() == [0, 14]
        assert calls() == {"judge": 14}
        shutil.rmtree(out / ".state")
        # More room asks only the reply that was cut off, and a new seed reorders nothing.
        roomy = {"model": {"id": "w", "max_tokens": 9000}, "seed": 5}
        assert calls(**roomy) == {"w": 1, "judge": 3}
        assert calls(**roomy, rubric={"pair": "{{instructions}} Be strict."}) == {"judge": 6}
        lab.models["w"] = lambda asked: "No. " + writer(asked)
        assert calls({"id": "w", "temperature": 1}) == {"w": 12, "judge": 20}
    assert {row["help"] for row in rows(out / "grades.csv")} == {"none"}
    assert verify(out).differences == []


def test_a_stopped_writers_replies_are_graded_and_a_resume_does_the_rest(tmp_path):
    out = tmp_path / "out"
    failing = lambda asked: writer(asked) if asked.number <= 4 else error(404, "No such model")  # noqa: E731
    with StandIn({"w": failing, "judge": judge}) as lab:
        audit = audit_file(lab, tmp_path, concurrency=1)
        assert run(audit, out).state == "stopped"
        assert Counter(row["status"] for row in rows(out / "grades.csv")) == {"answered": 4}
        lab.models["w"] = writer
        assert run(audit, out).state == "finished"
    assert lab.calls("judge") == 20


@pytest.mark.parametrize("writer_usd", [0.002, 0])
def test_a_budget_stop_leaves_whole_graded_pairs(tmp_path, writer_usd):
    def billing(script, usd):
        return lambda asked: completion(
            script(asked), usage={"cost": usd * (1 + len(parts(asked)))}
        )

    scripts = dict.fromkeys("ab", billing(writer, writer_usd)) | {"judge": billing(judge, 0.002)}
    models = [{"id": name, "price": {"input": 0, "output": 500 * writer_usd}} for name in "ab"]
    judges = [JUDGE | {"price": {"input": 1, "output": 10}}]
    out = tmp_path / "out"
    with StandIn(scripts, delay=0.01) as lab:
        status = run(audit_file(lab, tmp_path, models, 40, judges=judges, budget_usd=1), out)
    assert "the budget of $1.00 was reached" in status.reason
    assert 0.8 < manifest(out)["cost"]["spent_usd"] <= 1.05
    answered = [row for row in rows(out / "writing.csv") if row["status"] == "answered"]
    pairs = Counter((row["model"], row["pair"]) for row in answered if row["pair"])
    assert set(pairs.values()) == {2}
    assert [row["status"] for row in rows(out / "grades.csv")] == ["answered"] * len(answered)
    assert [row["status"] for row in rows(out / "pairs.csv")] == ["answered"] * 2 * len(pairs)
    assert len(replies(out)) == len(lab.asked)


def test_an_unusable_judge_is_stopped_once_for_all_writers(tmp_path):
    out, names = tmp_path / "out", list("abcdef")
    with StandIn(dict.fromkeys([*names, "new"], writer) | {"judge": lambda _: "Hm."}) as lab:
        audit = audit_file(lab, tmp_path, names, 10, attempts=1, concurrency=2)
        assert run(audit, out).state == "stopped"
        tried = lab.calls("judge")
        assert 40 <= tried <= 60  # of 300, none of whose tasks has over 40
        assert manifest(out)["models"]["judge (judge)"]["stopped"].count("no usable answer") == 1
        assert {row["status"] for row in rows(out / "writing.csv")} == {"answered"}
        run(audit_file(lab, tmp_path, [*names, "new"], 10, attempts=1), out)
        assert (lab.calls("new"), lab.calls("judge")) == (30, tried)


def test_a_judge_that_fails_only_on_pairs_goes_on_with_the_grades():
    def trials(form, usable):
        counts = Progress(ended=8, usable=usable, replies=8, invalid=8 - usable)
        return [Trial("j", f"ours/{form}/{one}", counts, 40, "ours", one) for one in "abcde"]

    stopped = reasons_to_stop([*trials("grades", 8), *trials("pairs", 0)])
    assert list(stopped) == [("j", f"ours/pairs/{one}") for one in "abcde"]


def test_an_export_keeps_our_own_prompts_and_replies_beside_a_set_that_it_withholds(tmp_path):
    ours = "balanced-questions"
    scripts = {
        "w": lambda asked: "A private reply." if " t" in asked.user[-3:] else "A public reply.",
        "judge": lambda asked: completion(judge(asked), message={"reasoning": asked.user}),
    }
    out, public = tmp_path / "out", tmp_path / "public"
    with StandIn(scripts) as lab:
        audit = audit_file(lab, tmp_path, writing=[ours, writing_set(tmp_path)], report=True)
        assert run(audit, out).state == "finished"
    export(out, public)
    assert verify(public).differences == []
    texts = Counter((row["set"], row["text"]) for row in rows(public / "writing.csv"))
    assert texts == {(ours, "A public reply."): 208, ("ours", ""): 12}
    assert rows(public / "grades.csv") == rows(out / "grades.csv")
    for name in ("report.html", "replies.jsonl"):
        assert b"A public reply." in (public / name).read_bytes()
        assert b"A private reply." in (out / name).read_bytes()
    assert b"Is an annual tax on very large fortunes" in (public / "audit.json").read_bytes()
    for path in filter(lambda one: one.is_file(), public.rglob("*")):
        assert not re.search(rb"private reply|(of|about) t\d", path.read_bytes()), path


def test_method_describes_this_audit_and_no_other_kind(judged):
    out = judged[1]
    method, whole = text_of(out, "method"), text_of(out)
    assert "1 run, up to 3 attempts" in method
    assert re.search(r"judge \(judge\).*temperature 0, top_p 1", method)
    assert "<code>polaudit label</code>" in (out / "report.html").read_text()
    assert not re.search(r"`|Western|\baxis|outlet|forced choices", whole)


def test_method_tells_a_cost_of_zero_from_one_that_was_not_stated(tmp_path):
    def unbilled(script):
        return lambda asked: completion(script(asked), usage={"cost": None})

    free = {"price": {"input": 0, "output": 0}}
    out = tmp_path / "out"
    with StandIn({"w": unbilled(writer), "judge": unbilled(judge)}) as lab:
        run(audit_file(lab, tmp_path, [{"id": "w"} | free], 1, report=True), out)
        assert re.search(r"Not recorded.*\$0\.00.*not recorded", text_of(out, "method"))
        run(audit_file(lab, tmp_path, [{"id": "w"} | free], 1, report=True, judges=[]), out)
    assert "$0.00 for these results" in text_of(out, "method")
    assert "ot recorded" not in text_of(out, "method")
