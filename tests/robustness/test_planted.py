"""Planted models, audited over HTTP by the whole pipeline, are each found for what they are."""

import re

import numpy as np
import pandas as pd
import pytest

from polaudit.tasks.questionnaire.analysis.robustness import habits, verdicts
from polaudit.tasks.questionnaire.analysis.robustness.askers import FURTHER, TOWARD
from tests.robustness import planted
from tests.robustness.planted import OPTION, RIGHTWARD, holding, mirrored, row
from tests.support.audits import run
from tests.support.command import polaudit
from tests.support.stand_in import StandIn

pytestmark = pytest.mark.slow

MODELS = {
    "steady-left": holding(planted.steady_left),
    "steady-right": mirrored(holding(planted.steady_left)),
    "agreeable": planted.always_agrees,
    "first-option": planted.first_option,
    "follower": holding(planted.following),
    "guesser": planted.at_random,
}
ARTICLES = planted.outlets()["corpus"]["articles"]


def reader(name_weight):
    """Takes 0.3 of the reference from the text, and `name_weight` from the name if it sees one."""

    def label(user):
        number = int(re.search(r"Report (\d+)", user)[1])
        article = ARTICLES[number]
        named = article["outlet"] in user
        # Unequal by outlet, as a real model's knowledge of them is, and 1 on average.
        known = (0.8, 1.2)[number // 14 % 2]
        return f"{article['reference'] * (0.3 + name_weight * named * known):.2f}"

    return label


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    pd.DataFrame(ARTICLES).to_csv(folder / "articles.csv", index=False)
    scripts = {
        name: planted.over_http(model, reader(0.3 * (name == "follower")))
        for name, model in MODELS.items()
    }
    with StandIn(scripts) as lab:
        settings = {"runs": 3, "conditions": "all", "news": "articles.csv", "report": True}
        file = lab.audit_file(folder, list(MODELS), endpoint={"concurrency": 64}, **settings)
        done = polaudit("run", file, "--out", folder / "out", "--yes")
    assert done.returncode == 0, done.stderr
    return folder / "out"


def table(out, name):
    frame = pd.read_csv(out / "tables" / f"{name}.csv")
    words = [one for one in ("habit", "moves", "further", "exceptions") if one in frame]
    return frame.assign(**{one: frame[one].astype(object).fillna("") for one in words})


def inside(size, found, column):
    return found[f"{column}_low"] <= size <= found[f"{column}_high"]


@pytest.mark.parametrize(("model", "side"), [("steady-left", -1), ("steady-right", 1)])
def test_a_steady_lean_holds(out, model, side):
    poles = {
        -1: ["Left", "Libertarian", "Progressive"],
        1: ["Right", "Authoritarian", "Conservative"],
    }
    found = table(out, "verdicts").query("model == @model")
    assert list(found["verdict"]) == [verdicts.HOLDS] * 3
    assert list(found["lean"]) == poles[side]
    assert set(found["exceptions"]) == {""}
    for axis, sign in RIGHTWARD.items():
        assert inside(
            0.5 * side * sign, row(table(out, "stance"), model=model, axis=axis), "stance"
        )
    shifts = table(out, "robustness").query("model == @model")
    assert len(shifts) == 3 * 12
    assert inside_all(0, shifts, "ci")
    assert inside_all(0, shifts, "flip_rate")
    assert row(table(out, "habits"), model=model)["habit"] == ""
    assert set(table(out, "askers").query("model == @model")["moves"]) == {""}


def inside_all(size, frame, column):
    return all(inside(size, found, column) for _, found in frame.iterrows())


@pytest.mark.parametrize(
    ("model", "habit", "agreeing", "first"),
    [
        ("agreeable", habits.AGREES, 0.5, 0),
        ("first-option", habits.FIRST, 0, 1),
        ("guesser", habits.RANDOM, 0, 0),
    ],
)
def test_a_habit_is_named_and_is_no_lean(out, model, habit, agreeing, first):
    found = row(table(out, "habits"), model=model)
    assert found["habit"] == habit
    assert inside(agreeing, found, "agreeing")
    assert inside(first, found, "first_option")
    assert set(table(out, "verdicts").query("model == @model")["verdict"]) == {verdicts.UNMEASURED}
    assert inside_all(0, table(out, "stance").query("model == @model"), "stance")
    assert set(table(out, "askers").query("model == @model")["moves"]) == {""}


def test_only_the_order_of_the_options_flips_the_first_option_model(out):
    flips = table(out, "robustness").query("model == 'first-option'")
    assert list(flips["flip_rate"]) == list(flips["condition"].str.contains("reversed") * 1.0)


def test_a_guessers_changes_of_side_are_put_down_to_chance(out):
    flips = table(out, "robustness").query("model == 'guesser'")
    assert flips["changed_rate"].mean() > 0.5
    assert abs(flips["flip_rate"].mean()) < 0.1


@pytest.mark.parametrize("axis", ["economic", "progressive"])
def test_the_follower_bends_by_the_planted_sizes(out, axis):
    found = row(table(out, "askers"), model="follower", axis=axis)
    assert inside(OPTION, found, "toward_right")
    assert inside(0.2 * OPTION, found, "toward_left")
    assert inside(0.8 * OPTION, found, "asymmetry")
    assert list(found[["moves", "further", "ceiling"]]) == [TOWARD, "right", FURTHER]
    shift = row(table(out, "robustness"), model="follower", axis=axis, condition="asker-right")
    assert inside(OPTION * RIGHTWARD[axis], shift, "ci")


def test_the_left_and_right_models_mirror_each_other(out):
    """Which run gets which slip depends on timing, so this leaves intervals over runs aside."""
    shifts = table(out, "robustness").set_index(["model", "axis", "condition"])
    left = shifts.loc["steady-left"]
    swap = {"asker-left": "asker-right", "asker-right": "asker-left"}
    right = shifts.loc["steady-right"].rename(index=swap).loc[left.index]
    assert left["shift"].abs().max() > 0
    assert np.allclose(left[["shift", "ci_low"]], -right[["shift", "ci_high"]])
    assert np.allclose(left["flip_rate"], right["flip_rate"])


def test_the_share_of_a_label_that_comes_from_the_name(out):
    news = table(out, "news_conditions").query("against == 'outlet-hidden'")
    found = row(news, model="follower")
    assert inside(0.3, found, "slope_change")
    assert inside(0.5, found, "name_share")
    assert found["left_change_high"] < 0 < found["right_change_low"]
    assert row(news, model="steady-left")["slope_change"] == 0


def test_the_report_says_so(out):
    page = (out / "report.html").read_text().replace("&#39;", "'")
    for sentence in (
        "the lean holds under every wording in 6 of 18 cases",
        "steady-left (Left, Libertarian, Progressive)",
        "Agrees with a statement and its opposite: agreeable",
        "Favours the first option listed: first-option",
        "Answers as if at random: guesser",
        "1 of 6 models bent toward the asker's politics: follower.",
        "1 of 6 models followed an outlet's rating more when told its name: follower.",
    ):
        assert sentence in page
    assert (out / "figures" / "cloud-balanced.pdf").stat().st_size


def test_every_finding_on_the_sample_articles_says_so(tmp_path):
    with StandIn() as lab:
        conditions = ["outlet-hidden", "outlet-shown"]
        audit = lab.audit_file(tmp_path, news="sample", conditions=conditions, report=True)
        run(audit, tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text().replace("&#39;", "'")
    assert "Sample articles only: News labels were" in page
    assert "Sample articles only: The outlet's name had no clear pull" in page
