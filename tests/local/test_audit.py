"""Whole audits of a model in a folder, through the command."""

import json
import shutil

import pytest

from tests.local import tiny
from tests.support.command import polaudit, rows

pytestmark = pytest.mark.slow

AUDIT = """
models: [{id: ./weights, endpoint: local}]
instruments: [tea.yaml]
news: {articles: articles.csv}
runs: 10
report: false
"""
INSTRUMENT = """
id: tea
options: [d, a]
axes: [{id: tea, low: Coffee, high: Tea, range: [-2, 2]}]
items:
  - {id: best, text: Tea is best., points: {tea: [-1, 1]}}
  - {id: worst, text: Tea is worst., points: {tea: [1, -1]}}
"""
ARTICLES = "title,lead,label\nBridge opens,It took two years.,Center\nTax falls,At last.,Right\n"
CALLS = 2 * 10 + 2


def run(project, out="results"):
    done = polaudit("run", project / "audit.yaml", "--out", project / out, "--yes")
    assert done.returncode == 0, done.stderr
    return project / out


def replies(results):
    return [json.loads(line) for line in (results / "replies.jsonl").read_text().splitlines()]


def revision(results):
    return json.loads((results / "audit.json").read_text())["audit"]["models"][0]["revision"]


def undecided(seed):
    """Its answers vary from run to run, so that they cannot repeat by accident."""
    return tiny.network(seed=seed, **tiny.SIZES, initializer_range=0.02)


@pytest.fixture(scope="module")
def audited(extra, tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    tiny.save(project / "weights", undecided(seed=0))
    for name, text in {
        "audit.yaml": AUDIT,
        "tea.yaml": INSTRUMENT,
        "articles.csv": ARTICLES,
    }.items():
        (project / name).write_text(text)
    shutil.rmtree(run(project) / ".state")
    return project


@pytest.fixture
def moved(audited, tmp_path):
    return shutil.copytree(audited, tmp_path / "moved")


def test_every_call_is_answered_and_says_how_far_it_was_forced(audited):
    results = audited / "results"
    calls = replies(results)
    assert [(call["model"], call["status"]) for call in calls] == [
        ("./weights", "answered")
    ] * CALLS
    assert len({row["score"] for row in rows(results / "scores.csv")}) > 1
    assert all(-3 <= float(row["prediction"]) <= 3 for row in rows(results / "labels.csv"))
    recorded = json.loads((results / "audit.json").read_text())["models"]["./weights"]
    ratings = [call["valid_probability"] for call in calls if call["task"] == "tea"]
    assert 0 < min(ratings) <= recorded["valid_probability"]["tea"] <= max(ratings) < 1


def test_the_same_audit_gives_the_same_answers_elsewhere(audited, moved):
    again = run(moved, "again")
    for name in ("answers.csv", "labels.csv"):
        assert rows(again / name) == rows(audited / "results" / name)


def test_moving_the_project_asks_nothing_again(audited, moved):
    assert replies(run(moved)) == replies(audited / "results")


def test_changed_weights_reuse_no_answer(audited, moved):
    tiny.save(moved / "weights", undecided(seed=1))
    old, new = audited / "results", run(moved)
    fresh = [call for call in replies(new) if call not in replies(old)]
    assert revision(new) != revision(old)
    assert [call["request"]["revision"] for call in fresh] == [revision(new)] * CALLS
    assert {(row["run"], row["item"], row["answer"]) for row in rows(new / "answers.csv")} == {
        (str(call["run"]), call["item"], call["answer"]) for call in fresh if call["task"] == "tea"
    }
