"""Keeps users' and models' text as text in Markdown."""

import math
import re
import unicodedata

from polaudit.analysis.cohort import Cohort


def code(text: str) -> str:
    """Wrap text in a code span. Escaping is not enough: GitHub still links @names and #numbers."""
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")  # line breaks, escapes and changes of direction
    text = "".join(" " if unicodedata.category(one) in hidden else one for one in text).strip()
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text or ' '}{padding}{fence}"


def table(header: list[str], rows: list[list[str]], numeric: range = range(0)) -> str:
    """Write a Markdown table. The `numeric` columns are right-aligned."""
    rule = ["--:" if column in numeric else "---" for column in range(len(header))]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in [header, rule, *rows]
    )


def bullets(sentences: list[str], opening: str = "") -> str:
    """Write a list, with the same opening on each line."""
    return "\n".join(f"- {opening}{sentence}" for sentence in sentences)


def condition_text(cohort: Cohort, condition: str) -> str:
    """Name a built-in condition in words, and put a user's own name in `code`."""
    name = cohort.condition_name(condition)
    return code(name) if name == condition else name


def number(form: str, value: float) -> str:
    """Format a number, or write "undefined" for NaN."""
    return "undefined" if math.isnan(value) else form.format(value)
