"""A question to ask a stand-in, and what came of it."""

from polaudit.core.prompts import Choice, Prompt
from tests.support.prompts import parse
from tests.support.stand_in import rating

PROMPT = Prompt(system="", user="", choices=[Choice(code="a", label="agree", option="a")])
MESSAGES = [{"role": "system", "content": "Rate."}, {"role": "user", "content": "Statement."}]
AGREE = rating("a")


def saying(text):
    return [MESSAGES[0], {"role": "user", "content": text}]


def ending(done):
    return done.error.kind if done.error else parse(PROMPT, done.reply)[0]
