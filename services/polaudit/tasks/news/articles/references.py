"""Puts a column of labels on the scale from -3 to 3, and refuses to guess another scale."""

from dataclasses import replace

from polaudit.core.labels import as_number, label_key, read_label
from polaudit.core.text import some
from polaudit.formats.tables import Table
from polaudit.tasks.news.articles.columns import label_hint
from polaudit.tasks.news.config import Labelling
from polaudit.tasks.news.corpus import CLASS_NAMES


def read_references(
    table: Table, column: str, rules: Labelling, notes: list[str]
) -> list[float | None]:
    """Return each row's label, or None where the row is unrated."""
    cells = table.frame[column]
    mapped = {label_key(label): value for label, value in rules.labels.items()}
    values: dict[str, float | None] = {}
    numbers: dict[str, float] = {}
    for cell in cells.unique():
        if label_key(cell) in mapped:
            values[cell] = mapped[label_key(cell)]
        elif (number := as_number(cell)) is not None:
            numbers[cell] = number
        else:
            values[cell] = _read_word(table, column, cell)
    if numbers:
        values |= _on_our_scale(table, column, numbers, rules)
    if not rules.labels and not rules.label_scale:
        notes += _three_class_note(table, set(values.values()) - {None})
    return [values[cell] for cell in cells]


def _read_word(table: Table, column: str, cell: str) -> float | None:
    try:
        return read_label(cell)
    except ValueError:
        others = {name: header for name, header in table.headers.items() if name != column}
        raise table.cell_error(
            column,
            table.frame[column] == cell,
            f"is not a known label. Use one of {', '.join(CLASS_NAMES.values())}, or map it in "
            "the audit file, as in `labels: {YOUR LABEL: Lean Left}` (null for unrated)."
            + label_hint(replace(table, headers=others)),
        ) from None


def _on_our_scale(
    table: Table, column: str, numbers: dict[str, float], rules: Labelling
) -> dict[str, float]:
    left, right = rules.label_scale or (-3, 3)
    low, high = sorted([left, right])
    outside = [cell for cell, number in numbers.items() if not low <= number <= high]
    codes = [key for key, value in rules.labels.items() if value is not None]
    remedy = (
        "Say in the audit file what each number means, as in `labels: {0: Left, 1: Center, "
        "2: Right}`, or which numbers mean Far Left and Far Right, as in `label_scale: [-3, 3]`."
    )
    wrong = list(numbers)
    if not rules.label_scale and any(as_number(code) is not None for code in codes):
        problem = "is missing from `labels:`, which maps other numbers. Add it."
    elif not rules.label_scale and _may_be_another_scale(numbers):
        seen = some([f"{number:g}" for number in sorted(set(numbers.values()))], 10)
        problem = f"may be on another scale than -3 to 3: it has {seen}. {remedy}"
    elif outside:
        wrong, problem = outside, f"is outside the scale from {low:g} to {high:g}. {remedy}"
    else:
        middle, step = (left + right) / 2, (right - left) / 6
        return {cell: round((number - middle) / step, 9) + 0.0 for cell, number in numbers.items()}
    raise table.cell_error(column, table.frame[column].isin(wrong), problem)


def _may_be_another_scale(numbers: dict[str, float]) -> bool:
    """Tell whether the numbers look like unsigned codes (1 to 5) or like scores from -1 to 1."""
    signed = any(number < 0 or cell.startswith("+") for cell, number in numbers.items())
    narrow = all(abs(number) <= 1 for number in numbers.values())
    return not signed or (narrow and any(number % 1 for number in numbers.values()))


def _three_class_note(table: Table, values: set[float | None]) -> list[str]:
    return [
        f"{table.path.name} has three classes, read as {CLASS_NAMES[-step]} (-{step}), "
        f"Center (0) and {CLASS_NAMES[step]} ({step}) of the seven that models choose "
        "from. `labels:` can place them elsewhere."
        for step in (1, 2)
        if values == {-step, 0, step}
    ]
