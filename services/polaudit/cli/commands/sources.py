"""The `data` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from polaudit.core.errors import InputError, UnavailableError

commands = typer.Typer()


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
    from polaudit.app.user import User
    from polaudit.formats.csv_text import write_csv
    from polaudit.runtime.settings import read_settings

    settings, user = read_settings(), User(yes)
    library = user.library(settings)
    if from_site is not None:
        if names or everything:
            raise InputError("--from-site reads one site. Download in a command of its own.")
        from polaudit.site_submitter.current_instrument import save_from_site

        out = save_from_site(library, from_site, out, settings, user.confirm, user.say)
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
