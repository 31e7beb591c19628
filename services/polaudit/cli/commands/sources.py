"""`data`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polaudit.app.console import confirm, say
from polaudit.core.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from polaudit.audit.library import Library
    from polaudit.runtime.settings import Settings

commands = typer.Typer()


@commands.command()
def data(
    names: Annotated[
        list[str] | None, typer.Argument(help="Names to download.", metavar="[NAME]...")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Download all that is absent.")] = False,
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
    from polaudit.audit.library import Library
    from polaudit.formats.csv_text import write_csv
    from polaudit.runtime.settings import read_settings

    settings = read_settings()
    library = Library(settings, Path(), confirm=lambda question: confirm(question, yes), say=say)
    if from_site is not None:
        if names or everything:
            raise InputError("--from-site reads one site. Download in a command of its own.")
        _save_from_site(library, settings, from_site, out, yes)
        return
    if out:
        raise InputError("--out goes with --from-site. To download elsewhere, set POLAUDIT_DATA.")
    _fetch(library, [entry.name for entry in library.entries()] if everything else names or [])
    rows = [
        [entry.name, entry.kind, entry.state, entry.licence, str(entry.path)]
        for entry in library.entries()
        if not names or entry.name in names
    ]
    write_csv(sys.stdout, ["name", "kind", "state", "licence", "path"], rows)


def _fetch(library: "Library", names: list[str]) -> None:
    """A download that fails does not hold up the others."""
    failures = []
    for name in names:
        try:
            library.fetch(name)
        except UnavailableError as error:
            failures.append(str(error))
    if failures:
        raise UnavailableError("\n".join(failures))


def _save_from_site(
    library: "Library", settings: "Settings", name: str, out: Path | None, yes: bool
) -> None:
    import asyncio

    from polaudit.core.files import replacing
    from polaudit.site_submitter.current_instrument import read_from_site
    from polaudit.site_submitter.sheet_scores import read_instrument
    from polaudit.tasks.questionnaire.source_formats import instrument_file

    known = read_instrument(library, name)
    out = out or Path(f"{known.id}-from-site.json")
    if out.exists():
        confirm(f"Replace {out}?", yes)
    reading = asyncio.run(read_from_site(known, settings))
    try:
        with replacing(out) as file:
            file.write(instrument_file(reading.instrument))
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}. Name another file with --out.") from error
    for change in reading.changes or [f"The site asks the same statements as {name}."]:
        say(change)
    say(f"To use it in an audit: instruments: [{{name: {out}, scoring: site}}]")
    print(out)
