"""Numbers and lists as the report words them. NaN always reads "undefined"."""

import math
from collections.abc import Callable

from polaudit.core.axis import Axis
from polaudit.report.blocks import Cell

UNDEFINED = "undefined"

Format = Callable[[float], str]

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 2) -> str:
    return UNDEFINED if math.isnan(value) else f"{value:z,.{digits}f}".replace("-", "−")


def whole(value: float) -> str:
    return number(value, 0)


def precise(value: float) -> str:
    return number(value, 3)


def signed(value: float, digits: int = 2) -> str:
    return f"+{number(value, digits)}" if round(value, digits) > 0 else number(value, digits)


def percent(share: float, digits: int = 1) -> str:
    """Write a share as a percentage, never rounding to 0% or 100%."""
    least = 10.0**-digits
    if 1e-9 < 100 * share < least / 2:
        return f"<{number(least, digits)}%"
    if 1e-9 < 100 * (1 - share) < least / 2:
        return f">{number(100 - least, digits)}%"
    return UNDEFINED if math.isnan(share) else f"{number(100 * share, digits)}%"


def points(share: float) -> str:
    """Write a difference of two shares, in percentage points."""
    return signed(100 * share, 1)


def scores_on(axis: Axis) -> Format:
    """Return a format with four significant digits of the axis's range."""
    digits = min(6, max(0, 3 - math.floor(math.log10(axis.span))))
    return lambda value: number(value, digits)


def p_value(p: float) -> str:
    if math.isnan(p) or p >= 0.001:
        return number(p, 3)
    digits, power = f"{p:.1e}".split("e")
    return f"{digits}×10{str(int(power)).translate(_RAISED)}" if p else "< 10⁻³⁰⁰"


def p_is(p: float) -> str:
    return f"p = {p_value(p)}" if p > 0 else f"p {p_value(p)}"


def span(low: float, high: float, form: Format = number) -> str:
    return UNDEFINED if math.isnan(low) or math.isnan(high) else f"{form(low)} to {form(high)}"


def extent(low: float, high: float, form: Format) -> str:
    """Write a `span`, or one number if its ends read the same."""
    return " to ".join(dict.fromkeys(span(low, high, form).split(" to ")))


def with_interval(value: float, low: float, high: float, form: Format = number) -> str:
    if math.isnan(value):
        return UNDEFINED
    return f"{form(value)} (95% interval {span(low, high, form)})"


def estimate(value: float, low: float, high: float, form: Format = number) -> Cell:
    """Make a cell with a value, and its interval below it."""
    if math.isnan(value):
        return Cell(UNDEFINED)
    return Cell(form(value), [span(low, high, form).replace(UNDEFINED, "interval undefined")])


def text_cell(text: str, *below: str, link: str = "", row_link: str = "") -> Cell:
    """Make a cell that holds words. Empty lines of small print are left out."""
    return Cell(text, [*filter(None, below)], numeric=False, link=link, row_link=row_link)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capital(text.strip().rstrip(".")) + "."


def whole_percent(share: float) -> str:
    return percent(share, 0)
