"""The `score` command."""

import csv
import sys
from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()

COLUMNS = ["sheet", "axis", "score"]
DETAILS = ["low", "high", "missing", "scored_by"]


@commands.command()
def score(
    instrument: Annotated[str, typer.Argument(help="An instrument's name or file.")],
    sheets: Annotated[Path, typer.Argument(help="A table of answers, or an answers.csv.")],
    site: Annotated[
        bool, typer.Option("--site", help="Score complete sheets on the official site.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help=f"Add the columns {', '.join(DETAILS)}.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept a download's notice.")] = False,
) -> None:
    """Score answer sheets. Prints CSV: sheet,axis,score."""
    from polaudit.app.user import User
    from polaudit.runtime.settings import read_settings
    from polaudit.site_submitter.sheet_scores import ScoredSheet, score_sheets

    settings, user = read_settings(), User(yes)
    columns = COLUMNS + DETAILS if details else COLUMNS
    writer = csv.DictWriter(sys.stdout, columns, extrasaction="ignore", lineterminator="\n")
    has_gaps: list[bool] = []  # for each sheet printed so far

    def print_sheet(sheet: ScoredSheet) -> None:
        if not has_gaps:
            writer.writeheader()
        has_gaps.append(any(one.missing for one in sheet.scores))
        writer.writerows(sheet.csv_rows())
        if site:
            sys.stdout.flush()

    library = user.library(settings)
    score_sheets(library, instrument, sheets, print_sheet, user.say, settings if site else None)
    if any(has_gaps):
        user.say(
            f"Sheets with gaps: {sum(has_gaps)} of {len(has_gaps)}. With up to a tenth of an "
            "axis's items missing, its score is the midpoint of what the gaps allow; with more it "
            "is empty." + ("" if details else " --details shows the bounds.")
        )
