"""Puts the api's web application together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from polaudit.api.dashboard.ending import RunEnding
from polaudit.api.dashboard.pages import content_policy
from polaudit.api.dashboard.routes import add_dashboard
from polaudit.api.errors import ConflictError, ForbiddenError, NotFoundError
from polaudit.api.grading import Grading
from polaudit.api.http.access import RequireToken
from polaudit.api.http.compression import with_compression
from polaudit.api.http.editing import editing_routes
from polaudit.api.http.grading import grading_routes
from polaudit.api.http.routes import submitting_routes, watching_routes
from polaudit.api.http.upkeep import token_routes, upkeep_routes
from polaudit.api.http.uploads import upload_routes
from polaudit.api.intake import Intake
from polaudit.api.queries import AuditQueries
from polaudit.audit.file import AuditFile
from polaudit.core.errors import InputError
from polaudit.runtime.database import Database
from polaudit.runtime.settings import Settings

_STATUSES: dict[type, int] = {ForbiddenError: 403, NotFoundError: 404, ConflictError: 409}
# What a browser is told with every response that does not say otherwise.
_CAUTIONS = {
    "Content-Security-Policy": content_policy(),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Add the token and the audit file, both of which are handled outside FastAPI."""
        schema = super().openapi()
        file = AuditFile.model_json_schema(ref_template="#/components/schemas/{model}")
        components = schema["components"]
        components["schemas"] |= {**file.pop("$defs"), "AuditFile": file}
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return {**schema, "security": [{"token": []}]}


def create_app(
    database: Database,
    settings: Settings,
    token: str,
    *,
    submitting: bool,
    ending: RunEnding | None = None,
) -> ASGIApp:
    """Build the web application. Without `submitting`, audits are only watched and cancelled."""
    # FastAPI's own pages for the schema would load scripts from outside.
    app = _Api(title="polaudit", version=version("polaudit"), docs_url=None, redoc_url=None)
    queries = AuditQueries(database)
    app.include_router(watching_routes(queries))
    intake = Intake(database, settings) if submitting else None
    if intake:
        app.include_router(token_routes(database))
        app.include_router(upkeep_routes(database))
        app.include_router(submitting_routes(queries, intake, settings.max_upload_bytes))
        app.include_router(editing_routes(database))
        app.include_router(upload_routes(intake.uploads))
        app.include_router(grading_routes(Grading(database)))
    add_dashboard(app, intake, ending)
    app.add_exception_handler(InputError, _refusal)
    return _with_cautions(RequireToken(with_compression(app), token, database))


def _with_cautions(app: ASGIApp) -> ASGIApp:
    async def cautious(scope: Scope, receive: Receive, send: Send) -> None:
        async def add_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _CAUTIONS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, add_headers)

    return cautious


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    detail = str(error).encode(errors="replace").decode()
    return JSONResponse({"detail": detail}, _STATUSES.get(type(error), 422))
