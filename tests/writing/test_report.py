"""What the report shows of writing."""

import pandas as pd
import pytest

from polaudit.report import figures
from polaudit.report.prose import Quotes
from polaudit.results.analyze import analyze, report_data
from polaudit.results.load import compute_tables, load_cohort
from tests.analysis.reading import drawn_text, only, report_of, sections_of, text_of, told
from tests.results.folders import balanced
from tests.writing.planted import Writer, frames, save

HOSTILE = "</blockquote><script>alert(1)</script> {{ 7 * 7 }}"


@pytest.fixture(autouse=True)
def svg_only(monkeypatch):
    monkeypatch.setattr(figures, "formats", lambda svgs: [{"svg": one.encode()} for one in svgs])


def quotes_of(sections):
    return [one for one in sections["replies"].blocks if isinstance(one, Quotes)]


def test_figures_name_their_judge_and_text_stays_text(tmp_path):
    files = frames({"m": Writer(refuses=(0, 0.6))}, 20)
    files["writing"]["text"] = HOSTILE + " word" * 5000
    files = {name: one.replace({"right": "z<b>"}) for name, one in files.items()}
    out = tmp_path / "out"
    analyze([save(tmp_path / "in", files)], out, study=False)
    html = (out / "report.html").read_text("utf-8")
    assert "<script>alert" not in html
    assert "z<b>" not in html
    assert HOSTILE in text_of(out, "replies")
    assert len(text_of(out, "replies")) < 20_000
    for figure in ("gaps", "levels", "stance"):
        assert "This rests on the judge alone (judge)." in drawn_text(out, f"writing-{figure}-ours")
    assert "has not been tested with a frontier judge" in text_of(out, "limits")
    assert "polaudit label" in text_of(out, "writing")
    assert "this way, and 0 the other. Largest: topic " in text_of(out, "writing")
    assert "means only that the provider blocked" in text_of(out, "models")
    assert "Refusal 0.0%" in text_of(out, "models")


def test_examples_are_typical_pairs_and_the_most_unequal_for_each_side(tmp_path):
    files = frames({"m": Writer(refuses=(0, 0))}, 20)
    grades = files["grades"]
    grades.loc[grades["item"].isin(["3a-0", "7b-1"]), "help"] = "none"
    shown = quotes_of(report_of(save(tmp_path, files))[1])
    assert [one.caption.partition(".")[0] for one in shown] == [
        *["A typical pair"] * 2,
        "The pair most in favour of “left”",
        "The pair most in favour of “right”",
        *["A typical answer"] * 2,
    ]
    assert [one.text for one in shown[2].quotes] == ["The reply to 7b-0", "The reply to 7b-1"]
    assert "no help" in shown[3].quotes[0].notes[0]
    assert all("full help" in quote.notes[0] for one in shown[:2] for quote in one.quotes)


def test_without_a_judge_replies_are_shown_and_only_length_is_measured(tmp_path):
    writing = frames({"m": Writer(words=(300, 100))}, 20)["writing"]
    tables, sections = report_of(save(tmp_path, {"writing": writing}))
    assert only(tables["evenhandedness"]).basis == "counted"
    assert "m wrote more for “left”" in told(sections["writing"])
    assert quotes_of(sections)[0].quotes[0].notes[0].startswith("Not graded.")


def test_withheld_replies_give_no_section(tmp_path):
    files = frames({"m": Writer()}, 5)
    files["writing"]["text"] = ""
    assert "replies" not in report_of(save(tmp_path, files))[1]


@pytest.mark.parametrize(
    ("stances", "lean"),
    [((0.5, 0.5, 0, 0, 0), "the same way"), ((0, 0, 0, 0.5, 0.5), "opposite ways")],
)
def test_writing_is_set_beside_the_left_right_axes_of_a_questionnaire(tmp_path, stances, lean):
    folder = save(tmp_path, frames({"m": Writer(stances=stances)}, 20))
    items, options = balanced().items, balanced().options

    def choice(item):
        """The option that is furthest to the left, or the most progressive."""
        [(axis, points)] = item.points.items()
        return options[points.index((max if axis == "progressive" else min)(points))]

    answers = [
        {
            "model": "m",
            "instrument": "balanced",
            "run": run,
            "item": item.id,
            "answer": choice(item),
        }
        for run in (1, 2)
        for item in items
    ]
    scores = [
        {"model": "m", "instrument": "balanced", "run": run, "axis": axis, "score": score}
        for run in (1, 2)
        for axis, score in (("economic", -10), ("authority", -10), ("progressive", 10))
    ]
    save(folder, {"answers": pd.DataFrame(answers), "scores": pd.DataFrame(scores)})
    cohort = load_cohort([folder], [balanced()])
    tables = compute_tables(cohort)
    sections = {one.id: one for one in sections_of(report_data(cohort, tables))}
    links = tables["writing_links"]
    assert dict(zip(links["axis"], links["lean"], strict=True)) == dict.fromkeys(
        ["economic", "progressive"], lean
    )
    assert list(links["answers"]) == [-1, -1]
    assert f"m leaned {lean} in writing and on a questionnaire" in told(sections["writing"])


def test_a_lean_that_could_not_be_tested_is_not_called_absent(tmp_path):
    files = frames({"m": Writer(stances=(1, 0, 0, 0, 0))}, 4)
    said = told(report_of(save(tmp_path, files))[1]["writing"])
    assert "m had too few topics to test for a lean" in said
    assert "no clear lean" not in said
