"""The HTTP interface under /v1/audits."""

import asyncio
import mimetypes
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, HTTPException, Path, Query, Request
from fastapi.responses import Response, StreamingResponse
from pydantic import Field
from pydantic_core import to_json

from polaudit.api.errors import NotFoundError
from polaudit.api.http.access import NO_DATABASE, QUERY_TIMEOUT_SECONDS, caller_of
from polaudit.api.http.archive import zipped
from polaudit.api.http.compression import SharedJson
from polaudit.api.http.shared_answers import SharedAnswers
from polaudit.api.intake import Intake, Received
from polaudit.api.queries import AuditQueries
from polaudit.audit.forecast import Plan
from polaudit.core.schema import Strict
from polaudit.core.status import AUDIT_ID, AuditStatus, AuditSummary, InstrumentPositions, new_id
from polaudit.formats.documents import MAX_FILE_BYTES

PREFIX = "/v1/audits"
MAX_STATUS_AGE_SECONDS, MAX_POSITIONS_AGE_SECONDS = 5, 60

AuditId = Annotated[str, Path(pattern=AUDIT_ID)]
Result = TypeVar("Result")

_FILE = {"schema": {"$ref": "#/components/schemas/AuditFile"}}
_TAKES_AUDIT: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"application/json": _FILE, "application/yaml": _FILE},
    }
}
# A result file is shown as a page of no origin, which can use nobody's sign-in.
SANDBOX = {"Content-Security-Policy": "sandbox allow-scripts allow-modals allow-downloads"}


class Resumption(Strict):
    budget_usd: Annotated[float, Field(gt=0)] | None = None


async def _soon(answer: Awaitable[Result]) -> Result:
    """Await a query with a time limit, so that a client hears of a database outage."""
    try:
        return await asyncio.wait_for(answer, QUERY_TIMEOUT_SECONDS)
    except TimeoutError:
        raise HTTPException(503, NO_DATABASE) from None


def watching_routes(queries: AuditQueries) -> APIRouter:
    """Build the routes that watch, cancel and download audits."""
    router = APIRouter(prefix=PREFIX)
    statuses = SharedAnswers[SharedJson](MAX_STATUS_AGE_SECONDS)
    means = SharedAnswers[SharedJson](MAX_POSITIONS_AGE_SECONDS)

    async def shared(
        answers: SharedAnswers[SharedJson], query: Callable[[str], Awaitable[object]], audit_id: str
    ) -> SharedJson:
        """Counts may be a little old, but an audit's state never is."""

        async def encoded() -> SharedJson:
            return SharedJson(to_json(await _soon(query(audit_id)), inf_nan_mode="null"))

        stage = await _soon(queries.stage(audit_id))
        return await answers.get(audit_id, stage, encoded)

    @router.get("")
    async def list_audits(
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> list[AuditSummary]:
        """Lists audits, the latest submitted first."""
        return await _soon(queries.summaries(limit, offset))

    @router.get("/{audit_id}", response_model=AuditStatus)
    async def progress(audit_id: AuditId, request: Request) -> Response:
        return (await shared(statuses, queries.status, audit_id)).response(request)

    @router.get("/{audit_id}/positions", response_model=list[InstrumentPositions])
    async def positions(audit_id: AuditId, request: Request) -> Response:
        """Mean baseline scores, over the sheets scored so far."""
        return (await shared(means, queries.positions, audit_id)).response(request)

    @router.post("/{audit_id}/cancel")
    async def cancel(audit_id: AuditId) -> AuditStatus:
        """Calls in flight are still stored, and results are built from what there is."""
        return await _soon(queries.cancel(audit_id))

    @router.get("/{audit_id}/files")
    async def list_files(audit_id: AuditId) -> list[str]:
        """The paths in the result folder, once the audit is settled."""
        return await _soon(queries.files(audit_id))

    @router.get("/{audit_id}/files/{path:path}", response_class=StreamingResponse)
    async def download_file(audit_id: AuditId, path: str) -> StreamingResponse:
        if path not in await _soon(queries.files(audit_id)):
            raise NotFoundError("The results hold no such file.")
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        return StreamingResponse(queries.file(audit_id, path), headers=SANDBOX, media_type=kind)

    @router.get("/{audit_id}/archive", response_class=StreamingResponse)
    async def download_archive(audit_id: AuditId) -> StreamingResponse:
        """The result folder as a zip file."""
        paths = await _soon(queries.files(audit_id))
        return StreamingResponse(
            zipped({f"{audit_id}/{path}": queries.file(audit_id, path) for path in paths}),
            headers={"Content-Disposition": f'attachment; filename="{audit_id}.zip"'},
            media_type="application/zip",
        )

    return router


def submitting_routes(queries: AuditQueries, intake: Intake, max_upload_bytes: int) -> APIRouter:
    """Build the routes that plan, start and resume audits."""
    router = APIRouter(prefix=PREFIX)

    async def uploaded(request: Request) -> Received:
        is_json = "json" in request.headers.get("content-type", "")
        limit = max_upload_bytes if is_json else min(max_upload_bytes, MAX_FILE_BYTES)
        content = await read_body(request, limit)
        await _soon(queries.summaries(1))  # reading an audit in may take long, but must not hang
        return await intake.read(content, is_json=is_json)

    @router.post("/plans", openapi_extra=_TAKES_AUDIT)
    async def plan(
        request: Request,
        audit: Annotated[str, Query(pattern=f"^$|{AUDIT_ID}")] = "",
        pilot: bool = False,
    ) -> Plan:
        """Checks an audit file and forecasts its cost, or with `pilot`, that of its pilot.

        `audit` names one that it would resume.
        """
        return await intake.plan(audit, (await uploaded(request)).audit, pilot=pilot)

    @router.post("", status_code=201, openapi_extra=_TAKES_AUDIT)
    async def submit(request: Request) -> AuditStatus:
        """Starts a new audit."""
        return await submit_as(new_id(), request)

    @router.put("/{audit_id}", openapi_extra=_TAKES_AUDIT)
    async def submit_as(
        audit_id: AuditId,
        request: Request,
        pay_again: bool = False,
        pilot: bool = False,
        budget_usd: Annotated[float | None, Query(gt=0, allow_inf_nan=False)] = None,
    ) -> AuditStatus:
        """Starts, resumes or extends the audit of this id. It is safe to send twice.

        A change that would pay again for stored answers needs `pay_again`. With `pilot`, it makes
        only a few of its calls and stops, after which a plan for this id is narrower.
        `budget_usd` takes the place of the file's.
        """
        received, caller = await uploaded(request), caller_of(request)
        if budget_usd:
            received = received._replace(audit=received.audit.replace(budget_usd=budget_usd))
        await intake.submit(audit_id, *received, caller=caller, pay_again=pay_again, pilot=pilot)
        return await queries.status(audit_id)

    @router.post("/{audit_id}/resume")
    async def resume(
        audit_id: AuditId, request: Request, change: Resumption | None = None
    ) -> AuditStatus:
        """Makes the calls that failed or were not made, under a new budget if one is given."""
        await _soon(queries.summary(audit_id))
        await intake.resume(audit_id, change.budget_usd if change else None, caller_of(request))
        return await queries.status(audit_id)

    return router


async def read_body(request: Request, limit: int) -> bytes:
    """Read a request's body, and refuse it as soon as it is known to pass the limit."""
    refusal = HTTPException(413, f"The upload passes the limit of {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    content = bytearray()
    async for part in request.stream():
        content += part
        if len(content) > limit:
            raise refusal
    return bytes(content)
