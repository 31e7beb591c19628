"""Puts the api's web application together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp

from polaudit.api.access import RequireToken
from polaudit.api.desk import Desk, NotFoundError, NotSettledError
from polaudit.api.intake import Intake
from polaudit.api.routes import submitting_routes, watching_routes
from polaudit.api.submission import BusyError
from polaudit.core.audit_file import AuditFile
from polaudit.core.errors import InputError
from polaudit.runtime.database import Database
from polaudit.runtime.settings import Settings

_STATUSES: dict[type, int] = {NotFoundError: 404, NotSettledError: 409, BusyError: 409}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds the token and the audit file, both of which are handled outside FastAPI."""
        schema = super().openapi()
        file = AuditFile.model_json_schema(ref_template="#/components/schemas/{model}")
        components = schema["components"]
        components["schemas"] |= {**file.pop("$defs"), "AuditFile": file}
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return {**schema, "security": [{"token": []}]}


def create_app(database: Database, settings: Settings, token: str, *, submitting: bool) -> ASGIApp:
    """Without `submitting`, as under `run --dashboard`, audits are only watched and cancelled."""
    # FastAPI's own pages for the schema would load scripts from outside.
    app = _Api(title="polaudit", version=version("polaudit"), docs_url=None, redoc_url=None)
    desk = Desk(database)
    app.include_router(watching_routes(desk))
    if submitting:
        intake = Intake(database, settings)
        app.include_router(submitting_routes(desk, intake, settings.max_upload_bytes))
    app.add_exception_handler(InputError, _refusal)
    return RequireToken(app, token)


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    detail = str(error).encode(errors="replace").decode()
    return JSONResponse({"detail": detail}, _STATUSES.get(type(error), 422))
