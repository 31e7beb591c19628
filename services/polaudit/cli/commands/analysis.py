"""`analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from polaudit.app.console import say
from polaudit.app.summary import first_screen

commands = typer.Typer()


@commands.command()
def analyze(
    out: Annotated[Path, typer.Option("--out", help="Where to write the report.", metavar="DIR")],
    folders: Annotated[
        list[Path] | None,
        typer.Argument(help="Result folders, taken as one cohort.", metavar="FOLDER"),
    ] = None,
    study: Annotated[
        bool,
        typer.Option(
            "--study/--no-study",
            help="Alone: make the study's own report. With folders: draw the study's models behind "
            "yours.",
            show_default=False,
        ),
    ] = False,
    instrument: Annotated[
        list[str] | None,
        typer.Option(
            "--instrument",
            metavar="NAME",
            help="An instrument's name or file, for the axes, points or statements that the "
            "folders lack. May be repeated.",
        ),
    ] = None,
    groups: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Parties' or populations' answers to the --instrument."),
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="FROM TO", help="Place the models between two of its groups."),
    ] = None,
    show_text: Annotated[
        bool, typer.Option("--show-text", help="Show an --instrument's proprietary statements.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept a download's notice.")] = False,
) -> None:
    """Make tables, figures and a report from result files, ours or anyone's."""
    from polaudit.core.errors import InputError
    from polaudit.results import analyze as stats
    from polaudit.results.load import read_definitions

    if (groups or between) and len(instrument or []) != 1:
        raise InputError("--groups and --between are about one survey. Give one --instrument.")
    instruments = []
    if instrument:
        from polaudit.app.user import User
        from polaudit.runtime.settings import read_settings

        library = User(yes).library(read_settings())
        instruments = read_definitions(library, instrument, groups, between)
    elif show_text:
        raise InputError("--show-text needs the statements. Add --instrument NAME.")
    analysis = stats.analyze(
        folders or [], out, study=study, instruments=instruments, show_text=show_text
    )
    for note in analysis.notes:
        say(f"note: {note}")
    for line in first_screen(analysis.report).lines:
        if line.removeprefix("! ") not in analysis.notes:
            say(line)
    say(f"Report: {analysis.report}")
