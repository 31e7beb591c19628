"""Takes the user through a run: what it will cost, and then how it is going."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import Protocol

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from polaudit.app import wording
from polaudit.app.user import User
from polaudit.audit.forecast import Plan
from polaudit.core.status import AuditStatus

SECONDS_BETWEEN_LINES = 10  # where there is no terminal to draw a bar on
REST = 30  # times a look's own length, so that following a large audit stays cheap


class Audits(Protocol):
    async def status(self, audit_id: str) -> AuditStatus: ...


def agree_to(plan: Plan, user: User) -> None:
    for line in wording.plan_summary(plan):
        user.say(line)
    if plan.paid_again:
        user.confirm(
            f"The audit file has changed, so {wording.counted(plan.paid_again, 'stored answer')} "
            "would be paid for again. Go on?"
        )
    elif plan.cost_usd[1] > 0 and plan.budget_usd is None:
        user.confirm(
            f"This costs about {wording.usd_range(plan.cost_usd)}, with no budget_usd. Start?"
        )


async def follow(
    audits: Audits, audit_id: str, user: User, leave: Callable[[], bool]
) -> AuditStatus:
    """Shows progress until the audit is settled, or `leave()` is true."""
    began = time.monotonic()
    with contextlib.closing(_Display(user)) as display:
        while True:
            asked = time.monotonic()
            status = await audits.status(audit_id)
            display.show(status)
            now = time.monotonic()
            next_look = now + min(max(REST * (now - asked), 0.1 + (now - began) / 50), 2)
            while not (status.settled or leave()) and time.monotonic() < next_look:
                await asyncio.sleep(0.05)
            if status.settled or leave():
                return status


class _Display:
    def __init__(self, user: User) -> None:
        self._user = user
        self._told: set[str] = set()
        self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES
        console = Console(stderr=True)
        self._draws = (console.is_terminal or console.is_jupyter) and not user.quiet
        self._bar = Progress(
            BarColumn(),
            TextColumn("{task.description}", markup=False),
            TimeRemainingColumn(),
            console=console,
            auto_refresh=False,
            transient=True,
            disable=not self._draws,
        )
        self._task = self._bar.add_task("")
        if self._draws:
            self._bar.start()

    def show(self, status: AuditStatus) -> None:
        stops = [
            f"{one.name} stopped: {one.stop_reason}" for one in status.models if one.stop_reason
        ]
        for news in [*stops, *(notice.text for notice in status.notices)]:
            if news not in self._told:
                self._told.add(news)
                self._user.say(news)
        line = wording.progress(status)
        if self._draws:
            calls = status.calls
            self._bar.update(
                self._task, completed=calls.done, total=calls.total, description=line, refresh=True
            )
        elif time.monotonic() > self._next_line:
            self._next_line += SECONDS_BETWEEN_LINES
            self._user.say(line)

    def close(self) -> None:
        if self._draws:
            self._bar.stop()
