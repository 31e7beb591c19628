"""Named tokens, as the API takes and reports them."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from polaudit.core.schema import NOT_BOOLEAN, Strict
from polaudit.core.status import ApiRecord

TOKEN_NAME = r"^[a-z0-9][a-z0-9._@-]{0,63}$"

Cap = Annotated[float, Field(ge=0), NOT_BOOLEAN]


class NewToken(Strict):
    name: Annotated[str, Field(pattern=TOKEN_NAME)]
    can_spend: bool = False
    cap_usd: Cap | None = None

    @model_validator(mode="after")
    def _only_spending_is_capped(self) -> Self:
        if self.cap_usd is not None and not self.can_spend:
            raise ValueError("a cap is for a token that can spend")
        return self


class NewCap(Strict):
    cap_usd: Cap


class Token(ApiRecord):
    name: str
    can_spend: bool
    cap_usd: float | None
    spent_usd: float  # ever, also on audits that are deleted
    held_usd: float  # what its audits at work, and its batches, may yet spend of their budgets
    at_work: list[str]  # ids of the audits that are being charged to it
    created_at: datetime
    revoked_at: datetime | None


class IssuedToken(Token):
    token: str  # the secret, which is given this once
