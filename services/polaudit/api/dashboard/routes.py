"""Serves the dashboard's page and files, and tells the page what this server offers."""

from typing import get_origin

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from polaudit.api.dashboard.ending import RunEnding
from polaudit.api.dashboard.pages import STATIC
from polaudit.api.http.access import caller_of
from polaudit.api.intake import Intake
from polaudit.api.tokens import OPERATOR
from polaudit.core.schema import Strict
from polaudit.formats.documents import MAX_FILE_BYTES
from polaudit.tasks import KINDS


class KindChoices(Strict):
    """What the form offers for one kind of task."""

    key: str  # of the audit file
    names: list[str]  # that this deployment has files for
    multiple: bool  # whether the key takes a list
    default: list[str]
    judged: bool  # whether `judges` grade its replies
    uploads: list[dict[str, str | bool]]  # of each sort of file: see `Uploader`
    options: dict[str, dict[str, str]]  # for its other keys: the values, with their words


class Setup(Strict):
    """What this server offers, and the names that an audit file may use on it."""

    submitting: bool
    token: str = OPERATOR.name  # the name of the one that asks
    can_spend: bool = True
    folder: str | None = None  # where a local run saves its results
    endpoints: list[str] = []
    kinds: list[KindChoices] = []
    max_file_bytes: int = MAX_FILE_BYTES
    max_upload_bytes: int = 0


def _choices(intake: Intake) -> list[KindChoices]:
    """List the kinds that take names. The form starts with the first kind's first bundled one."""
    present = [entry for entry in intake.library.entries() if entry.state != "absent"]
    choices: list[KindChoices] = []
    for kind in KINDS.values():
        if not (collection := kind.collection):
            continue
        choice = KindChoices(
            key=kind.key,
            names=[entry.name for entry in present if entry.kind == collection.noun],
            multiple=get_origin(kind.section.model_fields[kind.key].annotation) is list,
            default=[] if choices else list(collection.bundled)[:1],
            judged=kind.judged,
            uploads=[
                {"name": one.name, "title": one.title, "hint": one.hint, "extends": one.extends}
                for one in kind.uploaders
            ],
            options=kind.form_choices(),
        )
        choices.append(choice)
    return choices


def add_dashboard(app: FastAPI, intake: Intake | None, ending: RunEnding | None = None) -> None:
    """Add the dashboard's routes. With no `intake`, it cannot start or resume an audit."""

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/dashboard/setup", include_in_schema=False)
    def setup(request: Request) -> Setup:
        if intake is None:
            return Setup(submitting=False, folder=str(ending.report.parent) if ending else None)
        caller = caller_of(request)
        return Setup(
            submitting=True,
            token=caller.name,
            can_spend=caller.can_spend,
            endpoints=list(intake.endpoints),
            kinds=_choices(intake),
            max_upload_bytes=intake.uploads.max_bytes,
        )

    if ending:
        app.include_router(ending.routes())
    app.mount("/dashboard", StaticFiles(directory=STATIC))
