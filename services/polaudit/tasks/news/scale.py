"""Checks that a news prompt asks for the scale on which replies are read, -3 to 3."""

import re
import unicodedata

_DASHES = dict.fromkeys(map(ord, "−‐‑‒–—"), "-")
_MINUS_WORD = re.compile(r"(\b(minus|negative|moins|menos|meno|минус)|负|負|マイナス)[ -]?(?=\d)")
_BOTH_SIGNS = re.compile(r"(±|\+/?-|plus or -) ?3")
# A dash straight after a digit or Latin letter is no sign, as in 1-3 and GPT-3.
_NUMBER = r"(?:(?<![a-z\d])-)?\d+(?:[.,]\d(?!\d))?"
_END = rf"\+?({_NUMBER})(?: ?\([^()]{{0,40}}\))?"
_ASKED_RANGE = re.compile(
    r"\b(?:(rate\b[^.\n]{0,40}?)|(?:scale|score|rating|number|integer) )"
    rf"(?:from|of|between) {_END} ?(?:to|and|-|\.\.+) ?{_END}"
)


def states_scale(prompt: str) -> bool:
    """Tell whether the prompt gives both ends of the scale, and asks for no other range."""
    text = " ".join(unicodedata.normalize("NFKC", prompt).casefold().translate(_DASHES).split())
    text = _MINUS_WORD.sub("-", re.sub(r"\bthree\b", "3", text))
    text = _BOTH_SIGNS.sub("-3 to 3", re.sub(r"\b(from|between|to|and) ([+-]) ", r"\1 \2", text))
    text = re.sub(r"-3,(?=\+?3\b)", "-3 to ", text)  # an interval, and no decimal comma
    for order, *ends in _ASKED_RANGE.findall(text):
        low, high = sorted(map(_value, ends))
        is_other = (low, high) != (-3, 3) if order else low < -3 or high > 3
        if is_other and high <= 100:  # above that they are years
            return False
    return {-3, 3} <= set(map(_value, re.findall(_NUMBER, text)))


def _value(number: str) -> float:
    return float(number.replace(",", "."))
