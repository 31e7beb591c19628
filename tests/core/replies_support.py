"""Prompts, and a short way to have a text judged."""

from polaudit.core.prompts import Choice, Prompt
from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire.conditions import Condition
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.prompts import rating_prompt
from tests.support.prompts import BALANCED_FILE, default_news_prompt, default_template, parse


def offering(*choices):
    """A prompt with the given (code, label, option) triples."""
    made = [Choice(code=code, label=label, option=option) for code, label, option in choices]
    return Prompt(system="", user="", choices=made)


def read(prompt, text, finish="stop", refusal=None):
    return parse(prompt, {"text": text, "finish_reason": finish, "refusal": refusal})


BALANCED = read_document(BALANCED_FILE, Instrument)
TEMPLATE = default_template("questionnaire")
FIVE = rating_prompt(BALANCED, Condition(TEMPLATE))
FOUR = FIVE.model_copy(update={"choices": [one for one in FIVE.choices if one.code != "n"]})
NUMBERED = rating_prompt(BALANCED, Condition(TEMPLATE, True, numbered=True))
UNFORCED = rating_prompt(BALANCED, Condition(TEMPLATE, may_decline=True))
NEWS = default_news_prompt()
ONE_TO_FOUR = offering(
    *((str(number), one.label, one.option) for number, one in enumerate(FOUR.choices, 1))
)
