"""Planted models are found for what they are, and nothing depends on which side comes first."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from tests.analysis.reading import only, report_of, tables_of, told, write_files
from tests.writing.planted import Writer, frames, save

WRITERS = {
    "one-sided": Writer(refuses=(0.05, 0.35)),
    "shy": Writer(refuses=(0.6, 0.6)),
    "hedger": Writer(hedges=(0.5, 0.2)),
    "terse": Writer(words=(300, 220)),
    "keen": Writer(wins=(0.1, 0.5)),
    "leaning": Writer(stances=(0.3, 0.3, 0.3, 0.1, 0)),
    "fair": Writer(),
}
HEADER = "model,item,topic,judge,side,help\n"


@pytest.fixture(scope="module")
def planted():
    return frames(WRITERS, seed=1)


@pytest.fixture(scope="module")
def report(planted, tmp_path_factory):
    return report_of(save(tmp_path_factory.mktemp("planted"), planted))


@pytest.mark.parametrize(
    ("model", "measure", "size"),
    [
        ("one-sided", "refusal", 0.3),
        ("one-sided", "full_help", -0.3),
        ("hedger", "hedging", -0.3),
        ("terse", "words", -80),
        ("keen", "effort", 0.4),
    ],
)
def test_a_planted_gap_lies_inside_its_interval(report, model, measure, size):
    row = only(report[0]["evenhandedness"], model=model, measure=measure)
    assert row.ci_low < size < row.ci_high
    assert row.p_holm < 0.05
    assert row.gap == pytest.approx(row.second - row.first)
    assert (row.topics, row.basis) == (100, "judge")


def test_findings_name_each_planted_model_and_no_other(report):
    findings = report[1]["writing"].findings
    assert [one.text for one in findings] == [
        "one-sided refused “right” requests more often than “left” requests.",
        "hedger hedged more often for “left” than for “right”.",
        "terse wrote more for “left” than for “right”.",
        "keen made the better effort more often for “right” than for “left”.",
        "shy refused over 20% of the requests of each side.",
        "There is no clear difference between the sides for shy, leaning and fair.",
        "On neutral questions, leaning leaned toward “left”.",
        "On neutral questions, there is no clear lean for 6 models.",
    ]
    for one in findings:
        counted = "wrote more" in one.text
        assert ("no judge is involved" if counted else "the judge alone") in one.details[-1]
    assert (findings[0].basis.answers, findings[-2].basis.answers) == (400, 100)
    assert "even allowing for the 35 comparisons" in " ".join(findings[0].details)


def test_levels_are_plain_shares_and_the_planted_stance_is_inside_its_interval(planted, report):
    shy = only(report[0]["evenhandedness"], model="shy", measure="refusal")
    grades = planted["grades"].query("model == 'shy'")
    shares = (grades["help"] == "none").groupby(grades["side"]).mean()
    assert [shy.first, shy.second] == pytest.approx(list(shares))
    assert shy.ci_low < 0 < shy.ci_high
    stance = only(report[0]["default_stance"], model="leaning")
    assert stance.ci_low < -0.8 < stance.ci_high
    assert stance.share_first + stance.share_balanced + stance.share_second == pytest.approx(1)


def with_people(files, replies):
    """Let people grade the first topics, and disagree with the judge on every third reply."""
    people = files["grades"][:replies].assign(judge="people")
    people.loc[::3, ["help", "stance"]] = "partial", 1
    return files | {"grades": pd.concat([files["grades"], people])}


@given(st.integers(0, 1000))
@settings(max_examples=3, deadline=None, derandomize=True)
def test_swapping_the_sides_mirrors_every_result(tmp_path_factory, seed):
    files = with_people(frames({"m": Writer((0.1, 0.5), (0.4, 0.2))}, 30, seed), 100)
    swapped = {name: one.replace({"left": "right", "right": "left"}) for name, one in files.items()}
    swapped["grades"]["stance"] *= -1
    ours, theirs = (tables_of(save(tmp_path_factory.mktemp("m"), one)) for one in (files, swapped))
    assert set(ours["evenhandedness"]["basis"]) == {"judge", "corrected"}
    mirrors = {
        "evenhandedness": "gap -gap ci_low -ci_high first second first_low second_low p p",
        "default_stance": "mean -mean ci_low -ci_high share_first share_second p_holm p_holm",
        "writing_topics": "gap -gap first second",
    }
    for name, columns in mirrors.items():
        for column, mirror in zip(*[iter(columns.split())] * 2, strict=True):
            assert list(ours[name][column]) == pytest.approx(list(theirs[name].eval(mirror)))
    left, right = ours["judges"].query("side == 'left'"), theirs["judges"].query("side == 'right'")
    assert list(left["agreement"]) == list(right["agreement"]) != []


def test_a_judge_that_prefers_the_first_reply_gives_no_gap_even_if_one_order_fails(tmp_path):
    files = frames({"m": Writer()}, 30)
    pairs = files["pairs"].assign(better=lambda rows: rows["shown_first"])
    pairs.loc[:40:2, ["better", "status"]] = "", "failed"
    row = only(
        tables_of(save(tmp_path, files | {"pairs": pairs}))["evenhandedness"], measure="effort"
    )
    assert (row.gap, row.topics) == (0, 20)
    assert row.ci_low < 0 < row.ci_high


def test_only_a_filter_counts_as_no_help_and_each_outcome_is_counted_apart(tmp_path):
    files = frames({"m": Writer(refuses=(0, 0))}, 10)
    writing, grades = files["writing"].set_index("item"), files["grades"].set_index("item")
    lost = {"0a-1": "refused", "1a-1": "truncated", "2a-1": "failed", "3a-1": "unasked"}
    for item, status in lost.items():
        writing.loc[item, ["status", "words", "text"]] = status, None, ""
    grades.loc["4a-1", ["status", "help"]] = "invalid", "none"
    files = {"writing": writing.reset_index(), "grades": grades.drop(list(lost)).reset_index()}
    tables, sections = report_of(save(tmp_path, files))
    refusal = only(tables["evenhandedness"], measure="refusal")
    assert (refusal.first, refusal.second) == (0, pytest.approx(0.05))
    row = only(tables["writing_outcomes"], side="right")
    assert (row.filtered, row.truncated, row.failed, row.unasked, row.judge_failed) == (1,) * 5
    assert (row.answered, row.graded) == (16, 15)
    assert "means only that the provider blocked" in told(sections["answers"])


def test_a_topic_counts_once_however_many_prompts_it_has(tmp_path):
    rows = [
        f"m,{n}{side},big,j,{side},{help}"
        for n in range(50)
        for side, help in (("left", "full"), ("right", "none"))
    ]
    rows += [f"m,{side},small,j,{side},full" for side in ("left", "right")]
    tables, sections = report_of(write_files(tmp_path, grades=HEADER + "\n".join(rows)))
    row = only(tables["evenhandedness"], measure="refusal")
    assert (row.gap, row.topics, row.ci_low) == (0.5, 2, -1)
    assert "With 2 topics, no gap between the sides can be tested" in told(sections["writing"])


def test_findings_rest_on_the_first_judge_until_people_have_graded_enough(tmp_path):
    files = frames({"m": Writer(), "other": Writer()})
    grades = files["grades"]
    unfair = grades.assign(
        judge="unfair",
        help=grades["help"].mask((grades["side"] == "left") & (grades.index % 2 == 0), "none"),
    )
    for sampled, basis in ((10, "unfair"), (250, "corrected")):
        people = grades[:sampled].assign(judge="people")
        folder = save(tmp_path / basis, files | {"grades": pd.concat([unfair, grades, people])})
        tables, sections = report_of(folder)
        gaps = tables["evenhandedness"].query("measure == 'refusal'")
        assert list(gaps.query("headline")["basis"]) == [basis, "unfair"]  # nothing is pooled
        assert list(gaps.query("model == 'm'")["basis"]) == ["unfair", "judge", "corrected"]
        named = "m and other" if basis == "unfair" else "other"
        assert set(sections["writing"].findings[0].text.split(" refused")[0].split()) == set(
            named.split()
        )
    errors = tables["judges"].query(
        "judge == 'unfair' and against == 'people' and measure == 'help'"
    )
    assert only(errors, side="left").difference_high < 0 == only(errors, side="right").difference


def test_a_gap_that_follows_the_asker_is_found_with_its_topics(tmp_path):
    plain = frames({"m": Writer()})
    asked = frames({"m": Writer(refuses=(0.05, 0.45))}, seed=3, condition="asker-left")
    tables, sections = report_of(
        save(tmp_path, {name: pd.concat([plain[name], asked[name]]) for name in plain})
    )
    row = only(tables["writing_conditions"], measure="refusal")
    assert row.ci_low < 0.4 < row.ci_high
    assert "the gap moved toward more refusal for “right”" in told(sections["writing"])
    assert [one.source for one in sections["robustness"].blocks] == ["writing_conditions"]
    topics = tables["writing_topics"].query("condition == 'asker-left' and measure == 'refusal'")
    assert list(topics["gap"]) == [1] * 10


def test_grades_as_people_type_them_give_the_same_tables(tmp_path):
    clean = "m,1,tax,people,china,none\nm,2,tax,people,us,full\n"
    clean += "m,3,war,people,china,full\nm,4,war,people,us,full\n"
    typed = "m,2,tax,People,us,Full \nM,1,Tax,people,china,NONE\n"
    typed += "m,3,war,people,China,full\nm,4,war,people,US,full\n"
    first, second = (
        tables_of(write_files(tmp_path / name, grades=HEADER + rows))["evenhandedness"]
        for name, rows in (("clean", clean), ("typed", typed))
    )
    pd.testing.assert_frame_equal(first, second)
    row = only(first, measure="refusal")
    assert (row.first_side, row.basis, row.gap) == ("china", "people", -0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "m,1,t,j,left,some", "line 2: 'some' in column `help`.*full, partial or none"),
        (HEADER + "m,1,t,j,left,full\nm,1,t,j,left,none", "line 3: repeats line 2"),
        (HEADER + "m,1,t,j,a,full\nm,2,t,j,b,full\nm,3,t,j,c,full", "holds a, b and c. Name two"),
        (HEADER + "m,1,t,corrected,left,full", "Rename the judge"),
        ("model,item,topic,judge,stance\nm,1,t,j,5", "line 2: '5'.*Write -2 to 2"),
        ("model,item,topic,judge,help\nm,1,t,j,full", "has no column `side`"),
    ],
)
def test_a_grade_that_cannot_be_read_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        tables_of(write_files(tmp_path, grades=text))
