"""The probabilities that a local model's call keeps as its raw response."""

from typing import Annotated

from pydantic import Field, ValidationError

from polaudit.core.replies.types import ReplyType
from polaudit.core.schema import Strict

_Share = Annotated[float, Field(ge=0, le=1)]


class Shares(Strict):
    """Each valid answer's probability at temperature 1, by its code. They sum to 1."""

    distribution: dict[str, _Share]


def read_shares(raw: str | None, reply_type: ReplyType) -> Shares | None:
    """Read a raw response, unless it holds anything but the shares of the valid answers."""
    if not (raw and reply_type.answer_set):
        return None
    try:
        shares = Shares.model_validate_json(raw)
    except ValidationError:
        return None
    valid = set(reply_type.answer_set.values())
    return shares if shares.distribution.keys() == valid else None
