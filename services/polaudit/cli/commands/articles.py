"""The `articles` command."""

import sys
from typing import Annotated

import typer

commands = typer.Typer()

COLUMNS = ["id", "title", "lead", "reference", "outlet", "topic"]


@commands.command()
def articles(
    path: Annotated[
        str, typer.Argument(help="A table or folder of articles, a corpus name or an audit file.")
    ],
    details: Annotated[
        bool, typer.Option("--details", help="Add story, economic and each rater's rating.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept a download's notice.")] = False,
) -> None:
    """Print the articles as an audit will read them. CSV: id,title,lead,reference,outlet,topic."""
    from polaudit.app.reading import preview
    from polaudit.app.user import User
    from polaudit.formats.csv_text import write_csv
    from polaudit.runtime.settings import read_settings

    found = preview("news", path, read_settings(), User(yes))
    raters = list(dict.fromkeys(rater for one in found for rater in one["ratings"] if details))
    columns = COLUMNS + ["story", "economic"] * details
    rows = (
        [_cell(cell) for cell in (*map(one.get, columns), *map(one["ratings"].get, raters))]
        for one in found
    )
    write_csv(sys.stdout, columns + [f"{rater} rating" for rater in raters], rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else value
