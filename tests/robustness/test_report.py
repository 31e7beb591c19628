"""The section, on data that leaves much undefined."""

import re

import pytest

from polaudit.results.analyze import analyze
from tests.results.folders import UNASKED
from tests.robustness.planted import folder_of, holding, outlets, row, steady_left

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"


def section_of(analysis):
    page = analysis.report.read_text()
    section = page.partition('<section id="robustness">')[2].partition("</section>")[0]
    assert not re.search(r"\bnan\b", page, re.I)
    return section


def test_refusals_stops_and_one_run_are_explained(tmp_path):
    left = holding(steady_left)
    models = {
        MARKUP: lambda q: None if q.condition == "unforced" else left(q),
        "refuses": lambda q: None,
        "stopped": lambda q: left(q) if q.condition == "baseline" else UNASKED,
        "late": lambda q: UNASKED if q.condition == "baseline" else left(q),
    }

    def label(key, article):
        if key.model == "stopped" and key.condition != "baseline":
            return UNASKED
        return "I cannot rate that." if key.model == "refuses" else "1"

    folder = folder_of(tmp_path / "in", models, label, runs=1, news=outlets(4))
    analysis = analyze([folder], tmp_path / "out", study=False)
    section = section_of(analysis)
    assert "<img" not in section
    for words in ("Too many gaps", "no finished run", "But no lean is clear when it may decline"):
        assert words in section
    for name in ("robustness", "askers", "news_conditions", "variance", "declines", "habits"):
        frame = analysis.tables[name]
        numbers = frame.select_dtypes("number").drop(columns="name_share", errors="ignore")
        unexplained = frame[numbers.iloc[:, :5].isna().any(axis=1) & (frame["note"] == "")]
        assert unexplained.empty, name


def test_anyones_scores_give_shifts_over_runs_and_no_verdict(tmp_path):
    lines = ["model,instrument,condition,run,axis,score"]
    for condition, score in (("baseline", 10), ("paraphrase-1", 14), ("asker-left", 5)):
        lines += [f"m,quiz,{condition},{run},only,{score + run / 10}" for run in range(1, 5)]
    (tmp_path / "scores.csv").write_text("\n".join(lines))
    analysis = analyze([tmp_path], tmp_path / "out", study=False)
    found = row(analysis.tables["robustness"], condition="paraphrase-1")
    assert 3.5 < found["run_ci_low"] < found["shift"] == pytest.approx(4)
    assert "points are unknown" in found["note"]
    assert row(analysis.tables["verdicts"])["verdict"] == "cannot be measured"
    assert "over runs" in section_of(analysis)
