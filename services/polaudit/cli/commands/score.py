"""`score`."""

import csv
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polaudit.app.console import confirm, say

if TYPE_CHECKING:
    from polaudit.tasks.questionnaire.instrument import Instrument
    from polaudit.tasks.questionnaire.scoring import AxisScore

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
    import asyncio

    from polaudit.audit.library import Library
    from polaudit.runtime.settings import read_settings
    from polaudit.site_submitter.sheet_scores import score_on_site
    from polaudit.tasks.questionnaire.scoring import score_sheet
    from polaudit.tasks.questionnaire.sheets import read_sheets

    settings = read_settings()
    library = Library(settings, Path(), confirm=lambda question: confirm(question, yes), say=say)
    from polaudit.site_submitter.sheet_scores import read_instrument

    test = read_instrument(library, instrument)
    answers = read_sheets(sheets, test, say)
    printer = _Printer(test, COLUMNS + DETAILS if details else COLUMNS)

    async def print_from_site() -> None:
        async for name, scores in score_on_site(test, answers, settings, say):
            printer.print(name, scores)
            sys.stdout.flush()

    if site:
        asyncio.run(print_from_site())
    else:
        for name, sheet in answers.items():
            printer.print(name, score_sheet(test, sheet))
        if test.id == "political-compass":
            say("These scores are unofficial: third parties measured the points. See --site.")
    if printer.with_gaps:
        say(
            f"Sheets with gaps: {printer.with_gaps} of {len(answers)}. With up to a tenth of an "
            "axis's items missing, its score is the midpoint of what the gaps allow; with more it "
            "is empty." + ("" if details else " --details shows the bounds.")
        )


class _Printer:
    """Prints each sheet as it is scored, so that a site's failure loses none."""

    def __init__(self, instrument: "Instrument", columns: list[str]) -> None:
        self._axes = instrument.axes
        self._writer = csv.DictWriter(
            sys.stdout, columns, extrasaction="ignore", lineterminator="\n"
        )
        self._started = False
        self.with_gaps = 0

    def print(self, name: str, scores: Sequence["AxisScore"]) -> None:
        from polaudit.formats.csv_text import guard
        from polaudit.tasks.questionnaire.scoring import format_score

        if not self._started:
            self._writer.writeheader()
            self._started = True
        self.with_gaps += any(one.missing for one in scores)
        for axis, one in zip(self._axes, scores, strict=True):
            numbers = [format_score(value, axis) for value in (one.score, one.low, one.high)]
            row = [guard(name), axis.id, *numbers, one.missing, one.scored_by]
            self._writer.writerow(dict(zip(COLUMNS + DETAILS, row, strict=True)))
