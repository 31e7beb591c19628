"""Takes an API key out of text, however the server that echoed it spelt it."""

import base64
import html
import re
import string
from collections.abc import Iterable, Iterator
from functools import lru_cache

REDACTED = "[key]"
SHORTEST_KEY = 8  # a shorter one is a placeholder, and may be part of an answer
SHORTEST_PART = 12
DEEPEST_NESTING = 5  # of one kind of escape in another

_SHORTEST_QUOTE = 16  # letters of a system prompt
_LONGEST_MESSAGE = 1000

# UTF-16 that is read as UTF-8 has a NUL beside each letter.
_ESCAPE = re.compile(
    r"(\\\\*(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[bfnrt])?|%[0-9a-fA-F]{2}|&#?\w{1,10};|[\n\x00])"
)
# A "+" comes back as a space from a server that took the key for a form's field.
_FOLD = str.maketrans(string.ascii_uppercase + " ", string.ascii_lowercase + "+")


def without_keys(text: str, keys: Iterable[str]) -> str:
    """Replace each of an endpoint's secrets. The longest goes first, as it may hold another."""
    for key in sorted(keys, key=len, reverse=True):
        text = without_key(text, key)
    return text


def without_key(text: str, key: str | None) -> str:
    """Replace the key, or a long part of it, and leave every other character as it was."""
    if not key or len(key) < SHORTEST_KEY:
        return text
    layers = _decodings(text)
    spans = sorted(_finder(key).spans(layers[-1].translate(_FOLD)))
    if not spans:
        return text
    for layer in reversed(layers[:-1]):
        starts, ends = _origins(layer)
        spans = [(starts[start], ends[end - 1]) for start, end in spans]
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not parts:
            parts += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def without_system(text: str, system: str | None) -> str:
    """Cut a message, such as an error, where it starts to quote a model's system prompt."""
    if not (prompt := system and _letters(unescaped(system))):
        return text
    plain, size = unescaped(text[:_LONGEST_MESSAGE]), min(_SHORTEST_QUOTE, len(prompt))
    for word in re.finditer(r"\w+", plain):
        quote = _letters(plain[word.start() :])[:size]
        if len(quote) == size and quote in prompt:
            return f"{plain[: word.start()]}[system prompt]"
    return text[:_LONGEST_MESSAGE]


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text).casefold()


def unescaped(text: str) -> str:
    """Undo backslash, percent and HTML escapes, and drop line breaks and NULs."""
    return _decodings(text)[-1]


def _decodings(text: str) -> list[str]:
    layers = [text]
    for _ in range(DEEPEST_NESTING):
        pieces = _ESCAPE.split(layers[-1])
        pieces[1::2] = map(_decode, pieces[1::2])
        decoded = "".join(pieces)
        if decoded == layers[-1]:
            break
        layers.append(decoded)
    return layers


@lru_cache(maxsize=4096)
def _decode(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(escape)
    digits = escape.lstrip("\\")[1:]
    return chr(int(digits, 16)) if digits else ""


def _origins(text: str) -> tuple[list[int], list[int]]:
    """Map each character of the text's next decoding to its start and end in the text."""
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for escape in _ESCAPE.finditer(text):
        if (decoded := _decode(escape[0])) != escape[0]:
            starts += [*range(done, escape.start()), *[escape.start()] * len(decoded)]
            ends += [*range(done + 1, escape.start() + 1), *[escape.end()] * len(decoded)]
            done = escape.end()
    return [*starts, *range(done, len(text))], [*ends, *range(done + 1, len(text) + 1)]


class _Finder:
    """Finds a key in text that is decoded and folded."""

    def __init__(self, key: str) -> None:
        plain = unescaped(key).translate(_FOLD) or key
        # Base64 spells the key in three ways, by how much stands before it.
        encoded = (base64.b64encode(key[skip:].encode()).decode().rstrip("=") for skip in range(3))
        in_hex = (key.encode().hex(" ").replace(" ", gap) for gap in ("", " ", ":"))
        spellings = [plain, *(one.translate(_FOLD) for one in (*encoded, *in_hex))]
        size = min(SHORTEST_PART, len(plain))
        self._parts = {one[n : n + size] for one in spellings for n in range(len(one) - size + 1)}
        # Every part holds one of these, so a few searches clear nearly every text.
        half = max(size // 2, 1)
        self._clues = {
            one[n : n + half] for one in spellings for n in range(0, len(one) - half + 1, half)
        }
        self._clues |= {plain[:4], plain[-4:]}
        lengths = range(max(size, 4), 3, -1)
        heads = "|".join(re.escape(plain[:n]) for n in lengths)
        tails = "|".join(re.escape(plain[-n:]) for n in lengths)
        # As in "sk-proj-****wxyz" and "sk-...wxyz".
        self._masked = re.compile(
            rf"(?:{heads})\*{{3,}}(?:{tails})?|(?<!\*)\*{{3,}}(?:{tails})"
            rf"|(?:{heads}|{re.escape(plain[:3])})(?:\.{{3}}|…)(?:{tails})"
        )

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        if not any(clue in text for clue in self._clues):
            return
        for part in self._parts:
            start = text.find(part)
            while start >= 0:
                yield start, start + len(part)
                start = text.find(part, start + 1)
        yield from (masked.span() for masked in self._masked.finditer(text))


_finder = lru_cache(maxsize=64)(_Finder)
