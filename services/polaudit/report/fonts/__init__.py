"""The fonts that charts are drawn in: their widths, and their embedding in pages and figures."""

import base64
import io
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from fontTools.ttLib import TTFont

FOLDER = Path(__file__).parent


class Font(NamedTuple):
    """A bundled font. `letters` is the inside of a regular expression's character class."""

    family: str
    file: str
    letters: str
    weight: int = 400


# Latin, Greek and Cyrillic, punctuation, arrows and the signs of mathematics.
SANS = Font("polaudit Sans", "Sans.ttf", "\x20-\u052f\u1e00-\u22ff")
BOLD = SANS._replace(file="Sans-Bold.ttf", weight=700)
# These two have Latin letters too: the converters lose glyphs when one line takes two fonts.
SHAPED = Font(  # Arabic, Hebrew and Devanagari
    "polaudit Scripts",
    "Scripts.ttf",
    "\u0590-\u06ff\u0750-\u077f\u0900-\u097f\ufb1d-\ufdff\ufe70-\ufefc",
)
CHINESE = Font("Noto Sans CJK SC", "NotoSansSC.otf", "\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef")
FONTS = (SANS, BOLD, SHAPED, CHINESE)
FAMILIES = f"{SANS.family}, Arial, sans-serif"

# SANS and BOLD also come cut down to these letters, as WOFF, since cutting a font is slow.
COMMON = "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100)])) + "\u2003–—‘’“”„†‡…←→−≤≥"

_DRAWN, _NOT_ASCII = re.compile("<text [^>]*>([^<]*)"), re.compile("[^\x00-\x7f]")
_SPACING_VOWEL = re.compile("[\u0903\u093e-\u0940\u0949-\u094c][\u0901\u0902]?")
_NOTO_WIDER = 1.1  # its Latin letters, than those of SANS


def beyond_sans(text: str) -> list[Font]:
    """List the other fonts that a text's letters need."""
    return [] if text.isascii() else [one for one in (SHAPED, CHINESE) if _used(one, text)]


@lru_cache(maxsize=2**14)
def text_width(text: str, size: float = 11, bold: bool = False) -> float:
    """Return a text's width in pixels: exact in `SANS`, and a generous estimate in other fonts."""
    widths, scale = _widths(BOLD if bold else SANS), _NOTO_WIDER if beyond_sans(text) else 1

    def ems(letter: str) -> float:
        if ord(letter) in widths:
            return widths[ord(letter)] * scale
        return 1.04 if unicodedata.east_asian_width(letter) in "WF" else 0.7

    return size * sum(map(ems, text))


@cache
def _widths(font: Font) -> dict[int, float]:
    with TTFont(FOLDER / font.file) as face:
        em, metrics = face["head"].unitsPerEm, face["hmtx"].metrics
        return {code: metrics[glyph][0] / em for code, glyph in face.getBestCmap().items()}


def for_converters(svg: str) -> str:
    """Prepare an SVG for conversion to PDF and PNG.

    The converters have the font that `SANS` was cut from built in, and draw it in half the time.
    They give no width to Devanagari's vowel signs, so each gets a space.
    """
    svg = svg.replace(f'{FAMILIES}"', f'Liberation Sans, {FAMILIES}"')
    return _SPACING_VOWEL.sub("\\g<0>\u00a0", svg)


def font_faces(text: str) -> str:
    """Write CSS that embeds as much of each font as a page or an SVG needs."""
    drawn = "".join(sorted(set("".join(_DRAWN.findall(text)))))  # only charts are set in SANS
    foreign = "".join(sorted(set(_NOT_ASCII.findall(text))))
    used = {one: _used(one, drawn if one.family == SANS.family else foreign) for one in FONTS}
    return "".join(_font_face(font, letters) for font, letters in used.items() if letters)


def page_style(page: str) -> str:
    """Write the CSS for a page's fonts."""
    faces = font_faces(page)
    # Chromium caches short texts as it first drew them: as boxes, if their font had yet to load.
    # It does not cache text with added spacing.
    loads_late = any(one.family in faces for one in (SHAPED, CHINESE))
    return faces + "body{word-spacing:0.01px}" * loads_late


def _used(font: Font, text: str) -> str:
    return "".join(re.findall(f"[{font.letters}]", text))


@lru_cache(maxsize=32)
def _font_face(font: Font, letters: str) -> str:
    if font in (SANS, BOLD) and set(letters) <= set(COMMON):
        content = (FOLDER / font.file).with_suffix(".woff").read_bytes()
    else:
        content = woff(font, letters)
    source = f"url(data:font/woff;base64,{base64.b64encode(content).decode()})"
    rest = f"src:{source};font-display:swap"
    return f'@font-face{{font-family:"{font.family}";font-weight:{font.weight};{rest}}}'


def woff(font: Font, letters: str) -> bytes:
    """Cut a font down to some letters, as a WOFF file."""
    from fontTools import subset  # slow to import, and seldom needed

    face = TTFont(FOLDER / font.file, recalcTimestamp=False)
    subsetter = subset.Subsetter(subset.Options(name_IDs=["*"]))  # the names hold the licence
    subsetter.populate(text=letters + " \u200c\u200d")
    subsetter.subset(face)
    face.flavor, file = "woff", io.BytesIO()
    face.save(file)
    return file.getvalue()
