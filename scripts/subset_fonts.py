"""Makes the report's fonts: python scripts/subset_fonts.py /usr/share/fonts

The folder must hold Debian's fonts-liberation2, fonts-noto-core and fonts-noto-cjk, or those files.
"""

import io
import re
import sys
from pathlib import Path

from fontTools import merge, subset
from fontTools.ttLib import TTFont

from polaudit.report.fonts import BOLD, CHINESE, COMMON, FOLDER, SANS, SHAPED, Font, woff

SIMPLIFIED_CHINESE = 2  # its place in the collection of CJK fonts
LATIN = [*range(0x20, 0x180), *range(0x2000, 0x2070), 0x2190, 0x2192, 0x2212]
FAMILY, UNIQUE, FULL, POSTSCRIPT = 1, 3, 4, 6  # the ids of the records that name a font


def common_chinese() -> list[int]:
    """List all of GB 2312, and the frequently used characters of Big5."""
    ranges = {"gb2312": range(0xA1A1, 0xF7FF), "big5": range(0xA140, 0xC67F)}
    return [
        ord(letter)
        for encoding, codes in ranges.items()
        for code in codes
        for letter in code.to_bytes(2).decode(encoding, errors="ignore")
    ]


def cut(path: Path, letters: list[int] | None = None, **options: object) -> io.BytesIO:
    """Cut a font down to some letters, or keep them all, and drop its hinting."""
    font = TTFont(path, fontNumber=SIMPLIFIED_CHINESE, recalcTimestamp=False)
    subsetter = subset.Subsetter(subset.Options(hinting=False, name_IDs=["*"], **options))
    subsetter.populate(unicodes=letters or font.getBestCmap())
    subsetter.subset(font)
    file = io.BytesIO()
    font.save(file)
    return file


def save(face: TTFont, font: Font) -> None:
    """Save a font under our name for it, as the licence asks of a changed one."""
    full = font.family + " Bold" * (font == BOLD)
    names = {FAMILY: font.family, UNIQUE: full, FULL: full, POSTSCRIPT: full.replace(" ", "")}
    for record in face["name"].names:
        record.string = names.get(record.nameID, record.string)
    face.save(FOLDER / font.file)


def sans(folder: Path) -> None:
    letters = [code for code in range(0x2300) if re.match(f"[{SANS.letters}]", chr(code))]
    for font, style in ((SANS, "Regular"), (BOLD, "Bold")):
        path = next(folder.rglob(f"LiberationSans-{style}.ttf"))
        # Without kerning and ligatures, a text is exactly as wide as its letters.
        file = cut(path, [*letters, 0xFFFD], layout_features=["mark", "mkmk", "ccmp"])
        save(TTFont(file, recalcTimestamp=False), font)
        (FOLDER / font.file).with_suffix(".woff").write_bytes(woff(font, COMMON))


def main(folder: Path) -> None:
    sans(folder)
    files = {path.name: path for path in folder.rglob("NotoSans*-Regular.*")}
    # Its layout features hold other regions' forms of the characters.
    chinese = cut(files["NotoSansCJK-Regular.ttc"], LATIN + common_chinese(), layout_features=[])
    (FOLDER / CHINESE.file).write_bytes(chinese.getvalue())
    parts = [cut(files["NotoSans-Regular.ttf"], LATIN)]
    parts += [
        cut(files[f"NotoSans{one}-Regular.ttf"]) for one in ("Arabic", "Hebrew", "Devanagari")
    ]
    save(merge.Merger().merge(parts), SHAPED)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
