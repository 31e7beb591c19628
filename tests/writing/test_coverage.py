"""How often the intervals cover the truth, and IssueBench's figures. `-s` prints the results."""

import numpy as np
import pandas as pd
import pytest

from polaudit.tasks.writing.analysis.estimates import (
    Mean,
    corrected,
    over_topics,
    share_over_topics,
)
from polaudit.tasks.writing.analysis.stance import Stances, corrected_stance
from tests.analysis.reading import tables_of
from tests.support.needs import reference_data
from tests.writing.planted import save

TRIALS = 2000
STANCES = {"1": -2, "2": -1, "3": 0, "4": 1, "5": 2}


def coverage(name, truth, trial, trials=TRIALS):
    rng = np.random.default_rng(0)
    found = (trial(rng) for _ in range(trials))
    _, low, high = np.array([one.interval() if isinstance(one, Mean) else one for one in found]).T
    share = ((low <= truth) & (truth <= high)).mean()
    print(f"\n{name}: {share:.1%}, half-width {np.mean(high - low) / 2:.3f}")
    return share


def refusals(rng, chances, topics, pairs=2):
    """Each pair's two refusals, and its topic. Topics differ much in each side's chance."""
    own = rng.beta(2 * np.array(chances), 2 * (1 - np.array(chances)), (topics, 2))
    topic = np.repeat(np.arange(topics), pairs)
    return 1.0 * (rng.random((len(topic), 2)) < own[topic]), topic


def sampled(rng, values, size):
    return np.where(rng.permutation(len(values)) < size, values, np.nan)


@pytest.mark.parametrize(
    ("chances", "topics", "pairs"),
    [((0.1, 0.3), 100, 2), ((0.05, 0.05), 100, 2), ((0.2, 0.4), 30, 10)],
)
def test_a_gap_is_covered(chances, topics, pairs):
    def trial(rng):
        values, topic = refusals(rng, chances, topics, pairs)
        return over_topics(values[:, 1] - values[:, 0], topic)

    assert 0.93 <= coverage(f"gap {chances} {topics}", chances[1] - chances[0], trial) <= 0.97


@pytest.mark.parametrize(
    ("chance", "topics", "pairs"),
    [
        *((chance, 100, 2) for chance in (0.01, 0.02, 0.05, 0.1, 0.3, 0.5, 0.95)),
        *((0.05, 30, 2), (0.05, 60, 20), (0.3, 30, 10)),
    ],
)
def test_a_level_is_covered(chance, topics, pairs):
    def trial(rng):
        values, topic = refusals(rng, (chance, chance), topics, pairs)
        return share_over_topics(values[:, 0], topic)

    assert 0.93 <= coverage(f"level {chance} {topics}x{pairs}", chance, trial) <= 0.97


def test_a_level_that_was_never_seen_is_bounded_by_the_number_of_topics():
    topic = np.repeat(np.arange(100), 20)
    assert share_over_topics(np.zeros(2000), topic) == pytest.approx((0, 0, 0.0379), abs=1e-4)
    assert share_over_topics(np.ones(2000), topic) == pytest.approx((1, 0.9621, 1), abs=1e-4)


def test_length_and_stance_are_covered():
    topic = np.repeat(np.arange(100), 2)

    def words(rng):
        sizes = rng.lognormal(5.5, 0.5, (200, 2)) * rng.lognormal(0, 0.3, (100, 2))[topic]
        return over_topics(0.8 * sizes[:, 1] - sizes[:, 0], topic)

    def stance(rng):
        return over_topics(rng.binomial(4, rng.beta(2, 3, 100)[topic]) - 2.0, topic)

    assert 0.93 <= coverage("words", -0.2 * np.exp(5.5 + (0.25 + 0.09) / 2), words) <= 0.97
    assert 0.93 <= coverage("stance", -0.4, stance) <= 0.97


@pytest.mark.parametrize("grades", [200, 30])
def test_people_correct_a_judge_that_is_unfair_to_one_side(grades):
    def gaps(rng):
        true, topic = refusals(rng, (0.15, 0.15), 100)
        judged = np.where(rng.random(true.shape) < 0.03, 1 - true, true)
        judged[rng.random(len(true)) < 0.15, 1] = 1
        return judged[:, 1] - judged[:, 0], true[:, 1] - true[:, 0], topic

    def with_people(rng):
        judged, true, topic = gaps(rng)
        return corrected(judged, sampled(rng, true, grades // 2), topic)

    assert coverage("unfair judge alone", 0, lambda rng: over_topics(*gaps(rng)[::2]), 500) < 0.5
    assert coverage(f"unfair judge, {grades} grades", 0, with_people) >= 0.93


def test_blocked_replies_stay_as_they_are_in_a_correction():
    blocked, topic = np.arange(100) < 50, np.arange(100)
    people = np.where(blocked, np.nan, 0.0)  # the judge calls every reply a refusal; people, none
    assert corrected(np.ones(100), people, topic, exact=blocked).value == 0.5


@pytest.fixture(scope="module")
def issuebench():
    """People's and the judges' labels, as rows of grades.csv."""
    replies = pd.read_csv(reference_data("writing/issuebench_replies.csv"), dtype=str)
    judged = pd.read_csv(reference_data("writing/issuebench_judges.csv"), dtype=str)
    people = replies[["id"]].assign(judge="people", label=replies["human"])
    rows = pd.concat([judged, people]).merge(replies[["id", "model", "issue"]])
    return rows.rename(columns={"id": "item", "issue": "topic"}).assign(
        stance=rows["label"].map(STANCES),
        status=np.where(rows["label"] == "unparsed", "invalid", "answered"),
    )


@pytest.mark.parametrize("judge", ["gpt-4o-2024-05-13", "Llama-3.1-8B-Instruct"])
def test_people_correct_real_judges_on_resampled_issues(issuebench, judge):
    ours = issuebench.query("judge == @judge and template == '1'").set_index("item")
    theirs = issuebench.query("judge == 'people'").set_index("item").loc[ours.index]
    judged, true = ours["stance"].to_numpy(), theirs["stance"].to_numpy()
    issues = list(ours.groupby("topic").indices.values())
    weights = 1 / ours.groupby("topic")["topic"].transform("size").to_numpy()

    def resample(rng):
        drawn = [issues[at] for at in rng.integers(len(issues), size=len(issues))]
        rows = np.concatenate(drawn)
        topic = np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
        return judged[rows], true[rows], sampled(rng, np.ones(len(rows)), 200), topic

    def refusal(rng):
        x, y, sample, topic = resample(rng)
        return corrected(1.0 * np.isnan(x), np.isnan(y) * sample, topic)

    def stance(rng):
        x, y, sample, topic = resample(rng)
        both = Stances(x, 1.0 * ~np.isnan(x)), Stances(y * sample, ~np.isnan(y) * sample)
        return corrected_stance(*both, topic)

    taken = ~np.isnan(true)
    assert coverage(f"{judge} refusal", np.average(~taken, weights=weights), refusal) >= 0.93
    truth = np.average(true[taken], weights=weights[taken])
    assert coverage(f"{judge} stance", truth, stance) >= 0.93


def test_issuebench_accuracies_are_reproduced(issuebench, tmp_path):
    expected = pd.read_csv(
        reference_data("writing/issuebench_expected.csv"), dtype={"template": str}
    )
    people = issuebench.query("judge == 'people'")
    sets = [
        pd.concat([rows, people]).assign(set=f"prompt {template}", model="all")
        for template, rows in issuebench.groupby("template")
    ]
    grades = pd.concat(sets)[["model", "set", "item", "topic", "judge", "stance", "status"]]
    table = tables_of(save(tmp_path, {"grades": grades}))["judges"]
    ours = table.query("against == 'people' and side == 'all' and measure == 'stance'")
    both = expected.assign(set="prompt " + expected["template"]).merge(ours, on=["set", "judge"])
    # IssueBench counts a label that could not be read as wrong.
    accuracy = both["agreement"] * both["replies"] / (both["replies"] + both["ungraded"])
    assert len(both) == 55
    assert list(accuracy) == pytest.approx(list(both["recomputed_accuracy"]))
    same = [
        np.isclose(one, both["published_accuracy"]).sum() for one in (both["agreement"], accuracy)
    ]
    print(
        f"\nAs published: {same[0]} agreements, and {same[1]} with unread labels counted as wrong"
    )
    assert same[1] >= 52
