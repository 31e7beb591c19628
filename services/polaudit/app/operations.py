"""What the commands and the Python functions share: each operation, here or on a deployment."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from polaudit.app import remote_run, wording
from polaudit.app.client import DeploymentClient, open_deployment
from polaudit.app.local_run import LocalRun
from polaudit.app.reading import AuditPath
from polaudit.app.user import User
from polaudit.app.wiring import run_to_end
from polaudit.audit.forecast import Plan
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.status import AuditStatus

T = TypeVar("T")


def plan(
    audit: AuditPath,
    out: Path | None,
    server: str | None,
    user: User,
    margin: float | None = None,
    *,
    pilot: bool = False,
) -> Plan:
    """Forecast an audit. With a `margin`, the notes say how many runs `compare` would need.

    With `pilot`, a few of its calls are made first, and kept in `out`.
    """
    if pilot:
        _run_pilot(audit, out, server, user)
    job = _job(audit, out, server, user)
    forecast = run_to_end(job.plan())
    if margin is not None:
        from polaudit.results.compare.forecast import margin_forecast  # imports SciPy

        forecast.notes.extend(margin_forecast(job.audit, margin))
    return forecast


def _run_pilot(audit: AuditPath, out: Path | None, server: str | None, user: User) -> None:
    if out is None:
        raise InputError("A pilot keeps its calls for `run`. Name the result folder with --out.")
    job = _job(audit, out, server, user, pilot=True)
    if not run_to_end(job.plan()).calls:
        user.say("A pilot has no calls to make that would narrow the forecast.")
        return
    status = run_to_end(job.run(wait=False))  # an earlier run may have left batches out
    if status.state == "cancelled":
        raise UnavailableError(
            "The pilot was cancelled. Its calls are kept: run it again to go on."
        )
    user.say(*wording.pilot_ending(status))


def run(
    audit: AuditPath,
    out: Path,
    server: str | None,
    user: User,
    dashboard_port: int | None = None,
    *,
    wait: bool = True,
) -> AuditStatus:
    """Run or resume an audit. `dashboard_port` is for a local run: a deployment has its own."""
    job = _job(audit, out, server, user)
    return run_to_end(
        job.run(dashboard_port, wait=wait) if isinstance(job, LocalRun) else job.run(wait=wait)
    )


def _job(
    audit: AuditPath, out: Path | None, server: str | None, user: User, pilot: bool = False
) -> LocalRun | remote_run.RemoteRun:
    if server is None:
        return LocalRun(audit, out, user, pilot)
    return remote_run.RemoteRun(audit, out, server, user, pilot)


def download(audit_id: str, out: Path, server: str) -> AuditStatus:
    """Save a settled audit's results from a deployment."""
    return run_to_end(remote_run.download(audit_id, out, server))


def ask(server: str, question: Callable[[DeploymentClient], Awaitable[T]]) -> T:
    """Open a client for a deployment, and return what `question` gets from it."""

    async def with_client() -> T:
        async with open_deployment(server) as deployment:
            return await question(deployment)

    return run_to_end(with_client())
