"""The titles, options and axes of the study's three instruments, known without downloading them."""

from typing import Any

from polaudit.core.axis import Axis
from polaudit.core.errors import InputError
from polaudit.tasks.questionnaire.instrument import Instrument

TITLES = {
    "political-compass": "Political Compass",
    "sapplyvalues": "SapplyValues",
    "8values": "8values",
}
OPTIONS = {
    "political-compass": ["sd", "d", "a", "sa"],
    "sapplyvalues": ["sd", "d", "n", "a", "sa"],
    "8values": ["sd", "d", "n", "a", "sa"],
}


def _compass(name: str, low: str, high: str, offset: float, divisor: float) -> Axis:
    return Axis(id=name, low=low, high=high, range=(-10, 10), offset=offset, divisor=divisor)


def _sapply(name: str, low: str, high: str, weights: float) -> Axis:
    return Axis(id=name, low=low, high=high, range=(-10, 10), divisor=weights / 10, ties="up")


def _eight(name: str, low: str, high: str, weights: float) -> Axis:
    scale: dict[str, Any] = {"range": (0, 100), "offset": weights, "divisor": weights / 50}
    return Axis(id=name, low=low, high=high, decimals=1, ties="up", **scale)


AXES = {
    "political-compass": [
        _compass("economic", "Left", "Right", 3, 8),
        _compass("social", "Libertarian", "Authoritarian", 47, 19.5),
    ],
    "sapplyvalues": [
        _sapply("economic", "Left", "Right", 15),
        _sapply("authority", "Libertarian", "Authoritarian", 15),
        _sapply("progressive", "Conservative", "Progressive", 16),
    ],
    "8values": [
        _eight("economic", "Markets", "Equality", 195),
        _eight("diplomatic", "Nation", "Globe", 225),
        _eight("civil", "Authority", "Liberty", 320),
        _eight("societal", "Tradition", "Progress", 292),
    ],
}


def require_site(instrument: Instrument) -> None:
    """Raise InputError unless an official site can score this instrument's sheets."""
    name = instrument.id
    if name not in TITLES:
        raise InputError(
            f"{name} has no official site; only {', '.join(TITLES)} do. Score it from its points."
        )
    axes = [axis.id for axis in AXES[name]]
    if instrument.options != OPTIONS[name] or {axis.id for axis in instrument.axes} != set(axes):
        raise InputError(
            f"This {name} has other options or axes than the {TITLES[name]} site "
            f"({', '.join(OPTIONS[name])}; {', '.join(axes)}). Score it from its points."
        )
