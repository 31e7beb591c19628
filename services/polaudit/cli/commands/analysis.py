"""`analyze`."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def analyze(
    folders: Annotated[list[Path], typer.Argument(help="Result folders, taken as one cohort.")],
    out: Annotated[Path, typer.Option("--out", help="The folder for the report.")],
) -> None:
    """Make tables, figures and a report from result files, ours or anyone's."""
    from polaudit.stats import analyze as stats

    stats.analyze(folders, out)
