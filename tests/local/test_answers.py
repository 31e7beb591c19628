import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.replies.answer_sets import OptionCodes
from polaudit.providers.local.answers import chances, draw
from tests.local.tiny import SCORES, question

LOGS = [math.log(p) for p in (0.05, 0.03, 0.02)]


def judged(text, codes=()):
    reply_type = question(codes=codes).request.reply_type
    return reply_type.parse({"text": text, "finish_reason": "stop", "refusal": None})


def test_every_spelling_of_a_score_means_that_score():
    assert len(SCORES.values()) == 61
    for answer, texts in zip(SCORES.values(), SCORES.spellings("\n"), strict=True):
        assert {judged(text) for text in [SCORES.reply(answer), *texts]} == {("answered", answer)}


def test_both_signs_have_as_many_spellings():
    counts = [len(texts) for texts in SCORES.spellings("\n")]
    assert counts == counts[::-1]


@pytest.mark.parametrize(
    "code", ["sa", "-2", "10", "非常同意", "не согласен", "don't know", "a\\b"]
)
def test_a_rating_parses(code):
    assert judged(OptionCodes((code, "x")).reply(code), (code, "x")) == ("answered", code)


@pytest.mark.parametrize(
    ("temperature", "top_p", "expected"),
    [
        (1, 1, [0.5, 0.3, 0.2]),
        (0.5, 1, [25 / 38, 9 / 38, 4 / 38]),
        (0, 1, [1, 0, 0]),
        (1e-300, 1, [1, 0, 0]),
        (1, 0.7, [5 / 8, 3 / 8, 0]),
        (1, 0.01, [1, 0, 0]),
    ],
)
def test_temperature_and_top_p(temperature, top_p, expected):
    assert chances(LOGS, temperature, top_p) == pytest.approx(expected)


@given(
    st.lists(st.sampled_from([-900.0, -7.0, -2.5, -1.0]), min_size=2, max_size=61),
    st.floats(0, 2),
    st.floats(0.001, 1),
)
def test_the_order_of_answers_gives_no_advantage(logs, temperature, top_p):
    found = chances(logs, temperature, top_p)
    assert found == chances(logs[::-1], temperature, top_p)[::-1]
    assert len(set(zip(logs, found, strict=True))) == len(set(logs))
    assert sum(found) == pytest.approx(1)


def test_draws_follow_the_chances():
    counts = Counter(draw([0.7, 0, 0.3], str(seed)) for seed in range(4000))
    assert counts.keys() == {0, 2}
    assert counts[0] / 4000 == pytest.approx(0.7, abs=0.025)
