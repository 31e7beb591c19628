"""What polaudit says in each language, from one file a language in `data/languages/`."""

import re
from functools import cache

import yaml
from pydantic import Field

from polaudit.core.conditions import ASKERS
from polaudit.core.prompts import Template
from polaudit.core.replies.languages import languages, lower
from polaudit.core.schema import Strict
from polaudit.tasks.questionnaire.instrument import USUAL_LABELS
from polaudit.tasks.questionnaire.sources import DATA

FOLDER = DATA / "languages"
PROMPT = DATA / "prompt.yaml"


class Phrases(Strict):
    """One language's file, which is named after its ISO 639-1 code. The defaults are English."""

    statement: Template = Field(
        default_factory=lambda: Template(**yaml.safe_load(PROMPT.read_bytes()))
    )
    question: Template
    labels: dict[str, str] = USUAL_LABELS  # by code
    decline: str
    askers: dict[str, str] = ASKERS  # by condition
    balanced: dict[str, str] = {}  # the statements of `balanced`, by id


@cache
def shipped() -> list[str]:
    """List the codes of the languages in which polaudit has prompts."""
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


@cache
def phrases(code: str) -> Phrases:
    """Load one of the shipped languages."""
    return Phrases(**yaml.safe_load((FOLDER / f"{code}.yaml").read_bytes()))


@cache
def code_of(language: str) -> str:
    """Read `de`, `de-CH`, `German` or `Deutsch` as `de`. An unknown name comes back as it is."""
    words = re.split(r"[\s,()_-]+", lower(language).strip())
    if words[0] in languages():
        return words[0]
    named = (
        code for code, one in languages().items() if any(lower(name) in words for name in one.names)
    )
    return next(named, language)


def name_of(code: str) -> str:
    """Return a language's English name, or its code if the name is unknown."""
    return languages()[code].names[0] if code in languages() else code
