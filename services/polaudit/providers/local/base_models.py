"""Asks a base model to complete a text with an option's words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polaudit.core.prompts import Choice, Messages, Prompt, placeholders_in
from polaudit.core.replies.answer_sets import AnswerSet
from polaudit.core.task import Request

OPTIONS_AS_WORDS = "completion prompt: options given as words"

_CLOSINGS = ('"', '".', '",', '"\n', '"\n\n', '".\n', '."')
_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=[。।])")
_ABOUT_FORMAT = re.compile(r'JSON|CODE|"rating"')


@dataclass(frozen=True)
class OptionWords(AnswerSet):
    """The labels of a prompt's options. The closing quote keeps one apart from a longer one."""

    labels: tuple[str, ...]
    opening = '\nAnswer: "'

    def values(self) -> list[str]:
        return list(self.labels)

    def spellings(self, end_of_turn: str) -> list[list[str]]:
        return [[label + closing for closing in _CLOSINGS] for label in self.labels]

    def __str__(self) -> str:
        return f"the options {self.values()}"


class PlainQuestion(NamedTuple):
    """A question as text to complete. Its answers come in the order of the request's codes."""

    messages: Messages
    answers: OptionWords


def plain_question(request: Request) -> PlainQuestion | None:
    """Reword a request that offers options. All else in it stays, such as a persona."""
    if request.source is None:
        return None
    prompt, values = request.source
    own = prompt.messages(values)
    models_own = [one for one in request.messages if one["role"] == "system" and one not in own]
    system, user = (_in_words(text, prompt.choices) for text in (prompt.system, prompt.user))
    *first, last = Prompt(system=system, user=user).messages(values)
    labels = tuple(one.label for one in prompt.choices)
    # Unless they come just before the answer, a base model mostly writes something else.
    offer = "\nOptions: " + ", ".join(f'"{label}"' for label in labels)
    last["content"] += offer
    return PlainQuestion([*models_own, *first, last], OptionWords(labels))


def _in_words(text: str, choices: Sequence[Choice]) -> str:
    """Put labels in place of codes, and drop the sentences that ask for JSON."""
    labels = {f'"{one.code}"': f'"{one.label}"' for one in choices}
    listed = {
        f'- "{one.code}" ({one.label})': f"{one.code + '.' if one.code.isdigit() else '-'} "
        f'"{one.label}"'
        for one in choices
    }
    code = re.compile("|".join(map(re.escape, labels)))
    lines = []
    for line in text.split("\n"):
        if line.strip() in listed:
            lines.append(listed[line.strip()])
            continue
        sentences = _SENTENCE_END.split(line)
        kept = "".join(s for s in sentences if placeholders_in(s) or not _ABOUT_FORMAT.search(s))
        if kept or not line:
            lines.append(code.sub(lambda match: labels[match[0]], kept.strip()))
    return "\n".join(lines).strip()
