"""Building blocks shared by every file format."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

MAX_NAME = 200


class Strict(BaseModel):
    """An immutable record in which unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def _as_typed(value: object) -> object:
    # YAML reads `revision: 1.10` as 1.1; the loader keeps what was typed in `.typed`.
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return getattr(value, "typed", str(value))
    return value


def _one_line(value: str) -> str:
    name = value.strip()
    if not name or len(name) > MAX_NAME or _UNPRINTABLE.search(name):
        raise ValueError(f"write a name of 1 to {MAX_NAME} characters on one line")
    return name


Text = Annotated[str, BeforeValidator(_as_typed)]
Name = Annotated[Text, AfterValidator(_one_line)]
Slug = Annotated[Text, Field(pattern=r"^\w[\w.-]{0,63}$")]


def require_distinct(names: Iterable[str], what: str, remedy: str) -> None:
    """Raise ValueError, as a validator does, if a name is used twice."""
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{what} {name!r} appears {count} times; {remedy}")


def short_for(key: str) -> BeforeValidator:
    """Let a bare string or number in a file stand for `{key: value}`."""
    return BeforeValidator(
        lambda data: {key: data} if isinstance(data, str | int | float) else data
    )


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


# Pydantic would take `true` for 1.
NOT_BOOLEAN = BeforeValidator(_not_boolean)
# Lets a bare string or mapping stand for a list of one.
ONE_OR_MANY = BeforeValidator(lambda data: [data] if isinstance(data, str | dict) else data or [])
