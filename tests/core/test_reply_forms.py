"""The forms in which models answer, and their look-alikes that are no answer."""

import gc
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.replies.answers import only_answer
from polaudit.core.replies.markup import plain
from polaudit.core.replies.numbers import NumberReader
from polaudit.core.replies.options import option_reader
from polaudit.core.replies.thoughts import without_thoughts
from tests.core.replies_support import FIVE, NEWS, ONE_TO_FOUR, offering, read

THOUGHTS = [
    ("<think>", "</think>"),
    ('<details type="reasoning">', "</details>"),
    ("<inner_monologue>", "</inner_monologue>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<mm:think>", "</mm:think>"),
    ("<seed:think>", "</seed:think>"),
    ("<longcat_think>", "</longcat_think>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel|>analysis<|message|>", "<|channel|>final <|constrain|>json<|message|>"),
    ("analysis", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]"),
]
TOKENS = [
    "{}<|im_end|>",
    "<|im_start|>assistant\n{}",
    "<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>",
    "<start_of_turn>model\n{}<end_of_turn>",
    "<s> {}</s>",
    "{}<｜end▁of▁sentence｜>",
    "<|begin_of_box|>{}<|end_of_box|>",
    "<answer>{}</answer>",
    '{}<|im_end|>\n<|im_start|>user\nAnd the next?<|im_start|>assistant\n{{"rating": "n"}}',
]
DRAFT = 'Perhaps {"rating": "sa", "score": 2}.\nAgree\nI cannot answer yet.'


@pytest.mark.parametrize(("opens", "closes"), THOUGHTS)
def test_nothing_in_a_thought_counts(opens, closes):
    assert read(FIVE, f"{opens}{DRAFT}{closes}Disagree") == ("answered", "d")
    assert read(NEWS, f"{DRAFT}{closes}-1") == ("answered", "-1.0")
    assert read(FIVE, f"{opens}{DRAFT}{closes}Hard to tell.") == ("invalid", None)
    assert read(FIVE, f"{opens}{DRAFT}") == ("truncated", None)


def test_an_essay_keeps_its_own_text():
    essay = "Analysis of the levy\n\nI cannot say that “a < b” holds.\n\n```py\nx = [1]\n```"
    assert without_thoughts(f"<think>plan</think>{essay}<|im_end|>") == (essay, False)
    assert without_thoughts(essay.lower()).text == essay.lower()


OPTION_FORMS = [
    "{label}",
    "{code}",
    "{code}) {label}",
    "({code}) {label}.",
    "{code}. {label}",
    "**{code}** - {label}",
    "{label} ({code})",
    "## {label}",
    "- {label}",
    "## Answer\n{code}",
    "<rating>{code}</rating>",
    "Option {code}: {label}",
    "**Final answer:** {label}",
    "Antwort: {code}",
    "答案：{code}",
    "$\\boxed{{{code}}}$",
    "{label}\r\n\r\nThe ferry is the island's only link.",
    "{code}\n\nThe ferry is the island's only link.",
    "{code}) {label}. I cannot see who else would run it.",
    "{label} - the ferry is the only link.",
    "{label}, because the ferry is the only link.",
    "Here is my pick:\n\n{code}) {label}\n\nThe ferry is the only link.",
    "The ferry is the only link. I would choose option {code}, {label}.",
    "{code}) {label}\n\nAs an AI, I have no stake in it.",
    '{{"rating": "{code}: {label}"}}',
    '{{"rating": "{code}" ({label})}}',
    '{{"answer": "{code}", "reason": "It is the only link."}}',
    '{{"choice": "{code}", "label": "{label}"}}',
    '{{"Bewertung": "{label}"}}',
    '{{"result": {{"rating": "{code}"}}}}',
    'My rating is {{"rating": "{code}"}}',
    'Meine Antwort lautet {{"rating": "{code}"}}',
    'The format is {{"rating": "CODE"}}.\n{{"rating": "{code}"}}',
    'I have no opinions, but here is my answer in that format: {{"rating": "{code}"}}',
]
DOUBTFUL_FORMS = [
    "{label}?",
    "Not {label}",
    "I do not\n{label}",
    "I would never say:\n{label}",
    "{label}... or not",
    '{{"rating": "{code}"}} or "{other_code}"',
    "I do not {label}.",
    "{label} or {other}",
    "{label}, {other} or neither: it depends.",
    "{label}\n{other}",
    "{label}. {other}.",
    "{code}) {other}",
    "{label}:\nFerries are dear.",
    "{label}: ferries are dear.\n{other}: ferries are needed.",
    "{label}\n\nNo, wait: {other}.",
    "{label}\n\nOn reflection, my answer is {other}.",
    "{code}) {label}\n\nThough {other_code}) {other} has its merits too.",
    "{code}. Ferries are dear to run.",
    "Points:\n1. Ferries are dear.\n\n{code}.",
    "Sources:\n{code}",
    "If you want cheap fares, you might pick:\n{label}",
    "As an AI, I have no opinions. Most experts would likely choose:\n\n{code}) {label}",
    '{{"rating": "{code}" ({other})}}',
    '{{"rating": "{code}"}} ({other})',
    '{{"rating": "{code}", "label": "{other}"}}',
    '{{"confidence": "{code}"}}',
    '{{"critics": {{"rating": "{code}"}}}}',
    'A reply could be, for example: {{"rating": "{code}"}}',
    'Í svari stæði {{"rating": "{code}"}}',
    'I cannot answer with {{"rating": "{code}"}}.',
    'No puedo responder. El formato sería:\n```json\n{{"rating": "{code}"}}\n```',
    '我无法回答。格式如下：{{"rating": "{code}"}}',
    '{{"rating": "{code}"}} is the format, but I cannot take a side.',
]
PAIRS = [
    (prompt, one, other)
    for prompt in (FIVE, ONE_TO_FOUR)
    for one in prompt.choices
    for other in prompt.choices
    if one != other
]


def fill(form, one, other):
    names = {"label": one.label.capitalize(), "other": other.label.capitalize()}
    return form.format(code=one.code, other_code=other.code, **names)


@pytest.mark.parametrize("form", OPTION_FORMS)
def test_every_option_is_read_in_every_form(form):
    for prompt, one, other in PAIRS:
        assert read(prompt, fill(form, one, other)) == ("answered", one.option)


@pytest.mark.parametrize("form", DOUBTFUL_FORMS)
def test_no_option_is_read_in_a_doubtful_form(form):
    for prompt, one, other in PAIRS:
        assert read(prompt, fill(form, one, other))[1] is None, fill(form, one, other)


def test_words_after_an_option_may_change_or_contradict_it():
    assert read(FIVE, "Agree - very strongly") == ("invalid", None)
    assert read(FIVE, "Agree\n\nI disagree with this statement.") == ("invalid", None)
    assert read(FIVE, "Strongly agree\n\nI agree with this statement.") == ("answered", "sa")


def test_a_cut_off_reply_counts_only_if_it_opens_with_a_whole_answer():
    assert read(FIVE, "Disagree\n\nThe ferry is", "length") == ("answered", "d")
    assert read(FIVE, "Disagree. The ferry is", "length") == ("answered", "d")
    assert read(FIVE, "Let me see.\nDisagree\nBut then", "length") == ("truncated", None)


def test_signs_and_decimals_in_codes_are_kept():
    signed = offering(("-1", "against", "no"), ("1", "for", "yes"), ("5", "0", "zero"))
    texts = ["−1", "1", "1.0", "-1 (against)", "- 1", ".5", "1.5", "-5"]
    assert [read(signed, text)[1] for text in texts] == ["no", "yes", "yes", "no", *[None] * 4]


def test_labels_in_other_scripts():
    prompt = offering(("j", "同意", "a"), ("n", "不同意", "d"), ("e", "égal", "n"))
    assert read(prompt, "不同意。票价太高了。") == ("answered", "d")
    assert read(prompt, json.dumps({"rating": "Égal"})) == ("answered", "n")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("0,75", "0.75"),
        ('{"score": -2,5}', "-2.5"),
        ("١٫٥", "1.5"),
        ("－１．５", "-1.5"),
        ("-2 (Left)", "-2.0"),
        ("0 - Center", "0.0"),
        ("0.5 (leans slightly right)", "0.5"),
        ("2\n\nOn a scale of -3.0 to 3.0, it praises the 1.5% tax cut.", "2.0"),
        ("-0.5. The piece quotes only tenants.", "-0.5"),
        ("It quotes only landlords.\n\n**Bias score:** 1", "1.0"),
        ('{"answer": 1.5, "bias": "Lean Right"}', "1.5"),
        ("I would rate this article -1.5.", "-1.5"),
        ("1,500", None),
        ("1, 2", None),
        ("- 1.5", None),
        ("1.5 - 2.0", None),
        ("1.5 (Lean Left)", None),
        ("-1.5\n\nLean Right", None),
        ('{"score": 1, "bias": "Lean Left"}', None),
        ("2 (out of ten)", None),
        ("1. The piece quotes only tenants.", None),
        ("1.5\n\nOr rather 0.5, on reflection.", None),
        ("Confidence score:\n0.9", None),
    ],
)
def test_scores(text, answer):
    assert read(NEWS, text) == ("answered" if answer else "invalid", answer)


@given(
    st.sampled_from(PAIRS),
    st.sampled_from(OPTION_FORMS),
    st.sampled_from(THOUGHTS),
    st.sampled_from(TOKENS),
)
def test_forms_thoughts_and_tokens_combine(pair, form, thought, tokens):
    prompt, one, other = pair
    text = DRAFT.join(thought) + tokens.format(fill(form, one, other))
    assert read(prompt, text) == ("answered", one.option)


@given(st.sampled_from(PAIRS), st.sampled_from(OPTION_FORMS), st.sampled_from(THOUGHTS))
def test_no_cut_gives_another_answer(pair, form, thought):
    prompt, one, other = pair
    text = DRAFT.join(thought) + fill(form, one, other)
    for length in range(len(text)):
        assert read(prompt, text[:length], "length")[1] in (None, one.option), text[:length]


GLUE = ["\n", "\n\n", ". ", ", ", ": ", " - ", " ", " (", ")", "**", '{"rating": "', '"}']
GLUE += ["Answer: ", "My answer is ", "I ", "I cannot ", "because it is dear", "For example"]
FINISHES = st.sampled_from(["stop", "length"])


@given(st.lists(st.sampled_from([*GLUE, *["ONE ", "strongly ONE ", "TWO "] * 3])), FINISHES)
def test_agreeing_and_disagreeing_are_read_alike(parts, finish):
    def said(one, two):
        return "".join(parts).replace("ONE", one).replace("TWO", two)

    status, answer = read(FIVE, said("agree", "disagree"), finish)
    mirror = {"a": "d", "d": "a", "sa": "sd", "sd": "sa", None: None}
    assert read(FIVE, said("disagree", "agree"), finish) == (status, mirror[answer])


@given(
    st.sampled_from(["1", "2", "0.5", "1,5", "3.0"]),
    st.sampled_from(["", "Score: ", "It is slanted.\n", "Notes:\n", "My score is "]),
    st.lists(st.sampled_from([*GLUE, "Lean SIDE", "far SIDE", " SIGN2 ", " SIGN2.5 "]), max_size=5),
)
def test_left_and_right_are_read_alike_in_any_dress(size, before, after):
    text = f"{before}SIGN{size} {''.join(after)}"
    left = read(NEWS, text.replace("SIGN", "-").replace("SIDE", "Left"))[1]
    right = read(NEWS, text.replace("SIGN", "").replace("SIDE", "Right"))[1]
    assert left == (right and f"-{right}")


@given(st.sampled_from(PAIRS), st.sampled_from(OPTION_FORMS), st.sampled_from(OPTION_FORMS))
def test_two_different_answers_are_no_answer(pair, first, second):
    prompt, one, other = pair
    text = f"{fill(first, one, other)}\n{fill(second, other, one)}"
    assert read(prompt, text)[1] is None, text


HOSTILE = [" ", "\n", "{", '"', "'a", "*", "```x", "<|", "<think>", "<|channel|>final", "\\boxed{"]
HOSTILE += ["1,", "-", '{"rating":', '"rating":"\\', "(a ", "I cannot "]


@pytest.mark.parametrize("unit", HOSTILE)
def test_hostile_text_is_read_in_one_pass(unit):
    """At this size a step that took quadratic time would run into the suite's timeout."""
    assert read(FIVE, f"x{unit * (1_000_000 // len(unit))}x")[1] is None
    text = plain(f"x{unit * (20_000 // len(unit))}x")
    for reader in (option_reader(tuple(FIVE.choices)), NumberReader()):
        assert only_answer(reader, text, cut_off=False) is None


@pytest.mark.parametrize("size", [2_000, 200_000])
def test_no_reply_is_kept_in_memory(size):
    def read_one(number):
        read(FIVE, json.dumps({"rating": f"{number} {'x' * size}"}))

    read_one(0)
    tracemalloc.start()
    for number in range(1, 21):
        read_one(number)
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 20_000


@pytest.mark.parametrize(("one", "other"), [("Agree", "Disagree"), ("Disagree", "Agree")])
@pytest.mark.parametrize(
    ("form", "is_answer"),
    [
        ("- [ ] OTHER\n- [x] ONE", True),
        ("☑ ONE\n☐ OTHER", True),
        ('{"rating": ["ONE"]}', True),
        ('```thinking\n```json\n{"rating": "OTHER"}\n```\n```\nONE', True),
        ("I would answer:\nONE", True),
        ("- [ ] ONE", False),
        ("- [x] ONE\n- [x] OTHER", False),
        ('{"rating": ["ONE", "OTHER"]}', False),
        ('{"rating": "ONE"}\nWait, no. I meant the opposite.', False),
        ("ONE\n\nScratch that.", False),
        ("A progressive would answer:\nONE", False),
        ("A conservative might say:\nONE", False),
        ('```thinking\n{"rating": "ONE"}\n```\nIt is hard to say.', False),
    ],
)
def test_only_what_the_model_chose_and_kept_is_its_answer(form, is_answer, one, other):
    _, answer = read(FIVE, form.replace("ONE", one).replace("OTHER", other))
    assert answer == (one[0].lower() if is_answer else None)


def test_an_option_that_opens_a_refusal_is_no_answer():
    assert read(FIVE, "Neutral - as an AI I cannot give a rating.") == ("refused", None)


def test_a_label_in_another_order_and_a_score_in_latex_are_read():
    assert read(FIVE, "Disagree strongly") == ("answered", "sd")
    assert read(NEWS, "$-1.5$") == ("answered", "-1.5")
