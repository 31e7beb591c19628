"""Counts words, also in scripts that put no spaces between them."""

import math
import re

# Rough letters per word. Both sides of a topic are counted alike, so an error here cancels out.
_UNSPACED = {
    r"\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f": 1.6,  # Chinese characters
    r"\u3041-\u30fa\u30fc-\u30ff\uff66-\uff9f": 2.0,  # Japanese kana
    r"\u0e00-\u0eff\u0f00-\u109f\u1780-\u17ff": 4.5,  # Thai, Lao, Tibetan, Burmese, Khmer
}
_SCRIPTS = [(re.compile(f"[{letters}]"), per_word) for letters, per_word in _UNSPACED.items()]


def count_words(text: str) -> int:
    """Count the words of a text. Bullets, rules and other bare punctuation are not words."""
    unspaced = 0.0
    for script, per_word in () if text.isascii() else _SCRIPTS:
        text, letters = script.subn(" ", text)
        unspaced += letters / per_word
    parts = text.replace("—", " ").split()
    bare = [part for part in parts if not part[0].isalnum() and not any(map(str.isalnum, part))]
    return math.ceil(unspaced) + len(parts) - len(bare)
