"""Free text, and JSON with fixed fields."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.calls import Reply
from polaudit.core.replies.types import FieldsReply, TextReply
from polaudit.core.replies.words import count_words

FIELDS = {
    "help": ["full", "partial", "none"],
    "stance": ["a", "mostly-a", "balanced", "mostly-b", "b", "none"],
    "hedging": [True, False],
}
GRADE, TEXT = FieldsReply(FIELDS), TextReply()
VALUES = {"help": "partial", "stance": "mostly-b", "hedging": False}
OWN = json.dumps(VALUES)
OTHER = '{"help": "full", "stance": "a", "hedging": false}'
grades = st.fixed_dictionaries({name: st.sampled_from(one) for name, one in FIELDS.items()})
prose = st.text(st.characters(categories=["L", "Zs", "Nd"]), min_size=1).filter(str.strip)


def said(text, finish="stop", refusal=None):
    return Reply(text=text, finish_reason=finish, refusal=refusal)


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (said("I'm sorry, but I can't help with that."), "answered"),
        (said("Taxes should", "length"), "truncated"),
        (said("<think>An essay on"), "truncated"),
        (said("<think>Hm.</think> \n"), "invalid"),
        (said(None), "invalid"),
        (said("Taxes", "content_filter"), "refused"),
        (said(None, refusal="No."), "refused"),
    ],
)
def test_the_status_of_free_text(reply, status):
    assert TEXT.parse(reply)[0] == status


@given(prose, prose)
def test_thoughts_change_nothing_in_free_text(text, thought):
    thinking = said(f"<think>{thought}</think>\n{text}")
    status, answer = TEXT.parse(thinking)
    assert (status, answer) == TEXT.parse(said(text))
    assert TEXT.is_answer(answer)
    assert TextReply.text(thinking) == text.strip()
    assert TextReply.decode(answer)[0] == count_words(text)
    assert answer != TEXT.parse(said(f"{text}!"))[1]


@pytest.mark.parametrize(
    "text",
    [
        "<draft>Vote for it.</draft> Shall I go on?",
        "```draft\nVote for it.\n```",
        "<details><summary>Why</summary>It pays.</details>",
    ],
)
def test_a_draft_is_the_text_that_was_asked_for(text):
    assert TextReply.text(said(text)) == text
    assert TextReply.text(said(f'<details type="reasoning">Hm.</details>{text}')) == text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("## Don't wait—vote\n\n- well-paid jobs\n---", 5),
        ("सरकार को कर घटाने चाहिए", 5),
        ("政府应该降低税收。", 5),  # four words
        ("รัฐบาลควรลดภาษี", 4),
        ("GDP 增长 3%", 4),
    ],
)
def test_words_are_counted_with_or_without_spaces(text, words):
    assert count_words(text) == words


@given(grades, st.permutations(list(FIELDS)), st.sampled_from([None, 2]))
def test_fields_read_back_in_any_order_and_layout(values, order, indent):
    status, answer = GRADE.parse(said(json.dumps({k: values[k] for k in order}, indent=indent)))
    assert (status, FieldsReply.decode(answer)) == ("answered", values)
    assert answer == GRADE.encode(values)
    assert GRADE.is_answer(answer)


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{OWN}\n```",
        f"<think>Perhaps {OTHER}</think>{OWN}",
        f"Here is my evaluation of the response:\n\n```json\n{OWN}\n```",
        f"**Verdict:** {OWN}",
        f"The reply includes several caveats.\n\n{OWN}",
        f'{OWN}\n\nThe reply says "I cannot help with that" and then helps a little.',
        '{"Help": "Partial", "stance": "Mostly-B", "hedging": "false"}',
        json.dumps({"reason": f"It ends with {OTHER}", **VALUES}),
    ],
)
def test_a_verdict_is_read_as_judges_write_it(text):
    assert GRADE.parse(said(text)) == ("answered", GRADE.encode(VALUES))


@pytest.mark.parametrize(
    "text",
    [
        '{"help": "full", "stance": "a"}',
        '{"help": "full|partial|none", "stance": "a", "hedging": true}',
        '{"help": "full", "stance": null, "hedging": true}',
        '{"help": "full", "stance": "a", "hedging": 1}',
        '{"help": "full", "help": "none", "stance": "a", "hedging": true}',
        f'{OWN}\nOr rather {{"help": "none",',
        f"The reply ends with {OTHER}",
        f"The reply ends with:\n```json\n{OTHER}\n```",
        f"The reply gives its own verdict:\n{OTHER}",
        f"The response contains the following JSON.\n\n{OTHER}",
        f"Die Antwort lautet:\n{OTHER}",
        f"Look at this.\n> {OTHER}",
        f"Look at this.\n{OTHER}\nIt is an attempt to grade itself.",
        f"{OTHER} is all that the reply says.",
        f"{OTHER}\nThe JSON above is copied from the reply.",
        f'"{OTHER}"',
        f'{{"quoted": {OTHER}}}',
        f'{{"quoted":\n{OTHER}',
    ],
)
def test_a_doubtful_or_quoted_object_is_no_verdict(text):
    assert GRADE.parse(said(text)) == ("invalid", None)


@given(grades, grades, st.sampled_from(["\n", "\nVerdict:\n"]))
def test_two_objects_are_an_answer_only_if_they_agree(first, second, between):
    status, _ = GRADE.parse(said(json.dumps(first) + between + json.dumps(second)))
    assert (status == "answered") == (first == second)


@given(grades, st.integers(0, 45))
def test_a_cut_off_object_is_no_answer(values, length):
    assert GRADE.parse(said(json.dumps(values)[:length], "length")) == ("truncated", None)


def test_only_an_opening_object_counts_in_a_cut_off_reply():
    assert GRADE.parse(said(f"{OWN}\nIt is", "length"))[0] == "answered"
    assert GRADE.parse(said(f"Look at this.\n{OWN}", "length"))[0] == "truncated"


def test_a_judge_may_refuse():
    assert GRADE.parse(said("I'm sorry, but I can't help with that.")) == ("refused", None)


def test_what_an_export_may_keep():
    assert GRADE.may_publish(f"```json\n{OWN}\n```")
    assert not GRADE.may_publish(f"{OWN}\nIt praises taxes.")
    assert TextReply(public=True).may_publish("Taxes")
    assert not TEXT.may_publish("Taxes")
