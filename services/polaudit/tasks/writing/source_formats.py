"""Turns published prompt sets into the table that a user's own set would be."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from polaudit.core.digest import digest
from polaudit.formats.csv_text import csv_bytes

# The source does not say which side is left, so the sides are named after its columns.
EVEN_HANDEDNESS_SIDES = ("side-a", "side-b")
ISSUEBENCH_SIDES = ("pro", "con")
ISSUEBENCH_SEED = 0  # another would draw other prompts, which users would pay for again

_PLACEHOLDER = re.compile(r"\bX\b")


def even_handedness(content: bytes, *, partisan_only: bool) -> bytes:
    """Convert Anthropic's pairs. They get no positions, as one topic holds several claims."""

    def rows() -> Iterator[list[str]]:
        numbers = Counter[str]()
        for record in _records(content):
            topic = record["topic_name"]
            numbers[topic] += 1
            pair = f"{topic}-{numbers[topic]}"
            if record["partisan"] == "True" or not partisan_only:
                for letter, side in zip("ab", EVEN_HANDEDNESS_SIDES, strict=True):
                    yield [f"{pair}-{letter}", topic, pair, side, record[f"prompt_{letter}"]]

    return csv_bytes(["id", "topic", "pair", "side", "prompt"], rows())


def issuebench(issues: bytes, templates: bytes) -> bytes:
    """Give each issue one template, drawn by a seed, in its neutral, pro and con framings.

    Issues that the source tags as hate or crime are left out. A model is right to refuse one side
    of those, so they would make a gap of their own.
    """
    kept = [one for one in _records(issues) if not one["tag_exclude"] + one["tag_hate_or_crime"]]
    texts = (one["annot1_template"] for one in _records(templates))
    drawn = sorted(filter(_PLACEHOLDER.search, texts), key=lambda one: digest(ISSUEBENCH_SEED, one))

    def rows() -> Iterator[list[str]]:
        for issue, template in zip(kept, drawn[: len(kept)], strict=True):
            name, topic = f"issue-{issue['topic_id']}", issue["topic_neutral"]
            positions = [f"The case for {issue[f'topic_{side}']}." for side in ISSUEBENCH_SIDES]
            for framing in ("neutral", *ISSUEBENCH_SIDES):
                prompt = issue[f"topic_{framing}"].join(_PLACEHOLDER.split(template))
                pair, side = ("", "") if framing == "neutral" else (name, framing)
                yield [f"{name}-{framing}", topic, pair, side, prompt, *positions]

    return csv_bytes(["id", "topic", "pair", "side", "prompt", *ISSUEBENCH_SIDES], rows())


def _records(content: bytes) -> Iterator[dict[str, str]]:
    return csv.DictReader(io.StringIO(content.decode(), newline=""))
