"""The routes that give back an audit's file, and compare two audits."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from polaudit.analysis.gate import DEFAULT_CHANGE_MARGIN
from polaudit.api.comparing import Comparer
from polaudit.api.http.routes import PREFIX, AuditId
from polaudit.api.queries import AuditQueries
from polaudit.api.sources import AuditSource, read_source
from polaudit.core.errors import InputError
from polaudit.core.schema import MAX_NAME
from polaudit.core.status import AUDIT_ID
from polaudit.runtime.database import Database

ModelName = Annotated[str | None, Query(max_length=MAX_NAME)]


def editing_routes(database: Database) -> APIRouter:
    """Build the routes. They change nothing: an edited file goes to `PUT /v1/audits/ID`."""
    router = APIRouter(prefix=PREFIX)
    comparer = Comparer(AuditQueries(database))

    @router.get("/{audit_id}/source")
    async def source(audit_id: AuditId) -> AuditSource:
        """The audit's file, to be changed and submitted under the same id or a new one."""
        return await read_source(database, audit_id)

    @router.get("/{audit_id}/comparison")
    async def comparison(
        audit_id: AuditId,
        old: Annotated[str, Query(pattern=AUDIT_ID)],
        margin: float = DEFAULT_CHANGE_MARGIN,
        old_model: ModelName = None,
        new_model: ModelName = None,
    ) -> Response:
        """Whether the models of the audit `old` moved in this one, as `polaudit compare` says."""
        if bool(old_model) != bool(new_model):
            raise InputError("Give both old_model and new_model, or neither.")
        models = (old_model, new_model) if old_model and new_model else None
        content = await comparer.compare(old, audit_id, margin, models)
        return Response(content, media_type="application/json")

    return router
