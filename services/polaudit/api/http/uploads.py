"""The HTTP interface under /v1/uploads."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import RootModel

from polaudit.api.http.routes import read_body
from polaudit.api.uploads import UPLOADERS, Reading, SentFile, Stored, Uploads
from polaudit.formats.documents import parse_json

_Settings = RootModel[dict[str, str]]
_TAKES_FILE: dict[str, Any] = {
    "requestBody": {"required": True, "content": {"application/octet-stream": {}}}
}


def upload_routes(uploads: Uploads) -> APIRouter:
    """Build the routes that preview and store people's own files."""
    router = APIRouter(prefix="/v1/uploads")

    async def received(
        request: Request,
        sort: str,
        filename: Annotated[str, Query(min_length=1)],
        settings: Annotated[str, Query(description="A JSON object of text values.")] = "{}",
        extends: Annotated[str, Query(description="As JSON, the entry that it adds to.")] = "",
    ) -> SentFile:
        if sort not in UPLOADERS:
            raise HTTPException(404, f"Upload one of: {', '.join(UPLOADERS)}.")
        given = parse_json(settings.encode(), _Settings, "settings").root
        return SentFile(sort, filename, await read_body(request, uploads.max_bytes), given, extends)

    @router.post("/{sort}/preview", openapi_extra=_TAKES_FILE)
    async def preview_upload(file: Annotated[SentFile, Depends(received)]) -> Reading:
        """Says how a file would be read, and which `settings` it has. Nothing is kept."""
        return await uploads.preview(file)

    @router.post("/{sort}", status_code=201, openapi_extra=_TAKES_FILE)
    async def store_upload(file: Annotated[SentFile, Depends(received)]) -> Stored:
        """Reads a file and keeps it for a day, as an `entry` for an audit file."""
        return await uploads.store(file)

    return router
