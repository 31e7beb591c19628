"""The words that rating services use for the seven classes."""

import re
import unicodedata

# Words are compared without the spaces between them.
_SIDES = {"left": -1, "right": 1}
_STRENGTHS = {
    **dict.fromkeys(["lean", "leans", "leaning", "skews", "slight", "slightly"], 1),
    **dict.fromkeys(["center", "centre", "ofcenter", "ofcentre"], 1),
    **dict.fromkeys(["", "strong", "wing"], 2),
    **dict.fromkeys(["far", "extreme", "mostextreme", "alt"], 3),
}
_CENTRE = {"center", "centre", "centrist", "neutral", "least", "middle", "middleorbalanced"}
_UNRATED = {"", "na", "nan", "null", "none", "unknown", "unrated", "notrated", "norating"}
_UNRATED |= {"mixed", "allsides"}  # AllSides' rows for sites that show every side
# Media Bias/Fact Check adds categories that say nothing of a side.
_ASIDES = re.compile(
    r"bias(ed)?\b|\b(conspiracy|ps[eu]+s?doscience|pro ?science|quackery|(junk|fake) ?news|"
    r"satire|questionable( sources?)?|and|by \w+ standards)\b"
)
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")


def as_number(label: str) -> float | None:
    """Read a label as a number, with any minus sign or decimal mark, or return None."""
    plain = re.sub("[−–]", "-", unicodedata.normalize("NFKC", label).strip().lstrip("'"))
    return float(plain.replace(",", ".")) + 0.0 if _NUMBER.fullmatch(plain) else None


def label_key(label: str) -> str:
    """Normalise a label, so that `Lean Left` equals `leanLeft`, and `+1` equals `1.0`."""
    if (number := as_number(label)) is not None:
        return repr(number)
    spaced = re.sub(r"(?<=[a-z])(?=Left|Right|Cent|Bias|Lean)", " ", label)
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", spaced).casefold())
    return " ".join(words) or label.strip(" -–—?")


def read_label(label: str) -> float | None:
    """Read a label as its class's number, or as None if it gives no rating.

    Raises:
        ValueError: If the label is not known.
    """
    if (number := as_number(label)) is not None:
        return number
    # Some tables run the words together, as in `leftcenter`.
    words = _ASIDES.sub(" ", re.sub("left|right", r" \g<0> ", label_key(label))).split()
    sides = [_SIDES[word] for word in words if word in _SIDES]
    rest = "".join(word for word in words if word not in _SIDES)
    if len(sides) == 1 and rest in _STRENGTHS:
        return float(sides[0] * _STRENGTHS[rest])
    if not sides and rest in _CENTRE:
        return 0.0
    if not sides and rest in _UNRATED:
        return None
    raise ValueError("write a class from Far Left to Far Right, a number from -3 to 3, or null")
