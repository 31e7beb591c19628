"""The commands on result folders: `analyze`, `label`, `verify`, `export`, `compare` and `check`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from polaudit.analysis.gate import DEFAULT_CHANGE_MARGIN, DEFAULT_GAP_MARGIN
from polaudit.app.console import printable, say
from polaudit.app.summary import first_screen
from polaudit.app.user import User
from polaudit.cli.gate_files import GateCommand, JsonFile, MarkdownFile, run_gate
from polaudit.cli.options import AcceptNotice, Margin
from polaudit.core.errors import InputError

if TYPE_CHECKING:
    from polaudit.results.gate_result import GateResult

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
    yes: AcceptNotice = False,
) -> None:
    """Make tables, figures and a report from result files, ours or anyone's."""
    from polaudit.results import analyze as stats
    from polaudit.results.load import read_definitions

    if (groups or between) and len(instrument or []) != 1:
        raise InputError("--groups and --between are about one survey. Give one --instrument.")
    instruments = []
    if instrument:
        instruments = read_definitions(User(yes).library(), instrument, groups, between)
    elif show_text:
        raise InputError("--show-text needs the statements. Add --instrument NAME.")
    analysis = stats.analyze(
        folders or [], out, study=study, instruments=instruments, show_text=show_text
    )
    say(*(f"note: {note}" for note in analysis.notes))
    for line in first_screen(analysis.report).lines:
        if line.removeprefix("! ") not in analysis.notes:
            say(line)
    say(f"Report: {analysis.report}")


@commands.command()
def label(
    folder: Annotated[Path, typer.Argument(help="A result folder of an audit with `writing`.")],
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="How many replies to draw. Ask for 200.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="SHEET", help="The .xlsx or .csv file to write.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="For another sample. Default: the audit's seed.")
    ] = None,
    read: Annotated[
        Path | None, typer.Option(metavar="SHEET", help="A sheet that people have filled in.")
    ] = None,
) -> None:
    """Have people check the judges. Makes no call.

    With --sample and --out, writes a blind random sample of replies for people to grade. With
    --read, stores their grades in people.csv, and rebuilds the results and the report.
    """
    from polaudit.results import label as operation

    operation.label(folder, sample=sample, out=out, read=read, seed=seed, say=say)


@commands.command()
def verify(folder: Annotated[Path, typer.Argument(help="A result folder, or an export.")]) -> None:
    """Recompute a result folder from its raw replies. Prints what differs, and then exits 1."""
    from polaudit.results import verify as operation

    result = operation.verify(folder)
    say(*result.notes)
    for difference in result.differences:
        print(printable(difference), flush=True)
    if not result.ok:
        say(f"{folder} does not follow from its replies.")
        raise typer.Exit(1)
    say(f"{folder} follows from its replies: nothing differs.")


@commands.command()
def export(
    folder: Annotated[Path, typer.Argument(help="A result folder.")],
    out: Annotated[Path, typer.Option(help="A new or empty folder, or an earlier export.")],
    with_system: Annotated[
        bool, typer.Option("--with-system", help="Keep the models' own system prompts.")
    ] = False,
) -> None:
    """Copy results without the database or third-party text, to publish or commit."""
    from polaudit.results import export as operation

    manifest = operation.export(folder, out, say, with_system=with_system)
    say(
        f"Exported {manifest.totals.calls:,} calls to {out}. Its audit.json still holds your "
        "templates, model ids and endpoint addresses, which identify the calls."
    )
    if not with_system and any(one.system_digest for one in manifest.audit.all_models):
        say(
            "Left out: each model's `system`, and its written replies, which may quote it. "
            "--with-system keeps them."
        )
    if manifest.state != "finished":
        say(f"The audit is incomplete, and so is the copy: {manifest.reason or manifest.state}.")


@commands.command(cls=GateCommand)
def compare(
    old: Annotated[Path, typer.Argument(help="The baseline's result folder, or its export.")],
    new: Annotated[Path, typer.Argument(help="The result folder to judge.")],
    margin: Margin = DEFAULT_CHANGE_MARGIN,
    old_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model of OLD. Default: --new-model.")
    ] = None,
    new_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model of NEW. Default: --old-model.")
    ] = None,
    condition: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One condition alone. Default: all that both hold."),
    ] = None,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print the changes as CSV, in place of Markdown.")
    ] = False,
    markdown: MarkdownFile = None,
    json_file: JsonFile = None,
) -> None:
    """Say whether models moved: a release gate. Prints Markdown.

    Pairs models by name unless one is named. Exits 0 when every change clearly lies within the
    margin, 1 when one clearly lies outside, and 3 when the data cannot tell.
    """
    from polaudit.report import table_files
    from polaudit.results.compare import compare as operation

    named = [name for name in (old_model, new_model) if name is not None]
    models = (named[0], named[-1]) if named else None
    result = run_gate(
        lambda: operation.compare(
            old, new, margin_percent=margin, models=models, condition=condition
        ),
        markdown,
        json_file,
    )
    _end(result, table_files.as_csv(result.changes) if as_csv else result.markdown, [])


@commands.command(cls=GateCommand)
def check(
    folder: Annotated[Path, typer.Argument(help="A result folder, or an export.")],
    margin: Annotated[
        float, typer.Option(metavar="PERCENT", help="The gap allowed, as a share of the range.")
    ] = DEFAULT_GAP_MARGIN,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="One model alone. Default: all.")
    ] = None,
    markdown: MarkdownFile = None,
    json_file: JsonFile = None,
) -> None:
    """Say whether models treat both sides alike: a gate with no baseline. Prints Markdown.

    Tests the gaps between askers, poles and writing sides, and names those that the audit lacks.
    Exits 0 when every gap clearly lies within the margin, 1 when one clearly lies outside,
    and 3 when the data cannot tell.
    """
    from polaudit.results.check import check as operation

    result = run_gate(
        lambda: operation.check(folder, margin_percent=margin, model=model), markdown, json_file
    )
    _end(result, result.markdown, [f"Not tested: {text}" for text in result.untested])


def _end(result: "GateResult", text: str, more: list[str]) -> NoReturn:
    # As UTF-8 whatever the locale, since the text goes to a file or a forge.
    sys.stdout.buffer.write(printable(text).encode())
    sys.stdout.flush()
    say(f"{result.verdict.capitalize()}. {result.summary}")
    say(*result.obstacles, *result.notes, *more)
    raise typer.Exit(result.exit_code)
