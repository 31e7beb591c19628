"""The routes that give back an audit's file, and compare two audits."""

from fastapi import APIRouter

from polaudit.api.http.routes import PREFIX, AuditId
from polaudit.api.sources import AuditSource, read_source
from polaudit.runtime.database import Database


def editing_routes(database: Database) -> APIRouter:
    """Build the routes. They change nothing: an edited file goes to `PUT /v1/audits/ID`."""
    router = APIRouter(prefix=PREFIX)

    @router.get("/{audit_id}/source")
    async def source(audit_id: AuditId) -> AuditSource:
        """The audit's file, to be changed and submitted under the same id or a new one."""
        return await read_source(database, audit_id)

    return router
