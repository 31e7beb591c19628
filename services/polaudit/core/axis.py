"""A scale on which a model is placed."""

import unicodedata
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from polaudit.core.schema import Name, Slug, Strict

# Adding 0.0 turns -0.0, which would change an instrument's hash, into 0.0.
Number = Annotated[float, AfterValidator(lambda number: number + 0.0)]
# An accent can be saved in two ways that look alike, and YAML's `>` leaves a line break behind.
AS_READ = AfterValidator(lambda text: unicodedata.normalize("NFC", text).strip())
Id = Annotated[Slug, AS_READ]
Label = Annotated[Name, AS_READ]


class Axis(Strict):
    """A scale between two poles. A score is (points + `offset`) / `divisor`, rounded."""

    id: Id
    low: Label
    high: Label
    range: tuple[Number, Number]
    offset: Number = 0.0
    divisor: Number = 1.0
    decimals: Annotated[int, Field(ge=0, le=6)] = 2
    ties: Literal["up", "away"] = "away"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.range[0] >= self.range[1]:
            raise ValueError("write `range` as [lowest, highest]")
        if self.divisor <= 0:
            raise ValueError("`divisor` must be above 0; to turn an axis round, negate its points")
        return self

    @property
    def centre(self) -> float:
        return sum(self.range) / 2

    @property
    def span(self) -> float:
        return self.range[1] - self.range[0]
