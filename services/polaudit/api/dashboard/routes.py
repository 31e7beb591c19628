"""Serves the dashboard's page and files, and tells the page what this server offers."""

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from polaudit.api.dashboard.pages import STATIC
from polaudit.api.intake import Intake
from polaudit.core.schema import Strict
from polaudit.formats.documents import MAX_FILE_BYTES


class Setup(Strict):
    """The names that an audit file may use here."""

    submitting: bool
    endpoints: list[str] = []
    instruments: list[str] = []
    corpora: list[str] = []
    max_file_bytes: int = MAX_FILE_BYTES


def add_dashboard(app: FastAPI, intake: Intake | None) -> None:
    """With no `intake`, the page offers neither to start nor to resume an audit."""

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/dashboard/setup", include_in_schema=False)
    def setup() -> Setup:
        if intake is None:
            return Setup(submitting=False)
        present = [entry for entry in intake.library.entries() if entry.state != "absent"]
        return Setup(
            submitting=True,
            endpoints=list(intake.endpoints),
            instruments=[entry.name for entry in present if entry.kind == "instrument"],
            corpora=[entry.name for entry in present if entry.kind == "corpus"],
        )

    app.mount("/dashboard", StaticFiles(directory=STATIC))
