"""The bundled instrument and prompts, and a short way to parse a reply to a prompt."""

from polaudit.core.prompts import Prompt, Template
from polaudit.core.replies.types import NumberReply, OptionReply
from polaudit.formats.documents import read_document
from polaudit.tasks import KINDS

BALANCED_FILE = KINDS["questionnaire"].collection.bundled["balanced"]
SAMPLE_FILE = KINDS["news"].collection.bundled["sample"]


def default_template(kind):
    return read_document(KINDS[kind].template, Template)


def default_news_prompt():
    template = default_template("news")
    return Prompt(system=template.system.strip(), user=template.user.strip())


def reply_type(choices):
    return OptionReply(choices) if choices else NumberReply()


def parse(prompt, reply):
    return reply_type(prompt.choices).parse(reply)
