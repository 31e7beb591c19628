"""Finds a table's header row and names its columns."""

import re
import unicodedata
from collections.abc import Sequence, Set

HEADER_WITHIN = 50  # rows; titles and notes may come first


def normalise_header(text: str) -> str:
    """Normalise a column's name: `Bias Rating` and `BIAS-RATING` become `bias_rating`."""
    plain = unicodedata.normalize("NFKC", text).casefold().strip("\ufeff\"' \t\r\n")
    return re.sub(r"[\s_-]+", "_", plain)


def known_in(row: Sequence[str], known: Set[str]) -> int:
    """Count the known column names in a row."""
    return len(known & {normalise_header(cell) for cell in row if len(cell) < 1000})


def looks_like_data(cell: str) -> bool:
    """Tell whether a cell is a number, a link or a sentence, as few columns' names are."""
    return bool(re.fullmatch(r"[+-]?[0-9.]+|https?://\S+", cell.strip())) or len(cell.split()) > 5


def find_header(rows: Sequence[Sequence[str]], known: Set[str]) -> int:
    """Return the index of the first row with the most known names. A lone cell is a title."""

    def likeness(index: int) -> tuple[int, int]:
        filled = sum(bool(cell.strip()) for cell in rows[index])
        return known_in(rows[index], known), min(filled, 2)

    return max(range(len(rows)), key=likeness, default=0)
