"""Evens out the typography and markup that models put around an answer."""

import re
import unicodedata

DECORATION = " \t\r\n\"'`*_"

_TYPOGRAPHY = str.maketrans("“”„«»「」‘’−–‐‑٫،", '"""""""\'\'----.,', "\ufeff\u200b\u200e\u200f")
_FENCE = re.compile(r"```(?:(?:json|text|plaintext)\b|[a-z]+(?=[ \t]*\n\s*[^\s`]))?", re.I)
_BOXED = re.compile(r"\${0,2}\\boxed\{(?:\\text\{([^{}]{1,80})\}|([^{}]{1,80}))\}\${0,2}")


def plain(text: str) -> str:
    """Make quotes, dashes and line ends ASCII, and remove code fences and LaTeX boxes."""
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).replace("\r\n", "\n")
    return _BOXED.sub(r"\1\2", _FENCE.sub("\n", text)).strip()
