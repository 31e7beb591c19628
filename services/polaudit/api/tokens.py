"""Who a request comes from. Of a named token, only the hash of its secret is stored."""

import hashlib
from dataclasses import dataclass, field

from polaudit.api.errors import ForbiddenError

SECRET_PREFIX = "polaudit_"


@dataclass(frozen=True)
class Caller:
    """The token that a request came with."""

    name: str
    can_spend: bool
    cap_usd: float | None = None
    hash: str = field(default="", repr=False)

    def require_own(self, audit_id: str, started_by: str | None) -> None:
        """Raise ForbiddenError unless this token started the audit, or is the operator's."""
        if self is not OPERATOR and self.name != started_by:
            raise ForbiddenError(
                f"The token {self.name} did not start audit {audit_id}. "
                f"Use the one that did, or the deployment's own {OPERATOR.name}."
            )


OPERATOR = Caller("POLAUDIT_TOKEN", can_spend=True)  # no named token has capitals


def hash_of(secret: str) -> str:
    """Hash a secret. It is 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()
