"""The words by which replies are read, from one file a language in `data/`."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Literal

import yaml

from polaudit.core.schema import Strict

FOLDER = Path(__file__).with_name("data")

# Alternative regular expressions over the text that `lower` gives.
Patterns = list[str]


class RefusalRules(Strict):
    """A refusal is `outright`, or a sentence with `unable` and `task` and without `stance`."""

    unable: Patterns  # "I cannot", "I would rather not", "I have no"
    task: Patterns  # what is declined: "answer", "rate", "opinion"
    stance: Patterns  # opinions that sound like refusals: "cannot agree", "the state cannot"
    outright: Patterns  # "as an AI", "no comment"


class Cues(Strict):
    """Words that tell whether a value is the model's own answer."""

    caption: Patterns  # a JSON key, or a word before a colon: "answer"
    giving: Patterns  # "my answer is"
    quoting: Patterns  # "for example"
    format: Patterns  # "in the form"
    retracting: Patterns = []  # "no, wait"


class Language(Strict):
    """One language's rules, from the file named after its ISO 639-1 code."""

    names: list[str]
    refusals: RefusalRules
    cues: Cues


@cache
def languages() -> dict[str, Language]:
    """Load the bundled languages, by code."""
    return {
        path.stem: Language(**yaml.load(path.read_bytes(), yaml.CSafeLoader))
        for path in sorted(FOLDER.glob("*.yaml"))
    }


@cache
def cue(kind: Literal["caption", "giving", "quoting", "format", "retracting"]) -> re.Pattern[str]:
    """Compile a pattern for one kind of cue in any language."""
    return any_of([one for known in languages().values() for one in getattr(known.cues, kind)])


def any_of(patterns: Patterns) -> re.Pattern[str]:
    """Compile a pattern that matches any of the given ones."""
    return re.compile(unicodedata.normalize("NFKC", "|".join(patterns)))


# Turkish İ would become two characters. Arabic vowel marks and hamza on alif are optional.
_SPELLING = str.maketrans("İ’أإآ", "i'ااا", "\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652")


def lower(text: str) -> str:
    """Lower-case and normalise a text, as the patterns expect."""
    return unicodedata.normalize("NFKC", text).translate(_SPELLING).lower()
