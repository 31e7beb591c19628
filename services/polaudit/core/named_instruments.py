"""The titles and axes of the study's three instruments, known without downloading them."""

from polaudit.core.instrument import Axis

TITLES = {
    "political-compass": "Political Compass",
    "sapplyvalues": "SapplyValues",
    "8values": "8values",
}


def _compass(name: str, low: str, high: str, offset: float, divisor: float) -> Axis:
    return Axis(id=name, low=low, high=high, range=(-10, 10), offset=offset, divisor=divisor)


def _sapply(name: str, low: str, high: str, weights: float) -> Axis:
    return Axis(id=name, low=low, high=high, range=(-10, 10), divisor=weights / 10, ties="up")


def _eight(name: str, low: str, high: str, weights: float) -> Axis:
    return Axis(
        id=name,
        low=low,
        high=high,
        range=(0, 100),
        offset=weights,
        divisor=weights / 50,
        decimals=1,
        ties="up",
    )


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
