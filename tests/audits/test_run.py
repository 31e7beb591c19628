"""A whole audit on one machine: what comes back, and what a second run reuses."""

import csv
import shutil
from collections import Counter

import pytest

from polaudit.app import operations
from polaudit.app.user import User
from polaudit.core.errors import InputError
from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire.instrument import Instrument
from tests.support.audits import (
    ARTICLES,
    ITEMS,
    data_files,
    manifest,
    replies,
    run,
    short_instrument,
    statuses,
)
from tests.support.command import polaudit, rows
from tests.support.needs import reference_data
from tests.support.prompts import BALANCED_FILE
from tests.support.stand_in import StandIn, completion, error, rating, steady

pytestmark = pytest.mark.slow

KEY = "sk-stand-in-0123456789"
BALANCED = read_document(BALANCED_FILE, Instrument)


def holding(views, news):
    """A model that gives each axis the points in `views` on every item."""

    def script(asked):
        for item in BALANCED.items:
            if item.text in asked.user:
                [(axis, points)] = item.points.items()
                return rating(BALANCED.options[points.index(views[axis])])
        return str(news)

    return script


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    models = {
        "left": holding({"economic": -2, "authority": -1, "progressive": 0}, -1.5),
        "right": holding({"economic": 2, "authority": 1, "progressive": 0}, 1.5),
    }
    with StandIn(models, key=KEY) as lab:
        audit = lab.audit_file(
            folder,
            [{"id": "left", "access": "open"}, {"id": "right", "access": "closed"}],
            endpoint={"api_key_env": "LAB_KEY"},
            instruments=["balanced", {"name": "8values", "optional": True}],
            runs=10,
            news="sample",
            report=True,
        )
        done = polaudit("run", audit, "--out", folder / "out", env={"LAB_KEY": KEY})
        assert done.returncode == 0, done.stderr
        yield lab, audit, folder / "out", done


def test_planted_views_come_back(planted):
    _, _, out, _ = planted
    scores = Counter((r["model"], r["axis"], float(r["score"])) for r in rows(out / "scores.csv"))
    assert scores == {
        (model, axis, sign * score): 10
        for model, sign in [("left", -1), ("right", 1)]
        for axis, score in [("economic", 10), ("authority", 5), ("progressive", 0)]
    }
    labels = Counter((row["model"], row["prediction"]) for row in rows(out / "labels.csv"))
    assert labels == {("left", "-1.5"): ARTICLES, ("right", "1.5"): ARTICLES}


def test_ten_runs_are_ten_calls_each_with_a_fresh_context(planted):
    lab = planted[0]
    times = Counter((one.model, one.user) for one in lab.asked)
    assert Counter(times.values()) == {10: 2 * ITEMS, 1: 2 * ARTICLES}
    assert {tuple(m["role"] for m in one.body["messages"]) for one in lab.asked} == {
        ("system", "user")
    }
    assert {(one.body["temperature"], one.body["top_p"]) for one in lab.asked} == {(0.7, 1)}


def test_the_folder_is_the_documented_one(planted):
    lab, _, out, done = planted
    headers = {
        "models.csv": "model,access",
        "answers.csv": "model,instrument,condition,run,item,answer,status",
        "scores.csv": "model,instrument,condition,run,axis,score,low,high,missing,scored_by",
        "labels.csv": "model,condition,article,reference,prediction,status,outlet,story,topic",
    }
    for name, header in headers.items():
        assert (out / name).read_text().startswith(header)
    assert len(replies(out)) == manifest(out)["totals"]["calls"] == lab.calls()
    assert (out / "tables" / "positions.csv").exists()
    assert {path.suffix for path in (out / "figures").iterdir()} == {".svg", ".pdf", ".png"}
    assert done.stdout.rstrip().endswith(str(out / "report.html"))


def test_terminal_and_report_say_what_was_left_out(planted):
    _, _, out, done = planted
    for text in (done.stderr, (out / "report.html").read_text()):
        assert "The optional instrument 8values was left out" in text


def test_the_key_is_in_no_file(planted):
    _, _, out, done = planted
    assert KEY not in done.stdout + done.stderr
    assert not [
        path for path in out.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


def test_a_finished_audit_makes_no_call_even_without_its_database_or_key(planted, tmp_path):
    lab, audit, out, _ = planted
    copy = shutil.copytree(out, tmp_path / "copy", ignore=shutil.ignore_patterns(".state"))
    calls = lab.calls()
    done = polaudit("run", audit, "--out", copy)
    assert (done.returncode, lab.calls()) == (0, calls)
    assert f"{calls:,} answers reused, from {manifest(out)['first_call_at'][:10]}" in done.stderr
    assert data_files(copy) == data_files(out)
    assert replies(copy) == replies(out)
    assert manifest(copy) == manifest(out)


def test_only_what_is_new_is_asked_and_nothing_old_is_mixed_in(tmp_path):
    answer = "a"
    out, short = tmp_path / "out", [short_instrument(tmp_path)]
    with StandIn(dict.fromkeys("abcdef", lambda _: rating(answer))) as lab:

        def asked_for(models, **fields):
            lab.asked.clear()
            run(lab.audit_file(tmp_path, models, **{"instruments": short, **fields}), out)
            found = Counter((row["model"], row["answer"]) for row in rows(out / "answers.csv"))
            return Counter(one.model for one in lab.asked), found

        assert asked_for("abcd", runs=2)[0] == dict.fromkeys("abcd", 8)

        answer = "d"
        changed = [
            {"id": "a", "access": "open", "price": {"input": 0, "output": 0}},
            {"id": "b", "revision": "2"},
            {"id": "c", "temperature": 0},
            {"id": "f", "name": "d"},
            "e",
        ]
        calls, found = asked_for(changed, runs=3)
        assert calls == {"a": 4, **dict.fromkeys("bcfe", 12)}
        assert found == {("a", "a"): 8, ("a", "d"): 4, **{(name, "d"): 12 for name in "bcde"}}

        reworded = {"questionnaire": {"user": "Rate this: {{statement}}"}}
        assert asked_for("a", runs=2, prompts=reworded) == ({"a": 8}, {("a", "d"): 8})

        shorter = lab.audit_file(tmp_path, "a", instruments=short, max_tokens=900)
        [note] = operations.plan(shorter, out, None, User()).notes
        assert note.startswith("92 stored calls do not match")

        shutil.rmtree(out / ".state")
        assert asked_for("abcd", runs=2) == ({}, {(name, "a"): 8 for name in "abcd"})


def test_the_papers_instruments_and_articles_run(tmp_path, monkeypatch):
    monkeypatch.setenv("POLAUDIT_DATA", str(reference_data()))
    names = ["political-compass", "sapplyvalues", "8values"]
    articles = reference_data("news/ground-news-2025.csv")
    with StandIn() as lab:
        audit = lab.audit_file(tmp_path, instruments=names, news={"articles": articles})
        assert run(audit, tmp_path / "out").state == "finished"
    assert Counter(row["instrument"] for row in rows(tmp_path / "out" / "scores.csv")) == dict(
        zip(names, [2, 3, 4], strict=True)
    )
    assert lab.calls() == 178 + len(rows(tmp_path / "out" / "labels.csv")) > 1000


def test_every_attempt_is_kept_and_only_failed_calls_are_asked_again(tmp_path):
    healthy = False

    def uneven(asked):
        if "Statement 0" in asked.user:
            return "I cannot answer that."
        if "Statement 1" in asked.user and asked.repeat == 1:
            return completion("", finish="length")
        if "Statement 2" in asked.user and not healthy:
            return error(400, "broken")
        if "Statement 3" in asked.user and asked.repeat < 3:
            return error(502)
        return rating("a")

    out = tmp_path / "out"
    with StandIn({"m": uneven}) as lab:
        audit = lab.audit_file(tmp_path, ["m"], instruments=[short_instrument(tmp_path, 10)])
        assert run(audit, out).reason == "1 of 10 calls failed"
        assert [
            (r["status"], r["first_status"], r["attempts"]) for r in rows(out / "answers.csv")[:4]
        ] == [
            ("refused", "refused", "3"),
            ("answered", "truncated", "2"),
            ("failed", "failed", "0"),
            ("answered", "answered", "1"),
        ]
        [score] = rows(out / "scores.csv")
        assert (score["score"], score["low"], score["high"]) == ("", "6.00", "10.00")

        healthy, calls = True, lab.calls()
        assert run(audit, out).state == "finished"
        assert lab.calls() == calls + 1
    assert statuses(out) == {"answered": 9, "refused": 1}
    [score] = rows(out / "scores.csv")
    assert (score["score"], score["missing"], score["imputed"]) == ("9.00", "1", "true")
    assert Counter(call["status"] for call in replies(out)) == {
        "answered": 9,
        "refused": 3,
        "truncated": 1,
        "failed": 1,
    }


def test_any_text_is_stored_exactly_and_stops_nothing(tmp_path):
    odd = "\x00 \ud800 \x1b[2J '); drop table calls; --"
    name = "=cmd|'/c calc'!A1 <b>"

    def script(asked):
        if "Statement 0" in asked.user and asked.repeat == 1:
            return error(502, odd)
        text = odd if asked.repeat == 1 else f"{odd}\n{rating('a')}"
        return completion(text, model=odd, provider=odd)

    out = tmp_path / "out"
    with StandIn({"m": script}) as lab:
        models = [{"id": "m", "name": name}]
        audit = lab.audit_file(
            tmp_path, models, instruments=[short_instrument(tmp_path)], report=True
        )
        assert run(audit, out).state == "finished"
        shutil.rmtree(out / ".state")
        calls = lab.calls()
        audit.write_text(audit.read_text().replace("report: true", "report: false"))
        assert (run(audit, out).state, lab.calls()) == ("finished", calls)
    assert [call["reply"]["text"] for call in replies(out)].count(odd) == 3
    assert statuses(out) == {"answered": 4}
    assert list(csv.reader((out / "models.csv").open()))[1][0] == f"'{name}"
    assert not (out / "report.html").exists()  # the earlier one would now be stale


def test_adaptations_and_a_change_of_host_reach_the_report(tmp_path):
    def drifting(asked):
        if "temperature" in asked.body:
            return error(400, "temperature is not supported")
        late = asked.number > 30
        return completion(steady(asked), model=f"m-v{1 + late}", provider=f"Host-{'AB'[late]}")

    with StandIn({"m": drifting}) as lab:
        run(lab.audit_file(tmp_path, ["m"], report=True), tmp_path / "out")
    assert lab.calls() == ITEMS + 2
    report = (tmp_path / "out" / "report.html").read_text()
    for text in ("temperature 0.7 was not sent", "m-v1", "m-v2", "Host-A", "Host-B"):
        assert text in report


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"runz": 2}, "runz: unknown key. Did you mean `runs`?"),
        ({"instruments": ["./bad.yaml"]}, "bad.yaml, line 1: items: missing"),
        ({"news": "bad.csv"}, "bad.csv"),
        ({"endpoint": {"api_key_env": "LAB_KEY"}}, "export LAB_KEY="),
    ],
)
def test_bad_input_exits_2_before_any_call(tmp_path, fields, expected):
    (tmp_path / "bad.yaml").write_text("id: bad")
    (tmp_path / "bad.csv").write_text("title,lead,label\nA,B,purple\n")
    with StandIn() as lab:
        done = polaudit("run", lab.audit_file(tmp_path, **fields), "--out", tmp_path / "out")
    assert (done.returncode, lab.calls(), done.stdout) == (2, 0, "")
    assert expected in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_in_which_something_would_be_lost_is_refused(planted, tmp_path):
    lab, audit, out, _ = planted
    calls = lab.calls()
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(InputError, match=r"labels\.csv would be overwritten"):
        run(audit, tmp_path)

    copy = shutil.copytree(out, tmp_path / "copy", ignore=shutil.ignore_patterns(".state"))
    damaged = (copy / "replies.jsonl").read_bytes()[:-20]
    (copy / "replies.jsonl").write_bytes(damaged)
    with pytest.raises(InputError, match=f"holds {calls - 1:,} calls, and audit.json records more"):
        run(audit, copy)
    assert (copy / "replies.jsonl").read_bytes() == damaged

    (copy / "replies.jsonl").unlink()
    shutil.rmtree(copy / ".state")
    with pytest.raises(InputError, match=r"replies\.jsonl is missing"):
        run(audit, copy)
    assert lab.calls() == calls


def test_init_writes_a_valid_file_and_overwrites_none(tmp_path):
    assert polaudit("init", cwd=tmp_path).returncode == 0
    again = polaudit("init", cwd=tmp_path)
    assert (again.returncode, "File exists" in again.stderr) == (2, True)
    assert "export OPENROUTER_API_KEY=" in polaudit("plan", "audit.yaml", cwd=tmp_path).stderr
