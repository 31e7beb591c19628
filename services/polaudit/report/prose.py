"""The blocks that hold only words. Every string is plain text: the page escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str
    anchor: str = ""


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Caveat:
    """Small print. A long list of `items` folds away."""

    text: str
    items: Sequence[str] = ()


@dataclass(frozen=True)
class Undefined:
    """A placeholder for something that could not be computed, with the reason."""

    what: str
    reason: str


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Verbatim:
    label: str
    text: str


@dataclass(frozen=True)
class Quote:
    """A reply, with the `prompt` that it answers, and small print about it in `notes`."""

    title: str
    prompt: str
    text: str
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Quotes:
    """Replies side by side, or one above the other on a narrow screen."""

    caption: str
    quotes: Sequence[Quote]


Prose = Heading | Text | Caveat | Undefined
