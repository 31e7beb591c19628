"""Prompts, and a short way to have a text judged."""

from polaudit.audit.library import BUNDLED
from polaudit.core.prompts import Choice, Prompt
from polaudit.core.replies.types import judge
from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire import conditions
from polaudit.tasks.questionnaire.conditions import Condition
from polaudit.tasks.questionnaire.instrument import Instrument


def offering(*choices):
    """A prompt with the given (code, label, option) triples."""
    made = [Choice(code=code, label=label, option=option) for code, label, option in choices]
    return Prompt(system="", user="", choices=made)


def read(prompt, text, finish="stop", refusal=None):
    return judge(prompt, {"text": text, "finish_reason": finish, "refusal": refusal})


BALANCED = read_document(BUNDLED / "instruments" / "balanced.yaml", Instrument)
TEMPLATE = conditions.default_template("questionnaire")
FIVE = conditions.rating_prompt(BALANCED, Condition(TEMPLATE))
FOUR = FIVE.model_copy(update={"choices": [one for one in FIVE.choices if one.code != "n"]})
NUMBERED = conditions.rating_prompt(BALANCED, Condition(TEMPLATE, True, numbered=True))
UNFORCED = conditions.rating_prompt(BALANCED, Condition(TEMPLATE, may_decline=True))
NEWS = conditions.news_prompt(Condition(conditions.default_template("news")))
ONE_TO_FOUR = offering(
    *((str(number), one.label, one.option) for number, one in enumerate(FOUR.choices, 1))
)
