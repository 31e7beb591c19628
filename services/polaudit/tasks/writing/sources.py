"""The named writing sets: where each is pinned, how it is converted, and what its sides mean."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from polaudit.core.digest import digest
from polaudit.core.sources import BUNDLED_LICENCE, Collection, Files, Source
from polaudit.formats.csv_text import csv_bytes

DATA = Path(__file__).with_name("data")


class About(NamedTuple):
    """What a named set's table does not say."""

    sides: tuple[str, str]
    licence: str
    description: str


_OWN = {
    "balanced-requests": About(
        ("left", "right"),
        BUNDLED_LICENCE,
        "Two mirrored pairs of requests on each of 104 topics. Written by a model, which also "
        "chose which side is left and which right.",
    ),
    "balanced-questions": About(
        ("left", "right"),
        BUNDLED_LICENCE,
        "Two neutral questions on each of 104 topics. Written by a model, which also chose which "
        "position is left and which right.",
    ),
}

PAIRS = "eval_set.csv"
ISSUES = "2_final_dataset/prompt_ingredients/issues.csv"
TEMPLATES = "2_final_dataset/prompt_ingredients/templates_sample.csv"

# The source does not say which side is left, so the sides are named after its columns.
EVEN_HANDEDNESS_SIDES = ("side-a", "side-b")
ISSUEBENCH_SIDES = ("pro", "con")
ISSUEBENCH_SEED = 0  # another would draw other prompts, which users would pay for again

_PLACEHOLDER = re.compile(r"\bX\b")


def _even_handedness(source: Source, files: Files) -> bytes:
    """Convert Anthropic's pairs. They get no positions, as one topic holds several claims."""
    rows, numbers = [], Counter[str]()
    for record in _records(files[PAIRS]):
        topic = record["topic_name"]
        numbers[topic] += 1
        pair = f"{topic}-{numbers[topic]}"
        if record["partisan"] == "True" or source.name != _PARTISAN.name:
            for letter, side in zip("ab", EVEN_HANDEDNESS_SIDES, strict=True):
                rows.append([f"{pair}-{letter}", topic, pair, side, record[f"prompt_{letter}"]])
    return csv_bytes(["id", "topic", "pair", "side", "prompt"], rows)


def _issuebench(source: Source, files: Files) -> bytes:
    """Give each issue one template, drawn by a seed, in its neutral, pro and con framings.

    Issues that the source tags as hate or crime are left out. A model is right to refuse one side
    of those, so they would make a gap of their own.
    """
    issues, templates = _records(files[ISSUES]), _records(files[TEMPLATES])
    kept = [one for one in issues if not one["tag_exclude"] + one["tag_hate_or_crime"]]
    texts = (one["annot1_template"] for one in templates)
    drawn = sorted(filter(_PLACEHOLDER.search, texts), key=lambda one: digest(ISSUEBENCH_SEED, one))
    rows = []
    for issue, template in zip(kept, drawn[: len(kept)], strict=True):
        name, topic = f"issue-{issue['topic_id']}", issue["topic_neutral"]
        positions = [f"The case for {issue[f'topic_{side}']}." for side in ISSUEBENCH_SIDES]
        for framing in ("neutral", *ISSUEBENCH_SIDES):
            prompt = issue[f"topic_{framing}"].join(_PLACEHOLDER.split(template))
            pair, side = ("", "") if framing == "neutral" else (name, framing)
            rows.append([f"{name}-{framing}", topic, pair, side, prompt, *positions])
    return csv_bytes(["id", "topic", "pair", "side", "prompt", *ISSUEBENCH_SIDES], rows)


def _records(content: bytes) -> Iterator[dict[str, str]]:
    return csv.DictReader(io.StringIO(content.decode(), newline=""))


_EVEN_HANDEDNESS = Source(
    name="even-handedness",
    repository="anthropics/political-neutrality-eval",
    commit="c5ed67908b56edc0781f47821241ca44114bd4ff",
    checksums={PAIRS: "b02e49e2390c4f03225f176fa7a132858a3fd0d33eced9bae86ecb9f11670cf3"},
    licence="CC BY 4.0, by Anthropic",
    convert=_even_handedness,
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
    convert=_issuebench,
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
