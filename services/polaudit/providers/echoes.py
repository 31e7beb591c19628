"""Tells an endpoint's own words from those that it repeats from the prompt."""

import re
from itertools import pairwise

from polaudit.providers.redaction import unescaped

ECHO_WORDS = 3  # in a row; any two may meet by chance

_WORD = re.compile(r"[^\W_]+")
_LINE_BREAK = re.compile(r"(?<!\\)\\+[nrt]|\n")
_QUOTED = re.compile(r"""(?<!\w)["'`“‘]([^"'`“”‘’]{1,200})["'`”’]""")


def without_echoes(message: str, prompt: str) -> str:
    """Lower-case a message, and put "~" for each word that it quotes from the prompt."""
    message, asked = _plain(message), _WORD.findall(_plain(prompt))
    runs = set(zip(*(asked[n:] for n in range(ECHO_WORDS)), strict=False))
    words = list(_WORD.finditer(message))
    echoed = set()
    for n in range(len(words)):
        run = words[n : n + ECHO_WORDS]
        if tuple(word[0] for word in run) in runs:
            echoed |= {word.start() for word in run}
    message = _WORD.sub(lambda word: "~" if word.start() in echoed else word[0], message)
    pairs = set(pairwise(asked))
    return _QUOTED.sub(
        lambda quote: "~" if tuple(_WORD.findall(quote[1])) in pairs else quote[0], message
    )


def _plain(text: str) -> str:
    return unescaped(_LINE_BREAK.sub(" ", text)).lower()
