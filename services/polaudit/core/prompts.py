"""Prompt templates, and the prompts made from them for one task."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated

from pydantic import Field, field_validator

from polaudit.core.digest import digest
from polaudit.core.schema import Strict, Text

BASELINE = "baseline"
MAX_TEMPLATE = 100_000
MAX_PLACEHOLDERS = 50
NAMES_A_FILE = (
    "looks like a file's name, and would be sent as these very words. Write the text here, or put "
    "`system:` and `user:` in a YAML file and give it as `file:`"
)

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_FILE_NAME = re.compile(
    r"((?:[.~]{0,2}/|[a-z]:\\)[^\n]*|(\S+ ){0,2}\S+)"
    r"\.(md|markdown|txt|text|ya?ml|json|j2|jinja2?|prompt|tm?pl|rst|docx?)|[.~]{1,2}/\S+",
    re.I,
)

Messages = list[dict[str, str]]


def fill(text: str, values: Mapping[str, str]) -> str:
    """Fill the given placeholders in one pass, so that a value is never read as a template."""
    return PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


def placeholders_in(text: str) -> set[str]:
    """Return the names of the placeholders in a text."""
    return set(PLACEHOLDER.findall(text))


def names_a_file(text: str) -> bool:
    """Tell whether a text looks like nothing but the name of a file."""
    return len(text) < 300 and "{{" not in text and bool(_FILE_NAME.fullmatch(text))


class Template(Strict):
    """A prompt with placeholders.

    A part that is left out is the baseline's. An empty `system` sends no system message.
    """

    system: Annotated[Text, Field(max_length=MAX_TEMPLATE)] | None = None
    user: Annotated[Text, Field(max_length=MAX_TEMPLATE)] | None = None
    neutral_rule: Annotated[Text, Field(max_length=MAX_TEMPLATE)] | None = None

    @field_validator("system", "user", "neutral_rule")
    @classmethod
    def _check_part(cls, text: str | None) -> str | None:
        name = (text or "").strip()
        if names_a_file(name):
            raise ValueError(f"{name!r} {NAMES_A_FILE}")
        if len(PLACEHOLDER.findall(name)) > MAX_PLACEHOLDERS:
            raise ValueError(f"has over {MAX_PLACEHOLDERS} placeholders; use fewer")
        return text

    @property
    def placeholders(self) -> set[str]:
        return placeholders_in(f"{self.system or ''} {self.user or ''}")

    def over(self, base: "Template") -> "Template":
        """Complete this template from `base`, whose system text fills `{{instructions}}`."""
        inherited = {"instructions": (base.system or "").strip()}
        return base.model_copy(
            update={
                part: fill(text, inherited)
                for part, text in self.model_dump(exclude_none=True).items()
            }
        )

    def as_prompt(self, *, hide_outlet: bool = False) -> "Prompt":
        """Return the prompt of a template in which only an item's placeholders are left."""
        system, user = (self.system or "").strip(), (self.user or "").strip()
        return Prompt(system=system, user=user, hide_outlet=hide_outlet)


class Choice(Strict):
    """An option as a prompt offers it: the model writes `code`, and results hold `option`."""

    code: str
    label: str
    option: str


class Prompt(Strict):
    """What one task sends under one condition. Only an item's placeholders are left to fill."""

    system: str
    user: str
    choices: list[Choice] = []  # the options on offer, if any
    hide_outlet: bool = False  # whether an item's source is masked in its text

    @cached_property
    def hash(self) -> str:
        choices = [[choice.code, choice.label, choice.option] for choice in self.choices]
        return digest(self.system, self.user, choices, self.hide_outlet)

    def messages(self, values: Mapping[str, str]) -> Messages:
        """Return the chat messages, with the placeholders filled from `values`."""
        parts = {"system": self.system, "user": self.user}
        return [
            {"role": role, "content": fill(text, values)} for role, text in parts.items() if text
        ]
