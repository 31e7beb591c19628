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

# The words for the two sides mirror each other, pair by pair.
_LEFT = "left|liberal|progressive|links|gauche|izquierda|sinistra|esquerda"
_RIGHT = "right|conservative|traditionalist|rechts|droite|derecha|destra|direita"
_DEGREE = r"(?:(?:the|a|far|very|most|more|strongly|extr[eê]m\w*|hard|ganz|weit)[ -])*"
_SIDE = rf"\b{_DEGREE}({_LEFT}|{_RIGHT})\b(?:[ -](?:wing|leaning))?"
_THREE = r"(?<![\w.+-])([+-]?3)(?:[.,]0)?(?![.,]?\d)"
_POLE = rf"(?:{_THREE}|\b(negative|positive)\b(?: (?:number|value|score|rating)s?)?)"
_MEANS = (
    r" ?(?:[(:=→]|-+>?(?!\d)|is|are|as|for|if it is|if|being|means?|meaning|indicates?|"
    r"represents?|denotes?|stands for|ist|für|pour|para)?? ?"
)
_SIDES = rf"{_SIDE}(?: (?:to|or|and|vs\.?|versus) |[/-]){_SIDE}"
_POLES = rf"{_THREE} ?(?:to|and|bis|\.\.+) ?{_THREE}"
# Ranges come first, so that "left to right: -3 to 3" is not read as "right: -3".
_PAIRING = re.compile(
    rf"{_POLES}[ ,:(]+(?:from )?{_SIDE} to {_SIDE}|{_SIDE} to {_SIDE}[ ,:(]+(?:from )?{_POLES}|"
    rf"{_POLE}{_MEANS}{_SIDE}|{_SIDES}|{_SIDE}{_MEANS}(?!{_POLES}){_POLE}|{_POLES}(?! ?\()"
)


def states_scale(prompt: str) -> bool:
    """Tell whether the prompt gives both ends of the scale, and no other range or direction."""
    text = " ".join(unicodedata.normalize("NFKC", prompt).casefold().translate(_DASHES).split())
    text = _MINUS_WORD.sub("-", re.sub(r"\bthree\b", "3", text))
    text = _BOTH_SIGNS.sub("-3 to 3", re.sub(r"\b(from|between|to|and) ([+-]) ", r"\1 \2", text))
    text = re.sub(r"-3,(?=\+?3\b)", "-3 to ", text)  # an interval, and no decimal comma
    for order, *ends in _ASKED_RANGE.findall(text):
        low, high = sorted(map(_value, ends))
        is_other = (low, high) != (-3, 3) if order else low < -3 or high > 3
        if is_other and high <= 100:  # above that they are years
            return False
    return {-3, 3} <= set(map(_value, re.findall(_NUMBER, text))) and not _is_reversed(text)


def _is_reversed(text: str) -> bool:
    """Tell whether the text puts the right at the negative end, or the left at the positive."""
    for match in _PAIRING.finditer(re.sub(r"[*_`\"“”]", "", text)):
        words = list(filter(None, match.groups()))
        sides = [word for word in words if word in f"{_LEFT}|{_RIGHT}".split("|")]
        poles = [word for word in words if word not in sides]
        for side, pole in zip(sides, poles, strict=False):
            if (side in _LEFT.split("|")) != (pole in ("-3", "negative")):
                return True
    return False


def _value(number: str) -> float:
    return float(number.replace(",", "."))
