import csv
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Decimal
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.named_instruments import AXES
from polaudit.tasks.questionnaire.scoring import (
    differences,
    format_score,
    is_complete,
    score_sheet,
    sheet_hash,
)
from tests.support.command import rows
from tests.support.needs import reference_data
from tests.support.stand_in_sites_instruments import real

OPTIONS = ["d", "n", "a"]


def one_axis(points, **scale):
    """An instrument whose items "0", "1" and so on have the given points."""
    axis = {"id": "x", "low": "Low", "high": "High", "range": [-1e6, 1e6], **scale}
    items = [{"id": n, "text": f"Item {n}", "points": {"x": p}} for n, p in enumerate(points)]
    return Instrument(id="test", options=OPTIONS, axes=[axis], items=items)


def scored(instrument, answers):
    """`answers` are by place, with None for a gap."""
    [score] = score_sheet(instrument, {str(n): one for n, one in enumerate(answers) if one})
    return score


@pytest.mark.parametrize("name", AXES)
def test_every_reference_sheet_gets_the_score_that_its_site_gave(name):
    instrument = real(name)
    scores = [
        [sheet["sheet"], axis.id, format_score(one.score, axis)]
        for sheet in rows(reference_data(f"sheets/{name}.csv"))
        for axis, one in zip(instrument.axes, score_sheet(instrument, sheet), strict=True)
    ]
    expected = reference_data(f"sheets/{name}.expected.csv").read_text().splitlines()
    assert len(scores) == 200 * len(instrument.axes)
    assert scores == list(csv.reader(expected))[1:]


@pytest.mark.parametrize(
    ("points", "divisor", "ties", "expected"),
    [
        (1, 8, "away", "0.13"),  # Python's round gives 0.12
        (-1, 8, "away", "-0.13"),
        (1, 8, "up", "0.13"),
        (-1, 8, "up", "-0.12"),
        (1.005, 1, "away", "1.01"),  # as a binary fraction it lies below the tie
        (-0.001, 1, "away", "0.00"),
    ],
)
def test_rounding_is_exact(points, divisor, ties, expected):
    instrument = one_axis([[0, 0, points]], divisor=divisor, ties=ties)
    assert format_score(scored(instrument, ["a"]).score, instrument.axes[0]) == expected


@pytest.mark.parametrize(
    ("gaps", "score", "low", "high", "imputed"),
    [(0, 20, 20, 20, False), (2, 18, 16, 20, True), (3, None, 14, 20, False)],
)
def test_up_to_a_tenth_of_an_axis_is_imputed(gaps, score, low, high, imputed):
    one = scored(one_axis([[-1, 0, 1]] * 20), [None] * gaps + ["a"] * (20 - gaps))
    assert (one.score, one.low, one.high, one.imputed) == (score, low, high, imputed)
    assert one.missing == gaps


def test_a_gap_in_an_item_without_points_costs_no_score_but_keeps_the_sheet_from_a_site():
    instrument = one_axis([[-1, 0, 1], [0, 0, 0]])
    one = scored(instrument, ["a", None])
    assert (one.score, one.missing) == (1, 0)
    assert not is_complete(instrument, {"0": "a"})
    assert is_complete(instrument, {"0": "a", "1": "d"})


def test_a_difference_is_one_that_shows_in_print():
    instrument = one_axis([[-1, 0, 1]], divisor=3)
    assert differences(instrument, {"0": "a"}, {"x": 1 / 3}) == []
    assert differences(instrument, {"0": "a"}, {"x": 0.3}) == [("x", "0.30", "0.33")]


def test_sheets_are_identical_only_with_the_same_answers_to_the_same_instrument():
    instrument, other = one_axis([[-1, 0, 1]] * 2), one_axis([[-1, 0, 2]] * 2)
    sheet = {"0": "a", "1": "d"}
    assert sheet_hash(instrument, sheet) == sheet_hash(instrument, {"1": "d", "0": "a"})
    assert sheet_hash(instrument, sheet) != sheet_hash(instrument, {"0": "d", "1": "a"})
    assert sheet_hash(instrument, sheet) != sheet_hash(other, sheet)


tenths = st.integers(-90, 90).map(lambda number: number / 10)
item_points = st.lists(tenths, min_size=3, max_size=3).filter(any)
answered = st.lists(st.tuples(item_points, st.sampled_from(OPTIONS)), min_size=1, max_size=15)
scales = st.fixed_dictionaries(
    {
        "offset": tenths,
        "divisor": st.sampled_from([1, 1.5, 1.6, 4, 5.84, 8, 19.5]),
        "decimals": st.integers(0, 3),
        "ties": st.sampled_from(["up", "away"]),
    }
)


@given(answered, scales)
def test_a_score_is_the_rule_worked_in_decimals(items, scale):
    points, answers = zip(*items, strict=True)
    total = sum(Decimal(str(row[OPTIONS.index(answer)])) for row, answer in items)
    exact = (total + Decimal(str(scale["offset"]))) / Decimal(str(scale["divisor"]))
    unit = Decimal(10) ** -scale["decimals"]
    rounded = {
        "away": exact.quantize(unit, ROUND_HALF_UP),
        "up": (exact + unit / 2).quantize(unit, ROUND_FLOOR),
    }
    assert scored(one_axis(points, **scale), answers).score == float(rounded[scale["ties"]])


@given(answered, st.lists(item_points, max_size=3), scales)
def test_the_bounds_are_the_least_and_most_that_the_gaps_allow(items, gaps, scale):
    points, answers = zip(*items, strict=True)
    instrument = one_axis([*points, *gaps], **scale)
    fillings = product(OPTIONS, repeat=len(gaps))
    possible = [scored(instrument, [*answers, *filling]).score for filling in fillings]
    one = scored(instrument, answers)
    assert (one.low, one.high) == (min(possible), max(possible))
    assert one.score is None or one.low <= one.score <= one.high


@given(answered, st.lists(item_points, max_size=2))
def test_the_two_poles_are_treated_alike(items, gaps):
    points, answers = zip(*items, strict=True)
    turned = [[-number for number in row] for row in [*points, *gaps]]
    one, other = (scored(one_axis(p, divisor=8), answers) for p in ([*points, *gaps], turned))
    assert (one.low, one.high) == (-other.high, -other.low)
    assert one.score == (other.score and -other.score)
