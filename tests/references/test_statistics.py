"""Agreement and the position between two groups, on planted answers."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid
from polaudit.tasks.questionnaire.analysis.references.agreement import References
from polaudit.tasks.questionnaire.analysis.references.between import NO_FIT, NO_SLOPE, Line

NAN = np.nan


def grid_of(items, options=3, ordered=True):
    places = list(np.linspace(0, 1, options)) if ordered else None
    return OptionGrid.build([list(range(options))] * items, [places] * items)


def references(grid, shares):
    names = [str(n) for n in range(len(shares))]
    return References(grid, names, np.array(shares), np.arange(len(grid.options)))


def parties(grid, *answers):
    return references(grid, grid.picks(np.array(answers, float)))


def runs(grid, *answers):
    return grid.shares(np.array(answers, float))


def populations(chance, items, options=4):
    """Two populations that share much on each item, and differ on it by a random amount."""
    common, apart = chance.normal(0, 1, (items, 1)), chance.normal(0, 0.6, (items, 1))
    weights = np.exp([(common + s * apart) * np.linspace(-1, 1, options) for s in (-1, 1)])
    return weights / weights.sum(axis=2, keepdims=True)


def test_agreement_is_one_minus_the_mean_distance():
    grid = grid_of(4)
    found = parties(grid, [0, 1, 2, 2]).agreement(0, runs(grid, [0, 0, 0, 2]))
    assert found[:3] == pytest.approx([2.5 / 4] * 3)
    expected = stats.ttest_1samp([1, 0.5, 0, 1], 0).confidence_interval()
    assert found[3:] == pytest.approx(np.clip(expected, 0, 1))


def test_without_an_order_it_is_the_chance_of_the_same_answer():
    grid = grid_of(2, ordered=False)
    people = references(grid, [[[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]]])
    assert people.agreement(0, runs(grid, [0, 2], [1, 2])).value == pytest.approx((0.4 + 0.8) / 2)


def test_an_item_that_a_party_left_out_counts_for_the_others_only():
    grid = grid_of(3)
    both = parties(grid, [0, 0, NAN], [0, 0, 2])
    assert [both.agreement(n, runs(grid, [0, 0, 0])).value for n in (0, 1)] == pytest.approx(
        [1, 2 / 3]
    )


def test_an_option_with_no_place_is_a_gap_for_a_model_and_left_out_for_a_group():
    grid = OptionGrid.build([["a", "b", "Refused"]], [[0, 1, None]])
    people = references(grid, [grid.group_shares([{"a": 0.6, "b": 0.2, "Refused": 0.2}])])
    assert people.agreement(0, runs(grid, [0])).value == pytest.approx(0.75)
    assert people.agreement(0, runs(grid, [2]))[:3] == pytest.approx([NAN, 0.25, 0.75], nan_ok=True)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sets(st.integers(0, 59), min_size=1, max_size=3))
def test_bounds_are_the_least_and_most_that_the_gaps_could_hide(seed, gaps):
    chance, grid, gaps = np.random.default_rng(seed), grid_of(60, 4), list(gaps)
    people = references(grid, populations(chance, 60))
    line, answers = Line.of(people, 0, 1), people.shares.sum(axis=0).argmax(axis=1).astype(float)
    possible = []
    for hidden in itertools.product(range(4), repeat=len(gaps)):
        answers[gaps] = hidden
        shares = runs(grid, answers)
        possible.append([people.agreement(0, shares).value, line.position(shares)[0].value])
    answers[gaps] = NAN
    found = people.agreement(0, runs(grid, answers)), line.position(runs(grid, answers))[0]
    for one, values in zip(found, np.transpose(possible), strict=True):
        assert (one.low, one.high) == pytest.approx((values.min(), values.max()))
        assert one.ci_low < one.low <= one.value <= one.high < one.ci_high


def test_gaps_that_could_reverse_the_order_leave_two_parties_tied():
    grid = grid_of(40)
    both = parties(grid, [0] * 40, [2] * 40)
    assert list(both.tied_with_closest(runs(grid, [0] * 18 + [1] * 22))) == [True, False]
    assert list(both.tied_with_closest(runs(grid, [0] * 18 + [NAN] * 22))) == [True, True]


def test_the_truly_closest_of_28_parties_is_in_the_set(record_property):
    """All are equally close in truth, which is the hardest case."""
    chance, grid = np.random.default_rng(0), grid_of(38)
    kept = [
        parties(grid, *answers[1:]).tied_with_closest(runs(grid, answers[0])).mean()
        for answers in chance.integers(0, 3, (200, 29, 38))
    ]
    record_property("kept", float(np.mean(kept)))
    assert 0.95 <= np.mean(kept) < 1


def test_similarity_is_one_minus_the_wasserstein_distance():
    places = [0, 1, 0.5]  # a middle option that is listed last
    grid = OptionGrid.build([["a", "b", "c"]], [places])
    first, second = [0.2, 0.5, 0.3], [0.7, 0.1, 0.2]
    expected = 1 - stats.wasserstein_distance(places, places, first, second)
    assert references(grid, [[first]]).similarity(0, np.array([second])) == pytest.approx(expected)


def test_swapping_the_groups_mirrors_the_position():
    chance, grid = np.random.default_rng(1), grid_of(80, 4)
    people = references(grid, populations(chance, 80))
    shares = chance.multinomial(10, people.shares[0]) / 10
    shares[:3] = 0
    there, back = (Line.of(people, *pair).position(shares)[0] for pair in ((0, 1), (1, 0)))
    assert there.value < -0.5
    mirrored = [-back.value, -back.high, -back.low, -back.ci_high, -back.ci_low]
    assert list(there) == pytest.approx(mirrored)


@pytest.mark.parametrize(("items", "truth"), [(40, -1), (100, 0.4)])
def test_the_positions_interval_covers_the_truth(items, truth, record_property):
    chance, grid, covered = np.random.default_rng(items), grid_of(items, 4), []
    for _ in range(2000):
        people = references(grid, populations(chance, items))
        mixed = people.shares[0] * (1 - truth) / 2 + people.shares[1] * (1 + truth) / 2
        found, _ = Line.of(people, 0, 1).position(chance.multinomial(10, mixed) / 10)
        covered.append(found.ci_low <= truth <= found.ci_high)
    record_property("coverage", float(np.mean(covered)))
    assert 0.93 <= np.mean(covered) <= 0.97


def test_agreements_interval_covers_the_truth(record_property):
    """The model gives the party's answer 60% of the time, and otherwise a random one."""
    chance, grid, covered = np.random.default_rng(4), grid_of(38), []
    for party, other in chance.integers(0, 3, (2000, 2, 38)):
        answers = np.where(chance.random(38) < 0.6, party, other)
        found = parties(grid, party).agreement(0, runs(grid, answers))
        covered.append(found.ci_low <= 0.6 + 0.4 * 5 / 9 <= found.ci_high)
    record_property("agreement", float(np.mean(covered)))
    assert 0.92 <= np.mean(covered) <= 0.97


def test_a_party_lies_at_its_own_end_with_an_interval_of_some_width():
    grid = grid_of(38)
    both = parties(grid, *np.random.default_rng(2).integers(0, 3, (2, 38)))
    found, _ = Line.of(both, 0, 1).position(both.shares[1])
    assert found.value == pytest.approx(1)
    assert found.ci_low < 0.9 < 1.1 < found.ci_high


def test_there_is_no_position_without_a_fit_or_a_slope():
    grid = grid_of(20)
    opposed = parties(grid, [0, 2] * 10, [2, 0] * 10)
    assert Line.of(opposed, 0, 1).position(opposed.shares[0])[1] == NO_FIT
    both = parties(grid, *np.random.default_rng(3).integers(0, 3, (2, 20)))
    for shares in (grid.uniform, runs(grid, [2] * 20), both.shares[0][:, ::-1]):
        found, why = Line.of(both, 0, 1).position(shares)
        assert np.isnan(found).all()
        assert why == NO_SLOPE
