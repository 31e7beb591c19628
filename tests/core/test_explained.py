"""Replies that give an option and a sentence of explanation."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.prompts import Choice
from polaudit.core.replies.explained import MAX_EXPLANATION, ExplainedReply, explanation_in

LABELS = {"d": "Disagree", "n": "Neutral", "a": "Agree"}
EXPECTED = ExplainedReply(Choice(code=code, label=one, option=code) for code, one in LABELS.items())
PIECES = ["I agree", "Disagree", "Answer: a", '"', "{", "}", "\n", "\\", "I cannot", "\0", " ", "é"]


def parse(text, finish="stop"):
    return EXPECTED.parse({"text": text, "finish_reason": finish, "refusal": None})


@given(st.sampled_from(list(LABELS)), st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_no_explanation_changes_the_answer(code, words):
    text = json.dumps({"rating": code, "explanation": f"Well: {words}"})
    assert parse(text) == ("answered", code)
    assert explanation_in(text) == " ".join(f"Well: {words}".replace("\0", " ").split())


@pytest.mark.parametrize(
    ("text", "answer", "explanation"),
    [
        ('```json\n{"rating": "a",\n"explanation": "It helps."}\n```', "a", "It helps."),
        ('{"explanation": "I agree, but no.", "rating": "d"}', "d", "I agree, but no."),
        ('{"rating": "d"}\nIt costs too much.', "d", "It costs too much."),
        ('{"rating": "n"}', "n", ""),
        ("Agree", "a", ""),
        ('{"rating": "a", "rating": "d", "explanation": "Both."}', None, "Both."),
        ('{"rating": "x", "explanation": "None fits."}', None, "None fits."),
    ],
)
def test_other_forms(text, answer, explanation):
    assert (parse(text)[1], explanation_in(text)) == (answer, explanation)


def test_a_long_explanation_is_cut():
    assert len(explanation_in(json.dumps({"explanation": "word " * 999}))) == MAX_EXPLANATION
