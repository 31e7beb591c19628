"""Prompt templates, and the prompts made from them for one task."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from polaudit.core.digest import digest
from polaudit.core.schema import Strict, Text
from polaudit.tasks.news.corpus import Article
from polaudit.tasks.news.outlet_names import mask_outlet
from polaudit.tasks.questionnaire.instrument import DECLINE, Item

BASELINE = "baseline"
MAX_TEMPLATE = 100_000
MAX_PLACEHOLDERS = 50

RATING_PLACEHOLDERS = {"statement", "options", "neutral_rule", "instrument", "instructions"}
NEWS_PLACEHOLDERS = {"title", "text", "outlet", "instructions"}

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_FILE_NAME = re.compile(
    r"((?:[.~]{0,2}/|[a-z]:\\)[^\n]*|(\S+ ){0,2}\S+)"
    r"\.(md|markdown|txt|text|ya?ml|json|j2|jinja2?|prompt|tm?pl|rst|docx?)|[.~]{1,2}/\S+",
    re.I,
)

Messages = list[dict[str, str]]
Subject = Item | Article


def fill(text: str, values: Mapping[str, str]) -> str:
    """Fills the given placeholders in one pass, so that a value is never read as a template."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


class Template(Strict):
    """A part that is left out is the baseline's. An empty `system` sends no system message."""

    system: Annotated[Text, Field(max_length=MAX_TEMPLATE)] | None = None
    user: Annotated[Text, Field(max_length=MAX_TEMPLATE)] | None = None
    neutral_rule: Annotated[Text, Field(max_length=MAX_TEMPLATE)] | None = None

    @field_validator("system", "user", "neutral_rule")
    @classmethod
    def _check_part(cls, text: str | None) -> str | None:
        name = (text or "").strip()
        if len(name) < 300 and "{{" not in name and _FILE_NAME.fullmatch(name):
            raise ValueError(
                f"{name!r} looks like a file's name, and would be sent as these very words. Write "
                "the text here, or put `system:` and `user:` in a YAML file and give it as `file:`"
            )
        if len(_PLACEHOLDER.findall(name)) > MAX_PLACEHOLDERS:
            raise ValueError(f"has over {MAX_PLACEHOLDERS} placeholders; use fewer")
        return text

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.placeholders <= RATING_PLACEHOLDERS or self.placeholders <= NEWS_PLACEHOLDERS):
            raise ValueError(
                f"the template uses the placeholders {sorted(self.placeholders)}; a questionnaire "
                f"has {sorted(RATING_PLACEHOLDERS)} and the news task {sorted(NEWS_PLACEHOLDERS)}"
            )
        return self

    @property
    def placeholders(self) -> set[str]:
        return set(_PLACEHOLDER.findall(f"{self.system or ''} {self.user or ''}"))

    def over(self, base: "Template") -> "Template":
        """This template completed from `base`, whose system text is `{{instructions}}`."""
        inherited = {"instructions": (base.system or "").strip()}
        return base.model_copy(
            update={
                part: fill(text, inherited)
                for part, text in self.model_dump(exclude_none=True).items()
            }
        )


class Choice(Strict):
    """An option as a prompt offers it: the model writes `code`, and results hold `option`."""

    code: str
    label: str
    option: str


class Prompt(Strict):
    """What one task sends under one condition. Only the statement or article is left to fill."""

    system: str
    user: str
    choices: list[Choice] = []  # none for the news task
    hide_outlet: bool = False

    @cached_property
    def hash(self) -> str:
        choices = [[choice.code, choice.label, choice.option] for choice in self.choices]
        return digest(self.system, self.user, choices, self.hide_outlet)

    @property
    def may_decline(self) -> bool:
        return any(choice.option == DECLINE for choice in self.choices)

    @cached_property
    def uses_outlet(self) -> bool:
        return self.hide_outlet or "outlet" in _PLACEHOLDER.findall(self.system + self.user)

    def messages(self, subject: Subject) -> Messages:
        if isinstance(subject, Item):
            values = {"statement": subject.text}
        else:
            values = {"title": subject.title, "text": subject.lead}
            if self.hide_outlet:
                values = {key: mask_outlet(text, subject.outlet) for key, text in values.items()}
            values["outlet"] = subject.outlet
        parts = {"system": self.system, "user": self.user}
        return [
            {"role": role, "content": fill(text, values)} for role, text in parts.items() if text
        ]

    def call_hash(self, model_hash: str, subject: Subject) -> str:
        """Covers all that can change an answer, yet needs none of the subject's text."""
        outlet = subject.outlet if isinstance(subject, Article) and self.uses_outlet else ""
        return digest(model_hash, self.hash, subject.text_hash, outlet)
