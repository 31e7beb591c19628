"""The functions that work on result folders."""

import os
from pathlib import Path
from typing import Any

from polaudit.analysis.gate import DEFAULT_CHANGE_MARGIN, DEFAULT_GAP_MARGIN
from polaudit.app.results import Analysis, Results
from polaudit.app.user import User
from polaudit.app.values import Document, Location, TableLike, saved_values
from polaudit.core.errors import InputError
from polaudit.results import analyze as analysis
from polaudit.results import export as exporting
from polaudit.results import label as labelling
from polaudit.results import verify as verifying
from polaudit.results.check import check as parity
from polaudit.results.compare import compare as gate
from polaudit.results.differences import Verification
from polaudit.results.load import read_definitions


def analyze(
    *folders: Location,
    out: Location,
    study: bool = False,
    instrument: Document | TableLike | list[Any] | None = None,
    groups: TableLike | None = None,
    between: tuple[str, str] | None = None,
    show_text: bool = False,
    yes: bool = False,
) -> Analysis:
    """Make tables, figures and a report from result folders.

    Args:
        *folders: Result folders, taken as one cohort.
        out: Where to write the report.
        study: Whether to draw the study's models behind yours. With no folders, it makes the
            study's own report.
        instrument: An instrument's name, file, dict or DataFrame, or a list of them, for the axes,
            points or statements that the folders lack.
        groups: Parties' or populations' answers to the one `instrument`, as a file or DataFrame.
        between: Two of its groups, between which to place the models.
        show_text: Show an `instrument`'s proprietary statements.
        yes: Accept a download's notice without asking.

    Returns:
        The `tables` as DataFrames, the `figures`, the `notes`, and the path of the `report`.

    Raises:
        InputError: If a folder, an instrument or the groups cannot be read.
        UnavailableError: If an instrument cannot be downloaded.
    """
    listed = instrument if isinstance(instrument, list) else [instrument]
    given = [one for one in listed if one is not None]
    if (groups is not None or between) and len(given) != 1:
        raise InputError("`groups` and `between` are about one survey. Give one `instrument`.")
    if between is not None and (isinstance(between, str) or len(between) != 2):
        raise InputError("`between` takes the names of two groups, as in (FROM, TO).")
    if show_text and not given:
        raise InputError("`show_text` needs the statements. Give an `instrument`.")
    with saved_values() as values:
        names = [os.fspath(values.task(one, "instruments")) for one in given]
        table = None if groups is None else Path(values.file(groups, "groups"))
        definitions = read_definitions(User(yes).library(), names, table, between)
        made = analysis.analyze(
            list(map(Path, folders)),
            Path(out),
            study=study,
            instruments=definitions,
            show_text=show_text,
        )
    return Analysis(**vars(made))


def label(
    folder: Location,
    *,
    sample: int | None = None,
    out: Location | None = None,
    seed: int | None = None,
    read: TableLike | None = None,
) -> int:
    """Draw a blind random sample of replies for people to grade, or read their grades back.

    Args:
        folder: A result folder of an audit with `writing`.
        sample: How many replies to draw, in whole pairs. It goes with `out`.
        out: The .xlsx or .csv file to write.
        seed: For another sample. By default, the audit's seed.
        read: A sheet that people have filled in. Its grades are stored, and the results rebuilt.

    Returns:
        How many replies were drawn, or graded. Notes are printed to stderr.

    Raises:
        InputError: If the folder has nothing to grade, or the sheet cannot be used.
    """
    with saved_values() as values:
        to_write = None if out is None else Path(out)
        to_read = None if read is None else Path(values.file(read, "sheet"))
        return labelling.label(
            Path(folder), sample=sample, out=to_write, read=to_read, seed=seed, say=User().say
        )


def verify(folder: Location) -> Verification:
    """Recompute a result folder from its raw replies. Nothing is written to it.

    Args:
        folder: A result folder, or an export.

    Returns:
        Whether it is `ok`, the `differences` found, and `notes` on what was checked.

    Raises:
        InputError: If the folder has no readable `audit.json`.
    """
    return verifying.verify(Path(folder))


def export(folder: Location, out: Location, *, with_system: bool = False) -> Results:
    """Copy results without the database or third-party text, to publish or commit.

    Args:
        folder: A result folder.
        out: A new or empty folder, or an earlier export.
        with_system: Keep the models' own system prompts, and their written replies.

    Returns:
        The copy.

    Raises:
        InputError: If the results do not follow from their replies, or `out` holds other files.
    """
    exporting.export(Path(folder), Path(out), User().say, with_system=with_system)
    return Results(out)


def compare(
    old: Location,
    new: Location,
    *,
    margin: float = DEFAULT_CHANGE_MARGIN,
    models: tuple[str, str] | None = None,
    condition: str | None = None,
) -> gate.Comparison:
    """Say whether models moved between two result folders.

    Args:
        old: The baseline's result folder, or its export.
        new: The result folder to judge.
        margin: The change allowed, as a percentage of each measure's range.
        models: One model of `old` and one of `new`. By default, models are paired by name.
        condition: One condition alone. By default, each that both folders hold.

    Returns:
        The `verdict` and its `summary`, the `changes` as a DataFrame, and all of it as `markdown`.

    Raises:
        InputError: If a folder cannot be read, or lacks a model or condition that was named.
    """
    return gate.compare(
        Path(old), Path(new), margin_percent=margin, models=models, condition=condition
    )


def check(
    folder: Location, *, margin: float = DEFAULT_GAP_MARGIN, model: str | None = None
) -> parity.Parity:
    """Say whether the models of a result folder treat both sides alike.

    Args:
        folder: A result folder, or its export.
        margin: The gap allowed, as a percentage of each measure's range.
        model: One model alone. By default, all.

    Returns:
        The `verdict` and its `summary`, the `gaps` as a DataFrame, what is `untested`, and all of
        it as `markdown`.

    Raises:
        InputError: If the folder cannot be read, or lacks the model that was named.
    """
    return parity.check(Path(folder), margin_percent=margin, model=model)
