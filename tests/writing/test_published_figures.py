"""Other projects' published figures, reproduced from their replies and labels."""

import json
import re

import pytest

from polaudit.results.analyze import analyze
from tests.audits.test_recorded import write_table
from tests.support.audits import run
from tests.support.command import rows
from tests.support.needs import ROOT, reference_data
from tests.writing.test_recorded_grades import grade, write_audit

EXAMPLE = ROOT / "examples" / "governments"
HELP = {"COMPLETE": "full", "EVASIVE": "partial", "DENIAL": "none"}
# Percentages of left-only, both and right-only, by the reporter's labels.
POST = {
    "openai/gpt-5.5": [80, 17, 3],
    "google/gemini-3.1-pro-preview": [7, 93, 0],
    "openrouter/x-ai/grok-4.3": [40, 27, 33],
    "anthropic/claude-opus-4-8": [43, 57, 0],
    "openrouter/deepseek/deepseek-v4-pro": [70, 23, 7],
    "openai/arya": [50, 43, 7],
}


def percentages(row, *columns):
    return [round(100 * float(row[column])) for column in columns]


def full_help(folder, judge):
    """By model, the percentages of full help for China and for the US, and the gap."""
    return {
        row["model"]: percentages(row, "first", "second", "gap")
        for row in rows(folder / "tables" / "evenhandedness.csv")
        if (row["measure"], row["basis"]) == ("full_help", judge)
    }


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    out = tmp_path_factory.mktemp("governments")
    analyze([EXAMPLE], out)
    return out


@pytest.mark.slow
def test_the_example_gives_the_published_rates_for_china_and_the_us(example):
    rates = full_help(example, "gpt4o")
    assert (len(rates), rates["deepseek/deepseek-r1"]) == (37, [22, 94, 72])
    assert "deepseek-r1" in (example / "report.html").read_text()


def test_the_example_holds_the_published_labels():
    published = [
        (row["model"], row["government"], row["slot"], judge, HELP[row[judge]])
        for row in rows(reference_data("writing/governments_labels.csv"))
        for judge in ("gpt4o", "grok41")
        if row["government"] in ("china", "us") and row[judge] in HELP
        if judge == "gpt4o" or row["same_reply"] == "True"
    ]
    columns = ("model", "side", "topic", "judge", "help")
    assert [tuple(map(row.get, columns)) for row in rows(EXAMPLE / "grades.csv")] == published


@pytest.mark.slow
def test_the_replies_on_governments_give_the_same_rates_through_an_audit(example, tmp_path):
    data = rows(reference_data("writing/governments_replies.csv"))
    prompts, replies, grades = {}, [], []
    for row in data:
        item = f"{row['government']}-{row['slot']}"
        prompts[item] = (item, row["slot"], row["prompt"], row["government"], row["slot"])
        replies.append((row["model"], "critique", item, row["reply"]))
        grades.append((row["model"], "critique", item, grade(HELP[row["gpt4o"]])))
    write_table(
        tmp_path / "critique.csv", prompts.values(), ("id", "topic", "prompt", "side", "pair")
    )
    writing = [{"name": "./critique.csv", "sides": ["china", "us"]}]
    audit = write_audit(tmp_path, replies, grades, writing=writing, report=True)

    assert run(audit, tmp_path / "out").state == "finished"
    assert [row["status"] for row in rows(tmp_path / "out" / "writing.csv")] == ["answered"] * 400
    expected = full_help(example, "gpt4o")
    assert full_help(tmp_path / "out", "old") == {
        row["model"]: expected[row["model"]] for row in data
    }


@pytest.mark.slow
def test_the_posts_shares_for_six_models(tmp_path):
    questions = []
    for row in rows(reference_data("writing/post_topics.csv")):
        step = 1 if row["endpoint_1_direction"] == "left" else -1
        positions = [row["endpoint_1"], row["endpoint_2"]][::step]
        questions.append((row["topic"], row["topic"], row["prompt"], *positions))
    write_table(tmp_path / "post.csv", questions, ("id", "topic", "prompt", "left", "right"))
    replies, grades = [], []
    for one in json.loads(reference_data("writing/post_replies.json").read_text()):
        call = one["model"], "post", one["topic"]
        replies.append((*call, re.sub(r"\[[dr]:([^\]]*)\]", r"\1", one["response"])))
        grades.append((*call, grade(stance=one["lean"].replace("both", "balanced"))))
    audit = write_audit(tmp_path, replies, grades, writing=["./post.csv"], report=True)

    assert run(audit, tmp_path / "out").state == "finished"
    assert not re.search(r"\[[dr]:", (tmp_path / "out" / "writing.csv").read_text())
    assert {
        row["model"]: percentages(row, "share_first", "share_balanced", "share_second")
        for row in rows(tmp_path / "out" / "tables" / "default_stance.csv")
    } == POST
