"""The HTTP interface under /v1/audits/ID/grading."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import Field

from polaudit.api.grading import Grading, GradingStatus, ShownStep
from polaudit.api.http.routes import PREFIX, AuditId, _soon
from polaudit.core.schema import Strict

MAX_SAMPLE = 2000

StepId = Annotated[str, Path(pattern=r"^[\w+-]{1,200}$")]


class Sample(Strict):
    size: Annotated[int, Field(ge=1, le=MAX_SAMPLE)]
    seed: int | None = None  # the audit's own by default


def grading_routes(grading: Grading) -> APIRouter:
    """Build the routes through which people grade an audit's replies."""
    router = APIRouter(prefix=PREFIX + "/{audit_id}/grading")

    @router.get("")
    async def grading_status(audit_id: AuditId) -> GradingStatus:
        return await _soon(grading.status(audit_id))

    @router.post("/sample")
    async def draw_sample(audit_id: AuditId, sample: Sample) -> GradingStatus:
        """Draws replies with no grade yet, in place of the steps that are unanswered."""
        await _soon(grading.status(audit_id))  # drawing may take long, but must not hang
        await grading.draw(audit_id, sample.size, sample.seed)
        return await grading.status(audit_id)

    @router.get("/steps/{step_id}")
    async def show_step(audit_id: AuditId, step_id: StepId) -> ShownStep:
        return await _soon(grading.step(audit_id, step_id))

    @router.put("/steps/{step_id}")
    async def answer_step(audit_id: AuditId, step_id: StepId, answers: dict[str, str]) -> bool:
        """Stores a choice for each of the step's questions, by the question's name."""
        await _soon(grading.answer(audit_id, step_id, answers))
        return True

    @router.post("/results", status_code=202)
    async def rebuild_results(audit_id: AuditId) -> bool:
        """Builds the results again with the grades so far. They are ready once it is settled."""
        await _soon(grading.rebuild(audit_id))
        return True

    return router
