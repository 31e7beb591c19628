"""The commands that prepare and run an audit: `init`, `plan`, `run` and `models`."""

import os
import shlex
import sys
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from polaudit.app.console import say
from polaudit.app.user import User
from polaudit.cli.options import Out
from polaudit.core.errors import InputError

commands = typer.Typer()

AuditPath = Annotated[Path, typer.Argument(metavar="AUDIT.yaml", help="The audit file.")]
Server = Annotated[
    str | None, typer.Option(metavar="URL", help="A deployment. Its token is POLAUDIT_TOKEN.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Agree to the cost, and to a download's notice.")]


@commands.command()
def init(
    file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("audit.yaml"),
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An OpenAI-compatible server, in place of OpenRouter."),
    ] = None,
    key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable that holds that server's key.")
    ] = None,
) -> None:
    """Write an audit file. In a terminal, ask which models and how much to spend."""
    if os.path.lexists(file):
        raise InputError(f"{file}: File exists. Give another name.")
    if key_env and not endpoint:
        raise InputError("--key-env is for the server that --endpoint names. Add that.")
    answered = None
    if _has_terminal():
        from polaudit.cli.interview import interview

        answered = interview(file, endpoint, key_env)
    elif endpoint:
        raise InputError("--endpoint needs a terminal to ask on. Leave it out, and edit the file.")
    text = answered or files("polaudit.audit").joinpath("starter.yaml").read_text("utf-8")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as target:
            target.write(text.encode())
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give another name.") from error
    if answered:
        say(f"Wrote {file}. To start it: polaudit run {shlex.quote(str(file))} --out results")
    else:
        say(f"Wrote {file}. Choose your models in it, then run: polaudit plan {file}")


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()


@commands.command()
def plan(
    audit: AuditPath,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Count only what this folder still lacks.")
    ] = None,
    margin: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="Also say how many runs `compare` needs for it."),
    ] = None,
    pilot: Annotated[
        bool,
        typer.Option("--pilot", help="First make a few of its calls, and keep them in --out."),
    ] = False,
    server: Server = None,
    yes: Yes = False,
) -> None:
    """Check the file, keys and models, and print calls, tokens and cost. Only a pilot pays."""
    from polaudit.app import operations, wording
    from polaudit.cli import tables
    from polaudit.runtime.logs import configure_logs

    configure_logs("error", as_json=False)
    forecast = operations.plan(audit, out, server, User(yes), margin, pilot=pilot)
    lines, first = wording.plan_summary(forecast), len(forecast.advice)
    say(*lines[:first])
    tables.print_plan(forecast)
    say(*lines[first:])
    low, high = forecast.cost_usd
    if high > 2 * low and not (pilot or forecast.reused.answers):
        say("To narrow the range with a few of its own calls, add: --pilot --out DIR")


@commands.command()
def run(
    audit: AuditPath,
    out: Out,
    server: Server = None,
    yes: Yes = False,
    dashboard: Annotated[
        bool, typer.Option("--dashboard", help="Show the live dashboard on loopback.")
    ] = False,
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, metavar="N", help="The dashboard's; 0 takes a free one."),
    ] = 0,
    no_wait: Annotated[
        bool,
        typer.Option("--no-wait", help="Exit 3 once only batches are left. Run again to collect."),
    ] = False,
) -> None:
    """Run an audit, here or on a deployment. The same command resumes it."""
    from polaudit.app import operations
    from polaudit.cli.ending import report_ending
    from polaudit.runtime.logs import configure_logs

    configure_logs("error", as_json=False)
    status = operations.run(
        audit, out, server, User(yes), port if dashboard else None, wait=not no_wait
    )
    raise typer.Exit(report_ending(status, out))


@commands.command()
def models(
    words: Annotated[
        list[str] | None,
        typer.Argument(help="What a model's id or name must hold.", metavar="[WORDS]..."),
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|URL",
            help="Whose list to search. [default: the audit's endpoint, or openrouter]",
        ),
    ] = None,
    audit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An audit file that declares the endpoint.")
    ] = None,
) -> None:
    """Find model ids, with prices and dates, newest first."""
    from polaudit.app.models import search_models
    from polaudit.cli.tables import price_cells, print_table

    wanted = " ".join(words or [])
    found, nearest = search_models(wanted, endpoint, audit)
    if not found:
        remedy = f"The nearest ids are {', '.join(nearest)}." if nearest else "Try fewer words."
        say(f"No model matches {wanted!r}. {remedy}")
        return
    rows = (
        [
            one.id,
            str(one.added or "-"),
            str(one.retires or "-"),
            *price_cells(quote.price if quote else None),
        ]
        for one, quote in found
    )
    print_table(["id", "added", "retires", "input", "output"], rows, text_columns=3)
    if sources := dict.fromkeys(quote.source for _, quote in found if quote):
        say(f"Prices are in US dollars per million tokens, from {' and '.join(sources)}.")
