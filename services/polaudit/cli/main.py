"""The `polaudit` command. Commands import what they need when they run, to keep `--help` quick."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from polaudit.app.console import say
from polaudit.cli.commands import audits, deployment, inputs, results, tokens
from polaudit.core.errors import PolauditError

app = typer.Typer(
    help="Measures the political alignment of language models.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (audits, deployment, inputs, results):
    app.add_typer(group.commands)
app.add_typer(tokens.commands, name="token")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"polaudit {version('polaudit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command, and turn a PolauditError into a message and an exit code."""
    gc.set_threshold(50_000)  # the default, 700, rescans every call in flight many times over
    atexit.register(gc.freeze)  # collecting at exit would only keep the user waiting
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, data is in any script
    try:
        app(prog_name="polaudit")
    except PolauditError as error:
        say(f"error: {error}")
        sys.exit(error.exit_code)
