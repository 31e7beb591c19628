"""Takes the page of `run --dashboard` to the report, before the server leaves with the command."""

import asyncio
import contextlib
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from polaudit.api.http.routes import SANDBOX

LAST_LOOK_SECONDS = 3  # for a page that has only just opened, or that has no report to go to
HANDOVER_SECONDS = 15  # the longest wait for an open page to fetch the report


class RunEnding:
    """The end of a local run. A page waits on a request: a hidden tab's timers are too slow."""

    def __init__(self, report: Path) -> None:
        self.report = report.absolute()
        self._ended = asyncio.Event()
        self._taken = asyncio.Event()
        self._watched = self._has_report = False

    async def hand_over(self) -> None:
        """Tell the page that the results are saved, and wait until it has the report."""
        self._has_report = self.report.is_file()
        self._ended.set()
        seconds = HANDOVER_SECONDS if self._watched and self._has_report else LAST_LOOK_SECONDS
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._taken.wait(), seconds)

    def close(self) -> None:
        """Answer any page that still waits, so that the server can leave."""
        self._ended.set()

    def routes(self) -> APIRouter:
        """Build the route that a page waits on, and the report's."""
        router = APIRouter(prefix="/dashboard", include_in_schema=False)

        @router.get("/ending")
        async def ending() -> dict[str, bool]:
            self._watched = True
            await self._ended.wait()
            return {"report": self._has_report}

        async def taken() -> None:
            self._taken.set()

        @router.get("/report")
        async def report() -> FileResponse:
            if not self._has_report:
                raise HTTPException(404, "There is no report yet.")
            return FileResponse(self.report, headers=SANDBOX, background=BackgroundTask(taken))

        return router
