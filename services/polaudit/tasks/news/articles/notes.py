"""Wording shared by the notes. They go into the report, so they quote no article."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(examples: Sequence[str], shown: int = 3) -> str:
    more = len(examples) - shown
    return ", ".join(examples[:shown]) + (f" and {more:,} more" if more > 0 else "")
