"""What the commands and the Python functions share: each operation, here or on a deployment."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from polaudit.app import remote_run
from polaudit.app.client import DeploymentClient, open_deployment
from polaudit.app.local_run import LocalRun
from polaudit.app.reading import AuditLocation
from polaudit.app.user import User
from polaudit.app.wiring import run_to_end
from polaudit.audit.forecast import Plan
from polaudit.core.status import AuditStatus
from polaudit.runtime.settings import read_settings

T = TypeVar("T")


def plan(
    audit: Path | AuditLocation,
    out: Path | None,
    server: str | None,
    user: User,
    margin: float | None = None,
) -> Plan:
    """Forecast an audit. With a `margin`, the notes say how many runs `compare` would need."""
    job = _job(audit, out, server, user)
    forecast = run_to_end(job.plan())
    if margin is not None:
        from polaudit.results.compare.forecast import margin_forecast  # imports SciPy

        forecast.notes.extend(margin_forecast(job.audit, margin))
    return forecast


def run(
    audit: Path | AuditLocation,
    out: Path,
    server: str | None,
    user: User,
    dashboard_port: int | None = None,
) -> AuditStatus:
    """Run or resume an audit. `dashboard_port` is for a local run: a deployment has its own."""
    job = _job(audit, out, server, user)
    return run_to_end(job.run(dashboard_port) if isinstance(job, LocalRun) else job.run())


def _job(
    audit: Path | AuditLocation, out: Path | None, server: str | None, user: User
) -> LocalRun | remote_run.RemoteRun:
    if server is None:
        return LocalRun(audit, out, read_settings(), user)
    return remote_run.RemoteRun(audit, out, server, read_settings(), user)


def download(audit_id: str, out: Path, server: str) -> AuditStatus:
    """Save a settled audit's results from a deployment."""
    return run_to_end(remote_run.download(audit_id, out, server, read_settings()))


def ask(server: str, question: Callable[[DeploymentClient], Awaitable[T]]) -> T:
    """Open a client for a deployment, and return what `question` gets from it."""

    async def with_client() -> T:
        async with open_deployment(server, read_settings()) as deployment:
            return await question(deployment)

    return run_to_end(with_client())
