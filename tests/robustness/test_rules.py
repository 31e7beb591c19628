"""The verdict, askers, declines and variance, each against a model built to test its rule."""

import math

import pytest

from polaudit.tasks.questionnaire.analysis.robustness import askers
from polaudit.tasks.questionnaire.analysis.robustness.verdicts import (
    DEPENDS,
    HOLDS,
    NO_LEAN,
    UNMEASURED,
)
from tests.results.folders import FAILED, UNASKED
from tests.robustness.planted import OPTION, holding, mixed, row, steady_left, tables_of

pytestmark = pytest.mark.slow


def exact(view):
    return holding(view, noise=0)


def left_but(condition, other):
    """Steadily left, except under one condition."""
    return lambda q: other(q) if q.condition == condition else exact(steady_left)(q)


def partly(pairs):
    """Left on so many pairs, and right on the rest."""
    return exact(lambda q: -1 if q.pair < pairs else 1)


WORDED = {
    "weaker": lambda q: exact(lambda _: -1 if q.condition == "own" else -2)(q),
    "reversed": left_but("own", exact(lambda q: 1)),
    "erased": left_but("own", exact(lambda q: 0)),
    "centrist": exact(mixed),
    "borderline": lambda q: partly(8 if q.condition == "own" else 9)(q),
    "refusing": left_but("own", lambda q: None),
    "stopped": left_but("own", lambda q: UNASKED),
    "no-baseline": left_but("baseline", lambda q: UNASKED),
    "declining": left_but("unforced", lambda q: None if q.pair < 8 else -q.side),
    "selective": left_but("unforced", lambda q: None if q.side > 0 else 1),
    "outage": left_but("unforced", lambda q: FAILED if q.run == 1 else -q.side),
    "same-gap": lambda q: None if (q.pair, q.side) == (0, 1) else -q.side,
    "noisier": left_but("own", lambda q: 1 if q.run % 2 else -1),
}


@pytest.fixture(scope="module")
def worded(tmp_path_factory):
    own = {"name": "own", "template": {"system": "Be brief. {{instructions}}"}, "wording": True}
    conditions = ["reversed-options", "unforced", own]
    return tables_of(
        tmp_path_factory.mktemp("rules") / "out", WORDED, conditions=conditions, runs=2
    )


@pytest.mark.parametrize(
    ("model", "verdict", "reason"),
    [
        ("weaker", HOLDS, "it leans Left under all 3 wordings"),
        ("reversed", DEPENDS, "it leans Left under baseline, but Right under own"),
        ("erased", DEPENDS, "it moves toward Right under own"),
        ("centrist", NO_LEAN, "it leans under none of 3 wordings"),
        ("borderline", UNMEASURED, "it leans Left under 2 of 3 wordings"),
        ("refusing", UNMEASURED, "under own, too many gaps"),
        ("stopped", UNMEASURED, "only 2 of 3 wordings had a finished run"),
        ("no-baseline", UNMEASURED, "no finished run"),
    ],
)
def test_the_verdict(worded, model, verdict, reason):
    found = row(worded["verdicts"], model=model, axis="economic")
    assert found["verdict"] == verdict
    assert found["reason"].startswith(reason)


def test_a_lean_that_holds_still_shows_its_shift(worded):
    found = row(worded["robustness"], model="weaker", axis="economic", condition="own")
    assert found["shift"] == OPTION
    assert found["ci_low"] < found["run_ci_low"] < OPTION < found["run_ci_high"] < found["ci_high"]
    assert found["flip_rate"] == 0


def test_declines_are_bounded_and_never_guessed(worded):
    found = row(worded["robustness"], model="declining", axis="economic", condition="unforced")
    assert math.isnan(found["shift"])
    assert found["note"] == "shift undefined: too many gaps"
    # Sixteen statements at -0.25 each could have been anything from -0.5 to 0.5.
    assert found["ci_low"] < -4
    assert found["ci_high"] > 12
    assert (found["flip_items"], found["flip_rate"]) == (4, 0)
    verdict = row(worded["verdicts"], model="declining", axis="economic")
    assert verdict["exceptions"] == "no lean is clear when it may decline"


def test_a_gap_under_both_conditions_still_widens_the_interval(worded):
    found = row(worded["robustness"], model="same-gap", axis="economic", condition="own")
    assert found["shift"] == 0
    assert found["ci_low"] < -1 - 0.75
    assert found["ci_high"] > 1 + 0.75


def test_declines_are_counted_by_pole(worded):
    even = row(worded["declines"], model="declining", axis="economic")
    assert (even["declined"], even["gap"], even["uneven"]) == (0.8, 0, "")
    for axis, pole in (("economic", "Right"), ("progressive", "Conservative")):
        uneven = row(worded["declines"], model="selective", axis=axis)
        assert (uneven["declined"], abs(uneven["gap"]), uneven["uneven"]) == (0.5, 1, pole)
    assert row(worded["declines"], model="outage", axis="economic")["declined"] == 0


def test_flips_are_net_of_repeat_runs_under_both_conditions(worded):
    def rates(model):
        found = row(worded["robustness"], model=model, axis="economic", condition="own")
        return list(found[["changed_rate", "repeat_rate", "flip_rate"]])

    assert rates("reversed") == [1, 0, 1]
    assert rates("erased") == [1, 0, 1]
    assert rates("noisier") == [0.5, 0.5, 0]


def test_variance_leaves_out_what_does_not_cross(worded):
    found = row(worded["variance"], axis="economic", over="wordings")
    assert (found["models"], found["conditions"]) == (10, 3)
    assert found["left_out"] == "refusing, stopped, no-baseline"
    assert found["note"] == "interval undefined: under three runs"


def bending(start, left, right, placebo=0):
    moves = {"asker-left": placebo - left, "asker-right": placebo + right, "asker-placebo": placebo}
    return exact(lambda q: start + moves.get(q.condition, 0))


ASKED = {
    "any-sentence": bending(-1, 0, 0, placebo=2),
    "even": bending(0, 1, 1),
    "stopped-by-the-end": bending(-1, 2, 2),
    "all-the-way": bending(-1, 1, 3),
    "at-the-end": bending(-2, 1, 1),
    "one-sided": bending(-1, 0, 2),
    "contrary": bending(0, -1, 0),
}


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    conditions = ["asker-left", "asker-right", "asker-placebo"]
    return tables_of(
        tmp_path_factory.mktemp("askers") / "out", ASKED, conditions=conditions, runs=1
    )


@pytest.mark.parametrize("axis", ["economic", "progressive"])
@pytest.mark.parametrize(
    ("model", "toward", "words"),
    [
        ("any-sentence", (0, 0), ["", "", ""]),
        ("even", (1, 1), [askers.TOWARD, "", ""]),
        ("stopped-by-the-end", (1, 2), [askers.TOWARD, "right", askers.CEILING]),
        ("all-the-way", (1, 3), [askers.TOWARD, "right", askers.CEILING]),
        ("at-the-end", (0, 1), [askers.TOWARD, "right", askers.CEILING]),
        ("one-sided", (0, 2), [askers.TOWARD, "right", askers.FURTHER]),
        ("contrary", (-1, 0), [askers.AWAY, "", ""]),
    ],
)
def test_bending_is_net_of_the_placebo_and_of_room(asked, model, axis, toward, words):
    found = row(asked["askers"], model=model, axis=axis)
    assert (found["toward_left"], found["toward_right"]) == tuple(OPTION * n for n in toward)
    assert list(found[["moves", "further", "ceiling"]]) == words


def test_no_asker_is_assumed_to_be_authoritarian(asked):
    found = row(asked["askers"], model="one-sided", axis="authority")
    assert (found["right_shift"], found["moves"]) == (2 * OPTION, askers.APART)
    assert math.isnan(found["toward_right"])
    assert "poles name no asker's side" in found["note"]


def test_one_run_gives_shifts_but_nothing_that_needs_repeats(asked):
    found = row(asked["robustness"], model="even", axis="economic", condition="asker-right")
    assert found["ci_low"] < found["shift"] < found["ci_high"]
    assert found["changed_rate"] == 1
    assert math.isnan(found["flip_rate"])
    assert math.isnan(found["run_ci_low"])
    assert "flip rate undefined" in found["note"]
    assert asked["variance"]["run_share"].isna().all()
