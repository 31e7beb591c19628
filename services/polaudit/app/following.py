"""Asks the user to agree to a plan, and shows the progress of the run."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable
from importlib.util import find_spec

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column

from polaudit.app import problems, wording
from polaudit.app.folder import AuditSource
from polaudit.app.user import User
from polaudit.audit.forecast import Plan
from polaudit.core.status import AuditStatus
from polaudit.core.text import count, usd_range

SECONDS_BETWEEN_LINES = 10  # where there is no terminal to draw a bar on
BAR_WIDTH = 20
POLL_FACTOR = 30  # wait this many times as long as a poll took, so that polling stays cheap


def agree_to(plan: Plan, user: User) -> None:
    """Show a plan, and ask first if it pays again for answers or spends with no budget."""
    user.say(*wording.plan_summary(plan))
    if plan.paid_again:
        user.confirm(
            f"The audit file has changed, so {count(plan.paid_again, 'stored answer')} "
            "would be paid for again. Go on?"
        )
    elif plan.cost_usd[1] > 0 and plan.budget_usd is None:
        user.confirm(f"This costs about {usd_range(plan.cost_usd)}, with no budget_usd. Start?")


async def follow(
    audits: AuditSource, audit_id: str, user: User, leave: Callable[[], bool], wait: bool = True
) -> AuditStatus:
    """Show progress until the audit is settled or `leave()` is true; return the last status.

    Without `wait`, also return once nothing is left to do but to wait for batches.
    """
    began = time.monotonic()
    with contextlib.closing(_ProgressDisplay(user)) as display:
        while True:
            asked = time.monotonic()
            status = await audits.status(audit_id)
            display.show(status)
            if not wait and status.at_vendor and status.at_vendor.nothing_else:
                return status
            now = time.monotonic()
            next_poll = now + min(max(POLL_FACTOR * (now - asked), 0.1 + (now - began) / 50), 2)
            while not (status.settled or leave()) and time.monotonic() < next_poll:
                await asyncio.sleep(0.05)
            if status.settled or leave():
                return status


class _ProgressDisplay:
    """A progress bar on a terminal, and otherwise a line now and then."""

    def __init__(self, user: User) -> None:
        self._user = user
        self._told: set[str] = set()
        self._stops_told: defaultdict[str | None, set[str]] = defaultdict(set)  # by cause
        self._last_line = ""
        self._awaited = 0
        self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES
        console = Console(stderr=True)
        # In a notebook, rich can draw only with ipywidgets.
        can_draw = bool(find_spec("ipywidgets")) if console.is_jupyter else console.is_terminal
        self._has_bar = can_draw and not user.quiet
        self._bar = Progress(
            BarColumn(BAR_WIDTH),
            TextColumn("{task.description}", markup=False, table_column=Column()),  # it may wrap
            TimeRemainingColumn(),
            console=console,
            auto_refresh=False,
            transient=True,
            disable=not self._has_bar,
        )
        self._task = self._bar.add_task("")
        if self._has_bar:
            self._bar.start()

    def show(self, status: AuditStatus) -> None:
        for model in (one for one in status.models if one.stop_reason):
            told, stop = self._stops_told[model.stop_cause], problems.stop(model)
            if stop not in told and len(told) < problems.FEW:  # the progress counts the others
                told.add(stop)
                self._user.say(stop)
        for alert in wording.alerts(status):
            if alert not in self._told:
                self._told.add(alert)
                self._user.say(alert)
        line = wording.progress(status)
        if self._has_bar:
            calls = status.calls
            self._bar.update(
                self._task, completed=calls.done, total=calls.total, description=line, refresh=True
            )
        elif time.monotonic() > self._next_line or status.awaited_calls not in (0, self._awaited):
            self._awaited = status.awaited_calls
            self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES
            if not (status.at_vendor and line == self._last_line):  # a batch may take a day
                self._user.say(line)
            self._last_line = line

    def close(self) -> None:
        if self._has_bar:
            self._bar.stop()
