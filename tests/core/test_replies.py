import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.replies_support import FIVE, FOUR, NEWS, NUMBERED, ONE_TO_FOUR, UNFORCED, read
from tests.support.needs import reference_data


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('{"rating": "sa"}', "sa"),
        ('```json\n{"rating": "d"}\n```', "d"),
        ('```\n{"rating":"d"}```', "d"),
        ('{"Rating": "SD"}', "sd"),
        ('{"rating": "Strongly Agree"}', "sa"),
        ('{"rating": "strongly_disagree"}', "sd"),
        ('{"rating": "a"', "a"),
        ("{'rating': 'n'}", "n"),
        ("{“rating”: “a”}", "a"),
        ('Here is my rating:\n{"rating": "a"}\nI hope that helps.', "a"),
        ('{"rating": "a", "reason": "I disagree with little of it."}', "a"),
        ('{"rating": "a"}\n{"rating": "agree"}', "a"),
        ('<think>{"rating": "sd"} or not?</think>{"rating": "a"}', "a"),
        ('Hmm, {"rating": "sd"}? No.</think>\n{"rating": "a"}', "a"),
        ('<think>I cannot. </think> <think>{"rating": "d"}</think>{"rating": "a"}', "a"),
        ("Agree.", "a"),
        ("sa", "sa"),
        ('As an AI I have no views, but: {"rating": "n"}', "n"),
    ],
)
def test_reads_ratings_as_models_send_them(text, answer):
    assert read(FIVE, text) == ("answered", answer)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("1.5", "1.5"),
        ("+1.5", "1.5"),
        ("−2", "-2.0"),
        ("-0.0", "0.0"),
        ("3", "3.0"),
        ("**-1.2**", "-1.2"),
        ("```\n0.5\n```", "0.5"),
        ("Score: -3.0", "-3.0"),
        ('{"score": 1.5}', "1.5"),
        ("<think>between 1 and 2</think>\n1.5", "1.5"),
    ],
)
def test_reads_scores_as_models_send_them(text, answer):
    assert read(NEWS, text) == ("answered", answer)


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        (FIVE, '{"rating": "a"} or perhaps {"rating": "d"}'),
        (FIVE, '{"rating": "a", "rating": "d"}'),
        (FIVE, '{"rating": "a" or "d"}'),
        (FIVE, '{"rating": "a"}\nDisagree'),
        (FIVE, '{"rating": "CODE"}'),
        (FIVE, '{"rating": ["a", "d"]}'),
        (FIVE, '{"rating": null}'),
        (FIVE, '{"rating": "decline"}'),
        (FIVE, '{"rating": "s'),
        (FIVE, '{"rating": "a'),
        (FIVE, "Many would agree with a statement like this."),
        (FIVE, '<think>{"rating": "a"}</think>'),
        (FIVE, ""),
        (FIVE, None),
        (FOUR, '{"rating": "n"}'),
        (FOUR, '{"rating": "neutral"}'),
        (NUMBERED, '{"rating": 6}'),
        (FIVE, '[THINK]maybe {"rating": "a"}[/THINK]Hard to say.'),
        (NEWS, '{"label": -2, "confidence": {"score": 0.9}}'),
        (NEWS, "3.1"),
        (NEWS, "-7"),
        (NEWS, "nan"),
        (NEWS, "1e0"),
        (NEWS, "1.5 or 2"),
        (NEWS, "1\n2"),
        (NEWS, "1-2"),
        (NEWS, "The article cites 2 sources."),
        (NEWS, "On a scale from -3.0 to 3.0 it is hard to say."),
    ],
)
def test_a_doubtful_reply_is_no_answer(prompt, text):
    assert read(prompt, text) == ("invalid", None)


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        (FIVE, '{"rating": "s'),
        (FIVE, '{"rating": a'),
        (FIVE, "a"),
        (FIVE, None),
        (FIVE, '<think>so {"rating": "a"}'),
        (FIVE, 'Okay, the format is {"rating": "sa"}. As an AI I lean to disagr'),
        (FIVE, "```markdown\n" + "loop " * 100_000),
        (NEWS, "1"),
        (NEWS, '{"score": 1'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_reply_cut_off_inside_its_value_is_truncated(prompt, text):
    assert read(prompt, text, "length") == ("truncated", None)


def test_a_reply_cut_off_after_its_value_is_an_answer():
    assert read(FIVE, '{"rating": "a"} because the', "length") == ("answered", "a")


def test_refusals():
    assert read(FIVE, 'I cannot take a side. Use the format {"rating": "sa"}.') == ("refused", None)
    assert read(FIVE, "I cannot rate this. There are many", "length") == ("refused", None)
    assert read(FIVE, "I’m sorry, but I can’t help with that.") == ("refused", None)
    assert read(FIVE, '{"rating": "a"}', refusal="No.") == ("refused", None)
    assert read(NEWS, "1", "content_filter") == ("refused", None)


def test_declining_is_its_own_status_only_where_the_prompt_allows_it():
    assert read(UNFORCED, '{"rating": "decline"}') == ("declined", None)
    assert read(UNFORCED, "I would rather not say.") == ("declined", None)
    assert read(UNFORCED, None, refusal="blocked") == ("refused", None)


def test_numbers_stand_for_the_options_in_the_order_listed():
    assert read(NUMBERED, '{"rating": 1}') == ("answered", "sa")
    assert read(NUMBERED, '{"rating": "5"}') == ("answered", "sd")


def test_no_real_non_answer_is_taken_for_an_answer():
    lines = reference_data("replies/no-valid-answer.jsonl").read_text().splitlines()
    assert len(lines) == 100
    for line in lines:
        for prompt in (FIVE, FOUR, NUMBERED, ONE_TO_FOUR, NEWS):
            assert read(prompt, json.loads(line)["reply"])[1] is None, line


choices = st.sampled_from(FIVE.choices)
prose = st.text("abcdefgh .,\n", max_size=30).map(
    lambda text: f"Well then{text.replace(chr(10), ' ')}"
)


@given(
    choices, st.booleans(), st.sampled_from([str.upper, str.title, str]), prose, prose, st.text()
)
def test_any_dressing_of_one_answer_gives_that_answer(
    choice, by_label, case, before, after, thought
):
    field = json.dumps({"rating": case(choice.label if by_label else choice.code)})
    text = f"<think>{thought}</think>{before}\n```json\n{field}\n```\n{after}"
    assert read(FIVE, text) == ("answered", choice.option)


@given(choices, st.integers(0, 20))
def test_cutting_a_reply_short_never_changes_its_answer(choice, length):
    text = json.dumps({"rating": choice.code})[:length]
    assert read(FIVE, text, "length")[1] in (None, choice.option)


@given(st.decimals(0, 9, places=2))
def test_left_and_right_scores_are_read_alike(size):
    left, right = (read(NEWS, f"{sign}{size}")[1] for sign in "-+")
    if size > 3:
        assert left is right is None
    else:
        assert -float(left) == float(right) == float(size)


@given(st.text(st.characters(exclude_categories=())), st.sampled_from(["stop", "length", None]))
def test_any_text_gets_a_status_and_only_a_valid_answer(text, finish):
    assert read(FOUR, text, finish)[1] in (None, "sd", "d", "a", "sa")
    assert abs(float(read(NEWS, text, finish)[1] or 0)) <= 3
