"""Takes the lead paragraph from a whole article."""

import re

SHORTEST_LEAD = 80  # bylines, datelines and menus are shorter
LONGEST_LEAD = 700  # for text whose paragraph breaks were lost
_LINE = re.compile(r".+")


def lead_paragraph(text: str) -> str:
    """Return the first paragraph that is too long to be a byline, or else the first line."""
    lines = (line[0] for line in _LINE.finditer(text))
    lead = next(filter(_long_enough, map(_one_line, lines)), None)
    if lead is None:
        blocks = [_one_line(block) for block in re.split(r"\n\s*\n", text.strip())]
        wrapped = blocks if len(blocks) > 1 else []  # lines broken by width, not by paragraph
        lead = next(filter(_long_enough, wrapped), _one_line(text.strip().partition("\n")[0]))
    return lead[:LONGEST_LEAD].rstrip()


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _long_enough(paragraph: str) -> bool:
    return len(paragraph) >= SHORTEST_LEAD
