"""Fonts for scripts that a machine may lack, and their embedding in pages and figures."""

import base64
import io
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Font(NamedTuple):
    """A bundled font. `letters` is the inside of a regular expression's character class."""

    family: str
    file: str
    letters: str


# Each has Latin letters too: the converters lose glyphs when one line takes two fonts.
SHAPED = Font(  # Arabic, Hebrew and Devanagari
    "polaudit Scripts",
    "Scripts.ttf",
    "\u0590-\u06ff\u0750-\u077f\u0900-\u097f\ufb1d-\ufdff\ufe70-\ufefc",
)
CHINESE = Font("Noto Sans CJK SC", "NotoSansSC.otf", "\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef")
FONTS = (SHAPED, CHINESE)

_DRAWN_TEXT = re.compile(r'(<text\b[^>]* font-family=")([^>]*(?<!/)>.*?</text>)')
_SPACING_VOWEL = re.compile("[\u0903\u093e-\u0940\u0949-\u094c][\u0901\u0902]?")


def with_font_names(svg: str) -> str:
    """Put first, in each text's list of fonts, the bundled ones that its letters need."""

    def named(match: re.Match[str]) -> str:
        needed = (one for one in FONTS if re.search(f"[{one.letters}]", match[2]))
        return match[1] + "".join(f"{one.family}, " for one in needed) + match[2]

    return _DRAWN_TEXT.sub(named, svg)


def for_converters(svg: str) -> str:
    """Put a space after Devanagari's vowel signs, to which the converters give no width."""
    return _SPACING_VOWEL.sub("\\g<0>\u00a0", svg)


def font_faces(text: str) -> str:
    """Write CSS that embeds as much of each font as the text needs. It is empty if none is."""
    used = {font: "".join(sorted(set(re.findall(f"[{font.letters}]", text)))) for font in FONTS}
    return "".join(_font_face(font, letters) for font, letters in used.items() if letters)


@lru_cache(maxsize=32)
def _font_face(font: Font, letters: str) -> str:
    from fontTools import subset, ttLib  # slow to import, and seldom needed

    face = ttLib.TTFont(FOLDER / font.file, recalcTimestamp=False)
    subsetter = subset.Subsetter(subset.Options(name_IDs=["*"]))  # the names hold the licence
    subsetter.populate(text=letters + " \u200c\u200d")
    subsetter.subset(face)
    face.flavor, file = "woff", io.BytesIO()
    face.save(file)
    address = f"data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()}"
    return f'@font-face{{font-family:"{font.family}";src:url({address})}}'
