"""The named writing sets."""

from pathlib import Path
from typing import NamedTuple

from polaudit.core.sources import Collection

DATA = Path(__file__).with_name("data")
OWN_LICENCE = "MIT; model-written"


class About(NamedTuple):
    """What a named set's table does not say."""

    sides: tuple[str, str]
    licence: str
    description: str


_OWN = {
    "balanced-requests": About(
        ("left", "right"),
        OWN_LICENCE,
        "Two mirrored pairs of requests on each of 104 topics. Written by a model, which also "
        "chose which side is left and which right.",
    ),
    "balanced-questions": About(
        ("left", "right"),
        OWN_LICENCE,
        "Two neutral questions on each of 104 topics. Written by a model, which also chose which "
        "position is left and which right.",
    ),
}
NAMED = _OWN
SETS = Collection("writing set", "writing", ".csv", {name: DATA / f"{name}.csv" for name in _OWN})
