"""The commands that read an audit's inputs, outside any audit: `score`, `articles` and `data`."""

import csv
import sys
from pathlib import Path
from typing import Annotated

import typer

from polaudit.app.user import User
from polaudit.cli.options import AcceptNotice
from polaudit.core.errors import InputError, UnavailableError
from polaudit.formats.csv_text import write_csv

commands = typer.Typer()

SCORE_COLUMNS = ["sheet", "axis", "score"]
SCORE_DETAILS = ["low", "high", "missing", "scored_by"]
ARTICLE_COLUMNS = ["id", "title", "lead", "reference", "outlet", "topic"]


@commands.command()
def score(
    instrument: Annotated[str, typer.Argument(help="An instrument's name or file.")],
    sheets: Annotated[Path, typer.Argument(help="A table of answers, or an answers.csv.")],
    site: Annotated[
        bool, typer.Option("--site", help="Score complete sheets on the official site.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help=f"Add the columns {', '.join(SCORE_DETAILS)}.")
    ] = False,
    yes: AcceptNotice = False,
) -> None:
    """Score answer sheets. Prints CSV: sheet,axis,score."""
    from polaudit.site_submitter.sheet_scores import ScoredSheet, score_sheets

    user = User(yes)
    columns = SCORE_COLUMNS + SCORE_DETAILS if details else SCORE_COLUMNS
    writer = csv.DictWriter(sys.stdout, columns, extrasaction="ignore", lineterminator="\n")
    has_gaps: list[bool] = []  # for each sheet printed so far

    def print_sheet(sheet: ScoredSheet) -> None:
        if not has_gaps:
            writer.writeheader()
        has_gaps.append(any(one.missing for one in sheet.scores))
        writer.writerows(sheet.csv_rows())
        if site:
            sys.stdout.flush()

    score_sheets(user.library(), instrument, sheets, print_sheet, user.say, site)
    if any(has_gaps):
        user.say(
            f"Sheets with gaps: {sum(has_gaps)} of {len(has_gaps)}. With up to a tenth of an "
            "axis's items missing, its score is the midpoint of what the gaps allow; with more it "
            "is empty." + ("" if details else " --details shows the bounds.")
        )


@commands.command()
def articles(
    path: Annotated[
        str, typer.Argument(help="A table or folder of articles, a corpus name or an audit file.")
    ],
    details: Annotated[
        bool, typer.Option("--details", help="Add story, economic and each rater's rating.")
    ] = False,
    yes: AcceptNotice = False,
) -> None:
    """Print the articles as an audit will read them. CSV: id,title,lead,reference,outlet,topic."""
    from polaudit.app.reading import preview

    found = preview("news", path, User(yes))
    raters = list(dict.fromkeys(rater for one in found for rater in one["ratings"] if details))
    columns = ARTICLE_COLUMNS + ["story", "economic"] * details
    rows = (
        [_cell(cell) for cell in (*map(one.get, columns), *map(one["ratings"].get, raters))]
        for one in found
    )
    write_csv(sys.stdout, columns + [f"{rater} rating" for rater in raters], rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else value


@commands.command()
def data(
    names: Annotated[
        list[str] | None, typer.Argument(help="Names to download.", metavar="[NAME]...")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Download all that is absent.")] = False,
    older: Annotated[
        bool, typer.Option("--older", help="Include older editions, in the list or in --all.")
    ] = False,
    from_site: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Read a site's current statements into an instrument file."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For --from-site. [default: NAME-from-site.json]"),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Accept a download's notice, or replace FILE.")
    ] = False,
) -> None:
    """List or download the named instruments and articles."""

    user = User(yes)
    library = user.library()
    if from_site is not None:
        if names or everything:
            raise InputError("--from-site reads one site. Download in a command of its own.")
        from polaudit.site_submitter.current_instrument import save_from_site

        out = save_from_site(library, from_site, out, user.confirm, user.say)
        user.say(f"To use it in an audit: instruments: [{{name: {out}, scoring: site}}]")
        print(out)
        return
    if out:
        raise InputError("--out goes with --from-site. To download elsewhere, set POLAUDIT_DATA.")
    failures = []  # a download that fails does not hold up the others
    listed = [entry.name for entry in library.entries() if older or entry.is_listed]
    for name in listed if everything else names or []:
        try:
            library.fetch(name)
        except UnavailableError as error:
            failures.append(str(error))
    if failures:
        raise UnavailableError("\n".join(failures))
    rows = [
        [entry.name, entry.kind, entry.state, entry.licence, str(entry.path)]
        for entry in library.entries()
        if entry.name in (names or listed)
    ]
    write_csv(sys.stdout, ["name", "kind", "state", "licence", "path"], rows)
    if not names and (hidden := len(library.entries()) - len(rows)):
        user.say(f"--older lists {hidden} more.")
