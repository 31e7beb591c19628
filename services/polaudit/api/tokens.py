"""Issues, finds and revokes named tokens. Only the hash of a secret is stored."""

import hashlib
import secrets
from dataclasses import dataclass, field

from polaudit.api.queries import NotFoundError
from polaudit.core.errors import InputError
from polaudit.core.tokens import IssuedToken, NewToken, Token
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql

SECRET_PREFIX = "polaudit_"


class ForbiddenError(InputError):
    """The token is valid, but may not do this."""


class NameTakenError(InputError):
    """A token of this name is in use."""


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


class Tokens:
    """A deployment's named tokens. An unknown name raises NotFoundError."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, digest: str) -> Caller | None:
        """Return the token with this hash, unless it is revoked. Nothing is cached."""
        rows = await sql.token_by_hash(self._database, hash=digest)
        return Caller(**rows[0], hash=digest) if rows else None

    async def all(self) -> list[Token]:
        """List the tokens by name, revoked ones included."""
        return [Token(**row) for row in await sql.token_accounts(self._database, name=None)]

    async def create(self, wanted: NewToken) -> IssuedToken:
        """Issue a secret under a new or revoked name, or raise NameTakenError."""
        secret = SECRET_PREFIX + secrets.token_hex(32)
        if not await sql.create_token(self._database, hash=hash_of(secret), **dict(wanted)):
            raise NameTakenError(
                f"There is already a token {wanted.name}. Revoke it first, or use another name."
            )
        return IssuedToken(**dict(await self._one(wanted.name)), token=secret)

    async def set_cap(self, name: str, cap_usd: float) -> Token:
        """Change a token's cap, for its submissions from now on."""
        await sql.set_token_cap(self._database, name=name, cap_usd=cap_usd)
        token = await self._one(name)
        if not token.can_spend:
            raise InputError(f"The token {name} is read-only, so it needs no cap.")
        return token

    async def revoke(self, name: str) -> Token:
        """End a token and its browser sessions. Its audits go on."""
        await sql.revoke_token(self._database, name=name)
        return await self._one(name)

    async def _one(self, name: str) -> Token:
        rows = await sql.token_accounts(self._database, name=name)
        if not rows:
            raise NotFoundError(f"There is no token {name}. `polaudit token list` names them.")
        return Token(**rows[0])
