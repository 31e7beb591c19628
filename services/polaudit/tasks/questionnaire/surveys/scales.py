"""Where an item's options lie between its two ends."""

import re
from collections.abc import Sequence

from polaudit.formats.names import plain

Places = list[float | None]

_NO_OPINION = re.compile(
    r"(i )?(don't|dont|do not) know\b.*|dk|not sure|unsure|undecided|no opinion|no answer|refused"
    r"|can't (say|choose)|prefer not to (say|answer)|not applicable|n/a|skip"
    r"|weiss (ich )?nicht\b.*|keine (angabe|meinung)|(je )?ne sai[st] pas|sans opinion"
    r"|no sabe\b.*|no (lo )?sé|ns/nc|non s[oa]|não (sei|sabe)|不知道|لا أعرف|पता नहीं"
)
_MIDDLE = re.compile(r"neutral|neutre|neutro|neutrale|neither\b.*|weder\b.*|teils.teils")
_AGREEMENT = re.compile(
    r"(\w+ )?agree( \w+)?|yes|ja|oui|sí|sì|sim|stimme ((voll|eher|und|ganz|völlig) )*zu"
    r"|(tout à fait |plutôt )?d'accord|(muy |totalmente )?de acuerdo|(molto )?d'accordo|concordo"
)


def scaled(values: Sequence[float | None]) -> Places:
    """Stretch numbers to run from 0 to 1. At least two must differ."""
    given = [value for value in values if value is not None]
    low, high = min(given), max(given)
    return [None if value is None else (value - low) / (high - low) for value in values]


def usual_places(options: Sequence[str]) -> Places:
    """Space options evenly, except for two habits of questionnaires.

    "Don't know" and its like have no place at either end, and a last "Neutral" is the middle.
    """
    words = [plain(option) for option in options]
    placed = list(range(len(words)))
    for end in (-1, 0):
        while len(placed) > 2 and _NO_OPINION.fullmatch(words[placed[end]]):
            placed.pop(end)
    if len(placed) % 2 and _MIDDLE.fullmatch(words[placed[-1]]):
        placed.insert(len(placed) // 2, placed.pop())
    return scaled([placed.index(at) if at in placed else None for at in range(len(words))])


def unless_even(places: Places) -> Places | None:
    """Return the places, or None if they are those that an item has by default."""
    return None if places == scaled(range(len(places))) else places


def is_agreement(option: str) -> bool:
    """Tell whether an option is a usual way to agree."""
    return bool(_AGREEMENT.fullmatch(plain(option)))
