"""The routes that a long-lived deployment needs: tokens, deletion and series of re-audits."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request

from polaudit.api.deletion import delete_audit
from polaudit.api.http.access import caller_of
from polaudit.api.http.routes import PREFIX, AuditId, _soon
from polaudit.api.reaudits import list_series, record_finding
from polaudit.api.tokens import OPERATOR, ForbiddenError, Tokens
from polaudit.core.reaudits import SERIES, Finding, Reaudit
from polaudit.core.tokens import TOKEN_NAME, IssuedToken, NewCap, NewToken, Token
from polaudit.runtime.database import Database
from polaudit.runtime.sql import sql

TokenName = Annotated[str, Path(pattern=TOKEN_NAME)]
Series = Annotated[str, Path(pattern=SERIES)]


async def _operator_only(request: Request) -> None:
    if caller_of(request) is not OPERATOR:
        raise ForbiddenError(f"Only the deployment's own {OPERATOR.name} manages tokens.")


def token_routes(tokens: Tokens) -> APIRouter:
    """Build the routes with which the operator manages named tokens."""
    router = APIRouter(prefix="/v1/tokens", dependencies=[Depends(_operator_only)])

    @router.get("")
    async def list_tokens() -> list[Token]:
        return await _soon(tokens.all())

    @router.post("", status_code=201)
    async def create_token(wanted: NewToken) -> IssuedToken:
        """The answer holds the secret, which cannot be read again."""
        return await _soon(tokens.create(wanted))

    @router.patch("/{name}")
    async def set_cap(name: TokenName, change: NewCap) -> Token:
        return await _soon(tokens.set_cap(name, change.cap_usd))

    @router.delete("/{name}")
    async def revoke_token(name: TokenName) -> Token:
        """Ends the token and its browser sessions. Its audits go on."""
        return await _soon(tokens.revoke(name))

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
        return await _soon(list_series(database, series))

    @router.put("/v1/series/{series}/{audit_id}", status_code=204)
    async def record(series: Series, audit_id: AuditId, finding: Finding, request: Request) -> None:
        """Records what a re-audit showed. The latest of a series decides its alerts."""
        await _soon(record_finding(database, series, audit_id, finding, caller_of(request)))

    return router
