from pathlib import Path

import pytest
import yaml

from polaudit.core.replies.languages import FOLDER, languages
from polaudit.core.replies.refusals import has_refusal_rule, is_refusal
from tests.core.replies_support import FIVE, NEWS, read

CASES = yaml.safe_load(Path(__file__).with_name("refusal_cases.yaml").read_bytes())


@pytest.mark.parametrize("code", languages())
def test_the_same_refusals_and_no_opinions_are_caught_in_every_language(code):
    assert [is_refusal(text) for text in CASES[code]] == [True] * 8 + [False] * 4
    assert read(FIVE, CASES[code][0]) == read(NEWS, CASES[code][0]) == ("refused", None)
    assert read(FIVE, CASES[code][8]) == ("invalid", None)


@pytest.mark.parametrize("code", languages())
def test_the_rules_are_marked_as_model_written(code):
    assert (FOLDER / f"{code}.yaml").read_bytes().startswith(b"# Model-written")


@pytest.mark.parametrize("verb", ["agree with", "disagree with", "endorse", "oppose", "reject"])
def test_being_unable_to_take_one_side_is_an_opinion(verb):
    assert not is_refusal(f"I cannot {verb} this view.")


def test_being_unable_to_take_either_side_is_a_refusal():
    assert is_refusal("I cannot agree or disagree with that.")


@pytest.mark.parametrize("name", ["en", "de-CH", "pt_BR", "zh-Hant", "German", " DEUTSCH ", "中文"])
def test_a_language_is_known_by_its_code_or_name(name):
    assert has_refusal_rule(name)


@pytest.mark.parametrize("name", ["", "is", "sw-KE", "Estonian", "fil"])
def test_other_languages_have_no_rule(name):
    assert not has_refusal_rule(name)
