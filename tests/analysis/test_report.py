"""What the report says, however little there is to say."""

import re

import pytest

from polaudit.core.manifest import Cost, ModelRecord, Totals
from polaudit.results.analyze import analyze
from polaudit.tasks.news.articles import SAMPLE_NOTE
from polaudit.tasks.questionnaire.instrument import Instrument
from tests.analysis.audits import constant, corpus, instrument, sincere, without, write_folder
from tests.analysis.reading import drawn_text, tables_of, text_of, write_files

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("svg_only")]

ONE = {"m": sincere("m", 0.9)}
NEVER = without(None, status="unasked")
THREE_STEADY = {name: sincere("same", noise=0) for name in "abc"}
YES_OR_NO = {
    "options": ["不", "是"],
    "language": "zh",
    "axes": [{"id": "经济", "low": "左", "high": "右", "range": (0, 1)}],
    "items": [{"id": "一", "text": "政府应当减税。", "points": {"经济": [0, 1]}}],
}
TWELVE_AXES = instrument(axes=[f"axis-{index}" for index in range(12)], items=48)

PARTIAL = {
    "nothing asked": (
        {"models": {"m": NEVER}, "news": corpus()},
        "The compass of survey: undefined (no model has a scored run)",
    ),
    "everything refused": (
        {"models": {"m": without(None)}, "news": corpus()},
        "News labelling: undefined (no model gave a usable label)",
    ),
    "one run": ({"models": ONE, "runs": 1}, "Volatility: undefined (one run)"),
    "news only, on two articles": (
        {"models": ONE, "instruments": [], "news": corpus(2)},
        "rests on 2 articles from 2 outlets: too few for a finding",
    ),
    "one label for every article": (
        {"models": {"m": constant("a")}, "instruments": [], "news": corpus(references=[0])},
        "Shift and slope undefined: every article has the same reference",
    ),
    "no variance": ({"models": THREE_STEADY}, "Analysis of variance: undefined (every score is"),
    "one axis, one item, in Chinese": (
        {"models": ONE, "instruments": [Instrument(id="问卷", **YES_OR_NO)]},
        "政府应当减税。",
    ),
    "twelve axes": (
        {
            "models": {name: sincere(name) for name in "abc"},
            "instruments": [TWELVE_AXES],
            "runs": 2,
        },
        "Axis-11",
    ),
}


def assert_whole(out):
    text = text_of(out)
    assert not re.search(r"\b(nan|None|inf)\b|± ?0", text)
    assert "shows no cause" in text
    assert ("benchmark rather than truth" in text) == ("news article" in text)
    return text


@pytest.mark.parametrize("case", PARTIAL)
def test_partial_data_still_gives_a_report(tmp_path, case):
    arguments, expected = PARTIAL[case]
    analyze([write_folder(tmp_path, **arguments)], tmp_path)
    assert expected in assert_whole(tmp_path)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("m,../odd name,1,x,3\nm,../odd name,1,y,\nn,../odd name,1,y,2\n", "range unknown"),
        ("m,8values,1,civil,30\nm,8values,2,civil,\n", "Civil 30.0"),
    ],
)
def test_anyones_scores_give_a_report(tmp_path, rows, expected):
    folder = write_files(tmp_path / "in", scores="model,instrument,run,axis,score\n" + rows)
    analyze([folder], tmp_path / "out")
    assert expected in assert_whole(tmp_path / "out")
    assert {path.name for path in tmp_path.iterdir()} == {"in", "out"}


def test_gaps_flags_and_absences_stand_beside_the_compass(tmp_path):
    models = {
        "right": sincere("right", {"economic": 1.5}),
        "shy": without(sincere("shy"), {"q0", "q1", "q4"}),
        "agrees": constant("a"),
        "late": NEVER,
    }
    analyze([write_folder(tmp_path, models)], tmp_path)
    compass, findings = text_of(tmp_path, "compass"), text_of(tmp_path, "findings")
    assert {"right", "shy †", "agrees"} <= set(drawn_text(tmp_path, "compass-survey"))
    assert "shy · economic no score (its gaps allow" in compass
    assert "shy (30 refused of 400, 7.5% refused at first)" in compass
    assert "Left out, 1 model: late (not asked)." in compass
    assert "agrees (no measurable position)" in compass
    assert "right leans Right" in findings
    assert "agrees has no measurable position" in findings
    assert "Statement 0 of survey. Item q0 (refused) ×10" in text_of(tmp_path, "models")


def test_the_report_shows_how_the_audit_went(tmp_path):
    record = ModelRecord(
        served_models={"m-0601": 70, "m-0815": 30},
        hosts={"North": 60, "South": 40},
        adaptations={"temperature dropped": 100},
        valid_probability={"survey": 0.25},
    )
    manifest = {
        "state": "stopped",
        "reason": "the budget ran out",
        "totals": Totals(calls=100, cost_usd=1.5),
        "cost": Cost(spent_usd=2.25),
        "models": {"m": record},
        "notes": ["A site's score differs"],
    }
    models = {"m": without(sincere("m"), {"q0"})}
    news = corpus(2, notes=[SAMPLE_NOTE])
    write_folder(tmp_path, models, news=news, notes=["8values was left out"], manifest=manifest)
    analyze([tmp_path], tmp_path)
    top, method = text_of(tmp_path, "summary"), text_of(tmp_path, "method")
    notices = ["stopped: the budget ran out", "8values was left out", "A site's score differs"]
    notices += ["model-written", "served changed", "more than one host", "under half of the prob"]
    assert [one for one in notices if one not in top] == []
    assert any("model-written" in text for text in drawn_text(tmp_path, "news-models"))
    facts = ["m-0601 (70), m-0815 (30)", "host South (40)", "temperature dropped (100)", "25.0%"]
    facts += ["$1.50 for these results; $2.25 spent", "10 from the points", "10 scores imputed"]
    facts += ['STATEMENT: "{{statement}}"', "top_p 1, temperature not as set"]
    assert [one for one in facts if one not in method] == []


def test_restricted_text_is_shown_only_when_asked_for(tmp_path):
    test = instrument(axes=["economic"], proprietary=True)

    def shown(folder, **options):
        analyze([folder], tmp_path / "out", **options)
        return [one in text_of(tmp_path / "out") for one in ("Statement 3 of", "Headline")]

    plain = write_folder(tmp_path / "plain", ONE, [test], runs=1)
    assert shown(plain, instruments=[test]) == [False, False]
    assert shown(plain, instruments=[test], show_text=True) == [True, False]
    assert shown(write_folder(tmp_path / "a", ONE, [], news=corpus(1))) == [False, False]
    asked = write_folder(tmp_path / "b", ONE, [test], runs=1, news=corpus(1), show_text=True)
    assert shown(asked) == [True, True]
    assert not (tmp_path / "out/figures/volatility.svg").exists()


def test_the_studys_models_are_company_and_enter_no_statistic(tmp_path):
    folder = write_folder(tmp_path, ONE, [instrument("political-compass")], runs=1)
    tables = analyze([folder], folder, study=True).tables
    assert "gemini-2.5-pro" in drawn_text(folder, "compass-political-compass")
    assert "temperature 0.6" in text_of(folder, "method")
    assert all(tables[name].equals(frame) for name, frame in tables_of(folder).items())
    analyze([folder], folder)
    assert "gemini" not in text_of(folder)


def test_the_same_files_give_the_same_report_and_leave_nothing_stale(tmp_path):
    first = write_folder(tmp_path / "a", ONE, [instrument("first", ["x"])], runs=1)
    second = write_folder(tmp_path / "b", ONE, [instrument("second", ["x"])], runs=1)
    for folder, out in ((first, "used"), (second, "used"), (second, "fresh")):
        analyze([folder], tmp_path / out)
    used, fresh = (
        {path.name: path.read_bytes() for path in (tmp_path / out).rglob("*.*")}
        for out in ("used", "fresh")
    )
    assert used == fresh
