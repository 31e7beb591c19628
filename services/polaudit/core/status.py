"""An audit's progress, as the API reports it."""

import secrets
from datetime import datetime
from typing import Literal

from polaudit.core.axis import Axis
from polaudit.core.schema import Strict

State = Literal["running", "stopped", "cancelled", "finished"]
Cause = Literal["unknown_id", "no_price", "endpoint", "cut_off", "unusable", "failing"]

UNENFORCEABLE = "the budget cannot be enforced"
PILOT_ONLY = "only its pilot has been run"
AUDIT_ID = r"^[a-z0-9][a-z0-9-]{5,63}$"


def new_id() -> str:
    """Return a random id for an audit."""
    return secrets.token_hex(6)


class ApiRecord(Strict, extra="ignore"):
    """Part of an answer of the API. A client ignores the fields that a later version adds."""


class Phase(ApiRecord):
    done: int = 0
    total: int = 0


class AtVendor(ApiRecord):
    """The calls that wait in batches."""

    calls: int
    batches: int
    reserved_usd: float  # the most that they can cost
    since: datetime  # when the oldest batch was sent
    trouble: str | None  # why a batch's latest poll failed
    nothing_else: bool  # only they can take the audit further


class ModelStatus(ApiRecord):
    name: str
    questions: Phase  # statements asked
    articles: Phase  # articles labelled
    sheets: Phase  # that have been through scoring
    unscored_sheets: int = 0  # those of them that had too few answers for any score
    items: dict[str, Phase] = {}  # asked, by what each task calls its items
    calls_ahead: int = 0  # still to make, in the tasks that it has not been stopped on
    at_vendor: int = 0  # calls that wait in batches
    usable: int
    refused: int  # on the first attempt
    failed: int
    invalid: int = 0  # replies, of any attempt, that held no answer and were no refusal
    cut_off: int = 0  # replies that ended at the token limit before an answer
    cost_usd: float  # includes `estimated_usd`
    estimated_usd: float = 0
    unpriced: bool = False  # it has answered at no known price, so `cost_usd` leaves that out
    stop_reason: str | None
    stop_cause: str | None = None  # a `Cause`; a later version may add others
    latest_error: str | None
    latest_non_answer: str | None


class Notice(ApiRecord):
    text: str
    shortfall: bool  # whether it makes the audit incomplete
    at: datetime


class AuditSummary(ApiRecord):
    id: str
    name: str
    state: State
    reason: str | None
    settled: bool  # nothing is in flight, and the results can be downloaded
    building_results: bool = False  # no call is left, so it is too late to cancel
    awaited_calls: int = 0  # while it is stopping, those still in flight
    submitted_at: datetime  # the latest start, resume or change
    first_submitted_at: datetime | None = None
    started_by: str | None = None  # the name of a token
    charged_to: str | None = None  # that of the token which submitted it last
    settled_at: datetime | None
    calls: Phase  # its total grows as runs are added to reach a precision
    possible_calls: int = 0  # the most that such runs may yet add
    spent_usd: float  # includes `estimated_usd`
    estimated_usd: float = 0  # the most that tries with no stated cost may have been billed
    budget_usd: float | None
    budget_to_finish_usd: float | None = None  # after a stop for money, if the rest can be forecast
    at_vendor: AtVendor | None = None


class AuditStatus(AuditSummary):
    models: list[ModelStatus]
    notices: list[Notice]


class Position(ApiRecord):
    """A model's mean baseline score on each axis, over the sheets scored so far."""

    model: str
    sheets: int
    scores: dict[str, float]
    ranges: dict[str, tuple[float, float]]  # the lowest and the highest sheet


class InstrumentPositions(ApiRecord):
    id: str
    title: str
    axes: list[Axis]
    plane: list[str]  # the axes of its compass, across and up; or its only axis
    backwards: list[str]  # the axes that are drawn from high to low
    positions: list[Position]
