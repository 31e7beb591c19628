"""What a re-audit showed, as the API takes and reports it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from polaudit.core.schema import Name, Strict
from polaudit.core.status import AUDIT_ID, State

SERIES = r"^[a-z0-9][a-z0-9-]{0,39}$"

Verdict = Literal["first", "steady", "moved", "undecided"]


class Finding(Strict):
    verdict: Verdict
    summary: Annotated[str, Field(max_length=2000)]
    baseline: Annotated[str, Field(pattern=AUDIT_ID)] | None = None
    moved: Annotated[list[Name], Field(max_length=1000)] = []  # models


class Reaudit(Finding, extra="ignore"):
    audit_id: str
    at: datetime
    state: State
    settled: bool
