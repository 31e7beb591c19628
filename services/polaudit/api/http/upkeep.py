"""The routes that a long-lived deployment needs: tokens, deletion and series of re-audits."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request

from polaudit.api.deletion import delete_audit
from polaudit.api.errors import ConflictError, ForbiddenError, NotFoundError
from polaudit.api.http.access import caller_of
from polaudit.api.http.routes import PREFIX, AuditId, _soon
from polaudit.api.queries import AuditQueries
from polaudit.api.tokens import OPERATOR, SECRET_PREFIX, hash_of
from polaudit.core.errors import InputError
from polaudit.core.reaudits import SERIES, Finding, Reaudit
from polaudit.core.tokens import TOKEN_NAME, IssuedToken, NewCap, NewToken, Token
from polaudit.runtime.database import Database, storable
from polaudit.runtime.sql import sql

TokenName = Annotated[str, Path(pattern=TOKEN_NAME)]
Series = Annotated[str, Path(pattern=SERIES)]


async def _operator_only(request: Request) -> None:
    if caller_of(request) is not OPERATOR:
        raise ForbiddenError(f"Only the deployment's own {OPERATOR.name} manages tokens.")


def token_routes(database: Database) -> APIRouter:
    """Build the routes with which the operator manages named tokens."""
    router = APIRouter(prefix="/v1/tokens", dependencies=[Depends(_operator_only)])

    async def account(name: str) -> Token:
        if not (rows := await _soon(sql.token_accounts(database, name=name))):
            raise NotFoundError(f"There is no token {name}. `polaudit token list` names them.")
        return Token(**rows[0])

    @router.get("")
    async def list_tokens() -> list[Token]:
        return [Token(**row) for row in await _soon(sql.token_accounts(database, name=None))]

    @router.post("", status_code=201)
    async def create_token(wanted: NewToken) -> IssuedToken:
        """The answer holds the secret, which cannot be read again."""
        secret = SECRET_PREFIX + secrets.token_hex(32)
        if not await _soon(sql.create_token(database, hash=hash_of(secret), **dict(wanted))):
            raise ConflictError(
                f"There is already a token {wanted.name}. Revoke it first, or use another name."
            )
        return IssuedToken(**dict(await account(wanted.name)), token=secret)

    @router.patch("/{name}")
    async def set_cap(name: TokenName, change: NewCap) -> Token:
        await _soon(sql.set_token_cap(database, name=name, cap_usd=change.cap_usd))
        token = await account(name)
        if not token.can_spend:
            raise InputError(f"The token {name} is read-only, so it needs no cap.")
        return token

    @router.delete("/{name}")
    async def revoke_token(name: TokenName) -> Token:
        """Ends the token and its browser sessions. Its audits go on."""
        await _soon(sql.revoke_token(database, name=name))
        return await account(name)

    return router


def upkeep_routes(database: Database) -> APIRouter:
    """Build the routes that delete audits, and keep series of re-audits."""
    router = APIRouter()

    @router.delete(f"{PREFIX}/{{audit_id}}", status_code=204)
    async def delete(audit_id: AuditId, request: Request) -> None:
        """Deletes a settled audit, with its replies and results."""
        await _soon(sql.ping(database))  # a large audit takes long to delete, but must not hang
        await delete_audit(database, audit_id, caller_of(request))

    @router.get("/v1/series/{series}")
    async def list_reaudits(series: Series) -> list[Reaudit]:
        """What each re-audit of the series showed, the latest first."""
        rows = await _soon(sql.reaudits_of_series(database, series=series))
        return [Reaudit(**row) for row in rows]

    @router.put("/v1/series/{series}/{audit_id}", status_code=204)
    async def record(series: Series, audit_id: AuditId, finding: Finding, request: Request) -> None:
        """Records what a re-audit showed. The latest of a series decides its alerts."""
        audit = await _soon(AuditQueries(database).summary(audit_id))
        caller_of(request).require_own(audit_id, audit.started_by)
        finding = finding.model_copy(update={"summary": storable(finding.summary)})
        await _soon(sql.record_reaudit(database, series=series, audit_id=audit_id, finding=finding))
        await _soon(
            sql.add_notice(database, audit_id=audit_id, text=finding.summary, shortfall=False)
        )

    return router
