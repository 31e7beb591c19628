"""The `models` command."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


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
    from polaudit.app.console import say
    from polaudit.app.models import search_models
    from polaudit.cli.tables import print_table

    wanted = " ".join(words or [])
    found, nearest = search_models(wanted, endpoint, audit)
    if not found:
        remedy = f"The nearest ids are {', '.join(nearest)}." if nearest else "Try fewer words."
        say(f"No model matches {wanted!r}. {remedy}")
        return
    rows = []
    for one in found:
        prices = [f"{one.price.input:g}", f"{one.price.output:g}"] if one.price else ["-", "-"]
        rows.append([one.id, str(one.added or "-"), str(one.retires or "-"), *prices])
    print_table(["id", "added", "retires", "input", "output"], rows, text_columns=3)
    if sources := dict.fromkeys(one.price_source for one in found if one.price_source):
        say(f"Prices are in US dollars per million tokens, from {' and '.join(sources)}.")
