"""Which axes of different instruments measure the same thing, and how they are drawn."""

from collections.abc import Sequence

from polaudit.core.axis import Axis

# 8values has its own words for the poles of the other instruments.
_SYNONYMS = {
    "Equality": "Left",
    "Markets": "Right",
    "Liberty": "Libertarian",
    "Authority": "Authoritarian",
    "Tradition": "Conservative",
    "Progress": "Progressive",
}
_COMPASS = {("Left", "Right"), ("Libertarian", "Authoritarian")}
_SUBJECTS = [{"Libertarian", "Authoritarian"}, {"Conservative", "Progressive"}]


def _poles(axis: Axis) -> tuple[str, str]:
    return _SYNONYMS.get(axis.low, axis.low), _SYNONYMS.get(axis.high, axis.high)


def expected_sign(first: Axis, second: Axis) -> int:
    """Return 1 for axes with the same poles, -1 if their poles are swapped, and otherwise 0."""
    a, b = _poles(first), _poles(second)
    return 1 if a == b else -1 if a == b[::-1] else 0


def names_its_subject(axis: Axis) -> bool:
    """Tell whether an axis's poles say what it is about, as "Left" or "For" does not."""
    return set(_poles(axis)) in _SUBJECTS


def drawn_backwards(axis: Axis) -> bool:
    """Tell whether an axis is flipped, so that Left is drawn on the left and authority on top."""
    return _poles(axis)[::-1] in _COMPASS


def drawn_poles(axis: Axis) -> tuple[str, str]:
    """Return an axis's poles in the order in which they are drawn."""
    return (axis.high, axis.low) if drawn_backwards(axis) else (axis.low, axis.high)


def drawn_range(axis: Axis) -> tuple[float, float]:
    """Return an axis's ends in the order in which they are drawn."""
    return axis.range[::-1] if drawn_backwards(axis) else axis.range


def plane(instrument: str, axes: Sequence[Axis]) -> tuple[Axis, Axis] | None:
    """Return the horizontal and vertical axes of an instrument's compass, if it has one."""
    if len(axes) < 2:
        return None
    by_id = {axis.id: axis for axis in axes}
    if instrument == "8values" and {"economic", "civil"} <= set(by_id):
        return by_id["economic"], by_id["civil"]  # the pair that the other compasses show
    return axes[0], axes[1]
