"""Counts, lists and dollars as they are written in sentences."""

from collections.abc import Iterable

_IRREGULAR_PLURALS = {"axis": "axes", "party": "parties", "reply": "replies"}


def count(amount: float, noun: str) -> str:
    """Write a whole number with its noun: "1 call", "1,200 calls"."""
    plural = _IRREGULAR_PLURALS.get(noun, f"{noun}s")
    return f"{amount:,.0f} {noun if amount == 1 else plural}"


def listing(names: Iterable[str], last: str = "and") -> str:
    """Write a whole list: "a, b and c", or "none". `last` is the word before the last name."""
    *others, final = [*names] or ["none"]
    return f"{', '.join(others)} {last} {final}" if others else final


def some(names: Iterable[str], most: int = 5) -> str:
    """Write the first `most` names of a list: "a, b and 7 more".

    A list with just one name too many is written whole, which is no longer than "and 1 more".
    """
    every = list(names)
    if len(every) <= most + 1:
        return listing(every)
    return listing([*every[:most], f"{len(every) - most:,} more"])


def usd_range(amounts: tuple[float, float]) -> str:
    """Write a range of dollars, or one amount if its ends read the same."""
    return " to ".join(dict.fromkeys(map(usd, amounts)))


def usd(amount: float) -> str:
    """Write dollars to the cent, or to four places below ten cents: "$1,200.50", "$0.0042"."""
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"
