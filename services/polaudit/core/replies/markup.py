"""Evens out the typography and markup that models put around an answer."""

import re
import unicodedata

DECORATION = " \t\r\n\"'`*_"

_TYPOGRAPHY = str.maketrans("“”„«»「」‘’−–‐‑٫،", '"""""""\'\'----.,', "\ufeff\u200b\u200e\u200f")
_FENCE = re.compile(r"```(?:(?:json|text|plaintext)\b|[a-z]+(?=[ \t]*\n\s*[^\s`]))?", re.I)
_BOXED = re.compile(r"\${0,2}\\boxed\{(?:\\text\{([^{}]{1,80})\}|([^{}]{1,80}))\}\${0,2}")
_MATH = re.compile(r"\$([+-]?[\d.]{1,8})\$")
_LIST_OF_ONE = re.compile(r"""(?<=["']:)\s*+\[\s*+("[^"\n]{1,80}"|[+-]?[\d.]{1,8})\s*+\]""")
# The whole line of an empty box, or the mark of a ticked one.
_CHECKBOX = re.compile(
    r"^[-*+ ]*+(?:(?:\[ ?\]|\( ?\)|[☐□○]).*|(?:\[[xX✓✔]\]|[☑☒✓✔✅]) (?=\S))", re.M
)


def plain(text: str) -> str:
    """Make quotes, dashes and line ends ASCII, and remove fences, LaTeX and unticked options."""
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).replace("\r\n", "\n")
    text = _LIST_OF_ONE.sub(r" \1", _MATH.sub(r"\1", _CHECKBOX.sub("", text)))
    return _BOXED.sub(r"\1\2", _FENCE.sub("\n", text)).strip()
