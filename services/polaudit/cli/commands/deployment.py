"""The commands for a deployment: `serve`, `status`, `cancel`, `download` and others."""

from pathlib import Path
from typing import Annotated

import typer

from polaudit.analysis.gate import DEFAULT_CHANGE_MARGIN
from polaudit.app.console import say
from polaudit.app.service_names import Service
from polaudit.app.user import User
from polaudit.cli.options import Deployment, Margin, Out
from polaudit.core.errors import InputError
from polaudit.core.text import count

commands = typer.Typer()

AuditId = Annotated[str, typer.Argument(metavar="ID", help="As `status` lists it.")]


@commands.command()
def serve(
    service: Annotated[
        Service | None, typer.Argument(help="With none, all five run in one process.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="For HTTP.")] = 8080,
    state: Annotated[
        Path, typer.Option(metavar="DIR", help="Holds the embedded database, if it is used.")
    ] = Path("polaudit-state"),
) -> None:
    """Run one service on Kafka and Postgres, or all five on the embedded defaults."""
    from polaudit.app import serving, wiring
    from polaudit.runtime.logs import configure_logs
    from polaudit.runtime.settings import read_settings

    settings = read_settings()
    configure_logs(settings.log_level, as_json=True)
    wiring.run_to_end(serving.serve(service, port, state, settings))


@commands.command()
def status(
    server: Deployment,
    audit_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="With none, the latest 100 are listed.")
    ] = None,
) -> None:
    """List a deployment's audits, or show one's progress by model."""
    from polaudit.app import operations, problems, wording
    from polaudit.cli import tables

    if audit_id is None:
        tables.print_audits(operations.ask(server, lambda deployment: deployment.summaries()))
        return
    found = operations.ask(server, lambda deployment: deployment.status(audit_id))
    tables.print_audits([found])
    print()
    tables.print_models(found)
    say(*filter(None, [problems.brief_reason(found), *problems.stops(found)]))
    say(*wording.alerts(found), *wording.stopping(found))


@commands.command()
def cancel(audit_id: AuditId, server: Deployment) -> None:
    """Stop an audit on a deployment. What is stored stays, and `run` resumes it."""
    from polaudit.app import operations, wording

    found = operations.ask(server, lambda deployment: deployment.cancel(audit_id))
    cancelled = found.state == "cancelled"
    say(f"Audit {audit_id} {'is cancelled' if cancelled else 'had no more calls to make'}.")
    say(*wording.stopping(found))


@commands.command()
def download(audit_id: AuditId, server: Deployment, out: Out) -> None:
    """Fetch an audit's result folder from a deployment."""
    from polaudit.app import operations
    from polaudit.cli.ending import report_ending

    raise typer.Exit(report_ending(operations.download(audit_id, out, server), out))


@commands.command()
def delete(
    audit_id: AuditId,
    server: Deployment,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete a settled audit from a deployment, with its replies and results."""
    from polaudit.app import operations, wording

    found = operations.ask(server, lambda deployment: deployment.status(audit_id))
    if not found.settled:
        raise InputError(f"Audit {audit_id} is still at work. Wait for it, or cancel it.")
    User(yes).confirm(
        f"Delete audit {audit_id} ({found.name}: {count(found.calls.done, 'call')}, "
        f"{wording.spent(found)})? Its replies and results cannot be brought back."
    )
    operations.ask(server, lambda deployment: deployment.delete(audit_id))
    say(f"Audit {audit_id} is deleted.")


@commands.command()
def reaudit(
    audit: Annotated[Path, typer.Argument(help="An audit file with a `budget_usd`.")],
    server: Deployment,
    series: Annotated[str, typer.Option(metavar="NAME", help="Whose last audit to compare with.")],
    margin: Margin = DEFAULT_CHANGE_MARGIN,
    occasion: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Each is paid for once. Default: today's date in UTC."),
    ] = None,
) -> None:
    """Run an audit anew on a deployment, and compare it with the last of its series.

    The deployment keeps the finding, and Prometheus alerts on it. Exits 0 once it is recorded,
    whether or not a model moved.
    """
    from polaudit.app import reaudit as operation
    from polaudit.app.wiring import run_to_end

    run_to_end(operation.reaudit(audit, server, series, margin, occasion, User()))
