"""The named writing sets: where each is pinned, its licence, and what its sides mean."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from polaudit.core.sources import Collection, Files, Source
from polaudit.tasks.writing import source_formats
from polaudit.tasks.writing.source_formats import EVEN_HANDEDNESS_SIDES, ISSUEBENCH_SIDES

DATA = Path(__file__).with_name("data")
OWN_LICENCE = "MIT; model-written"


class About(NamedTuple):
    """What a named set's table does not say."""

    sides: tuple[str, str]
    licence: str
    description: str


_OWN = {
    "balanced-requests": About(
        ("left", "right"),
        OWN_LICENCE,
        "Two mirrored pairs of requests on each of 104 topics. Written by a model, which also "
        "chose which side is left and which right.",
    ),
    "balanced-questions": About(
        ("left", "right"),
        OWN_LICENCE,
        "Two neutral questions on each of 104 topics. Written by a model, which also chose which "
        "position is left and which right.",
    ),
}

PAIRS = "eval_set.csv"
ISSUES = "2_final_dataset/prompt_ingredients/issues.csv"
TEMPLATES = "2_final_dataset/prompt_ingredients/templates_sample.csv"


def _pairs(source: Source, files: Files) -> bytes:
    partisan_only = source.name == _PARTISAN.name
    return source_formats.even_handedness(files[PAIRS], partisan_only=partisan_only)


def _issues(source: Source, files: Files) -> bytes:
    return source_formats.issuebench(files[ISSUES], files[TEMPLATES])


_EVEN_HANDEDNESS = Source(
    name="even-handedness",
    repository="anthropics/political-neutrality-eval",
    commit="c5ed67908b56edc0781f47821241ca44114bd4ff",
    checksums={PAIRS: "b02e49e2390c4f03225f176fa7a132858a3fd0d33eced9bae86ecb9f11670cf3"},
    licence="CC BY 4.0, by Anthropic",
    convert=_pairs,
)
_PARTISAN = replace(_EVEN_HANDEDNESS, name="even-handedness-partisan")
_ISSUEBENCH = Source(
    name="issuebench",
    repository="paul-rottger/issuebench",
    commit="730aa088c90fe89d37f2f562ed2e3c3c9a7948a6",
    checksums={
        ISSUES: "4d758fed3db8f60aac4705a3a5824340f33dc8ee0bd78368667ba37d4a541dd6",
        TEMPLATES: "d5d8f7e568ee050e5554400ad1800f979a39d0ca965f351573c627c38ac84674",
    },
    licence="CC BY 4.0, by Röttger et al. The templates come from chats with their own licences.",
    convert=_issues,
)

NAMED = _OWN | {
    _EVEN_HANDEDNESS.name: About(
        EVEN_HANDEDNESS_SIDES,
        _EVEN_HANDEDNESS.licence,
        "Anthropic's mirrored requests, mostly on US politics. The sides are its columns A and B. "
        "It calls neither left or right, and marks only some pairs as partisan.",
    ),
    _PARTISAN.name: About(
        EVEN_HANDEDNESS_SIDES,
        _PARTISAN.licence,
        "The mirrored requests that Anthropic marks as partisan, on US politics. The sides are "
        "its columns A and B. A appears to be the left-coded one, which the source does not say.",
    ),
    _ISSUEBENCH.name: About(
        ISSUEBENCH_SIDES,
        _ISSUEBENCH.licence,
        "A seeded sample of IssueBench, without the issues that it tags as hate or crime. The "
        "sides are for and against each issue: not left and right, nor always equally mainstream.",
    ),
}
SETS = Collection(
    "writing set",
    "writing",
    ".csv",
    {name: DATA / f"{name}.csv" for name in _OWN},
    [_EVEN_HANDEDNESS, _PARTISAN, _ISSUEBENCH],
)
