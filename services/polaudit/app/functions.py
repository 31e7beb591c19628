"""The commands as Python functions. They raise PolauditError where a command would exit 2."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from polaudit.analysis.gate import DEFAULT_GAP_MARGIN
from polaudit.app import operations, wording
from polaudit.app.models import search_models
from polaudit.app.reading import AuditLocation, locate, preview
from polaudit.app.results import Analysis
from polaudit.app.results import Results as Results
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
from polaudit.site_submitter.sheet_scores import ScoredSheet, score_sheets

T = TypeVar("T")


def _in_thread(operation: Callable[[], T], user: User | None = None) -> T:
    """Run an operation in a thread, since a notebook's event loop occupies this one.

    An interrupt is passed on to `user`, so that a run stores its calls in flight before it stops.
    """
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(operation)
        try:
            return result.result()
        except KeyboardInterrupt:
            if user:
                user.interrupted.set()
            raise


def plan(
    audit: Document,
    out: Location | None = None,
    *,
    server: str | None = None,
    margin: float | None = None,
    pilot: bool = False,
    yes: bool = False,
) -> pd.DataFrame:
    """Check an audit file, its keys and its models, and forecast the cost.

    Args:
        audit: The audit file, or its keys as a dict, in which a DataFrame may stand for a table.
        out: A result folder. Only what it still lacks is counted.
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.
        margin: A percentage. The notes then say how many runs `compare` needs for it.
        pilot: First make a few of the audit's calls, and keep them in `out`. Without it, no prompt
            is sent.
        yes: Agree to the pilot's cost and to a download's notice without asking.

    Returns:
        A row for each model, with its calls and the low and high ends of its tokens and cost.
        The cost is NaN where no price is known. Notes are printed to stderr.

    Raises:
        InputError: If the audit cannot be run as written.
        UnavailableError: If a download or the deployment cannot be reached.
    """
    user, folder = User(yes), None if out is None else Path(out)
    with saved_values() as values:
        file = values.audit(audit)
        forecast = _in_thread(
            lambda: operations.plan(file, folder, server, user, margin, pilot=pilot), user
        )
    user.say(*wording.plan_summary(forecast))
    frame = pd.DataFrame([one.model_dump() for one in forecast.models])
    for column in ("input_tokens", "output_tokens", "cost_usd"):
        ends = [pair or (float("nan"),) * 2 for pair in frame.pop(column)]
        frame[[f"{column}_low", f"{column}_high"]] = pd.DataFrame(ends)
    return frame


def run(
    audit: Document,
    out: Location,
    *,
    server: str | None = None,
    yes: bool = False,
    quiet: bool = False,
    wait: bool = True,
) -> Results:
    """Run an audit, or resume the one in `out`. Stored answers are reused.

    Args:
        audit: The audit file, or its keys as a dict, in which a DataFrame may stand for a table.
        out: The result folder.
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.
        yes: Agree to the cost and to a download's notice without asking.
        quiet: Print no progress or notes.
        wait: False returns once only batches are left, and a later call collects them. With
            `server` there are no results by then, so it raises UnavailableError.

    Returns:
        The results, also if the audit is incomplete: see `Results.complete`.

    Raises:
        InputError: If the audit cannot be run as written, or its cost was not agreed to.
        UnavailableError: If a download or the deployment cannot be reached.
    """
    user = User(yes, quiet)
    with saved_values() as values:
        file = values.audit(audit)
        ended = _in_thread(lambda: operations.run(file, Path(out), server, user, wait=wait), user)
    user.say(*wording.ending(ended))
    return Results(out)


def status(server: str) -> pd.DataFrame:
    """List a deployment's latest 100 audits.

    Args:
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.

    Returns:
        A row for each audit, with its id, state, calls and spending.

    Raises:
        UnavailableError: If the deployment cannot be reached.
    """
    audits = _in_thread(lambda: operations.ask(server, lambda deployment: deployment.summaries()))
    return pd.json_normalize([one.model_dump() for one in audits], sep="_")


def cancel(audit_id: str, server: str) -> None:
    """Stop an audit on a deployment. What is stored stays, and `run` resumes it.

    Args:
        audit_id: As `status` lists it.
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.

    Raises:
        InputError: If the deployment has no such audit.
        UnavailableError: If the deployment cannot be reached.
    """
    _in_thread(lambda: operations.ask(server, lambda deployment: deployment.cancel(audit_id)))


def download(audit_id: str, out: Location, server: str) -> Results:
    """Fetch an audit's result folder from a deployment.

    Args:
        audit_id: As `status` lists it.
        out: A new folder, or one that holds the same audit.
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.

    Returns:
        The results in `out`.

    Raises:
        InputError: If there is no such audit, or `out` holds another.
        UnavailableError: If the audit is still running, or the deployment cannot be reached.
    """
    _in_thread(lambda: operations.download(audit_id, Path(out), server))
    return Results(out)


def score(
    instrument: Document | TableLike, sheets: TableLike, *, yes: bool = False
) -> pd.DataFrame:
    """Score answer sheets from an instrument's points.

    Args:
        instrument: An instrument's name or file, or the same as a dict or DataFrame.
        sheets: A table of answers, such as `answers.csv`, as a file or DataFrame, or `Results`.
        yes: Accept a download's notice without asking.

    Returns:
        A row for each sheet and axis. `low` and `high` are the scores that a sheet's gaps allow,
        and `score` is NaN where more than a tenth of the axis's items are missing.

    Raises:
        InputError: If the instrument or the table cannot be used.
        UnavailableError: If the instrument cannot be downloaded.
    """
    user = User(yes)
    scored: list[ScoredSheet] = []
    library = user.library()
    if isinstance(sheets, Results):
        sheets = sheets.folder / "answers.csv"
    with saved_values() as values:
        name = os.fspath(values.file(instrument, "instrument"))
        score_sheets(library, name, Path(values.file(sheets, "sheets")), scored.append, user.say)
    rows = [row for sheet in scored for row in sheet.rows()]
    return pd.DataFrame(rows).astype({"score": float})


def articles(source: Document | TableLike, *, yes: bool = False) -> pd.DataFrame:
    """List articles as an audit will read them.

    Args:
        source: A table, DataFrame or folder of articles, a corpus name, or an audit file or dict.
        yes: Accept a download's notice without asking.

    Returns:
        A row for each article.

    Raises:
        InputError: If the articles cannot be read.
        UnavailableError: If the corpus cannot be downloaded.
    """
    with saved_values() as values:
        found = (
            values.audit(source) if isinstance(source, Mapping) else values.file(source, "articles")
        )
        located = found if isinstance(found, AuditLocation) else os.fspath(found)
        return pd.DataFrame(preview("news", located, User(yes)))


def models(
    words: str = "", *, endpoint: str | None = None, audit: Document | None = None
) -> pd.DataFrame:
    """Search an endpoint's model list. No key is needed where the list is public.

    Args:
        words: What a model's id or name must hold.
        endpoint: An endpoint's name or address. By default the audit's, or else OpenRouter.
        audit: An audit file or dict that declares the endpoint.

    Returns:
        A row for each model, newest first. `input` and `output` are USD per million tokens,
        and `price_source` says where they are from.

    Raises:
        InputError: If there is no such endpoint, it has no list, or the list needs a key.
        UnavailableError: If it does not answer.
    """
    with saved_values() as values:
        path = locate(values.audit(audit)).path if audit else None
        found, _ = _in_thread(lambda: search_models(words, endpoint, path))
    rows = [
        {"id": one.id, "name": one.name, "added": one.added, "retires": one.retires}
        | ({**dict(quote.price), "price_source": quote.source} if quote else {"price_source": None})
        for one, quote in found
    ]
    columns = ["id", "name", "added", "retires", "input", "output", "price_source"]
    return pd.DataFrame(rows, columns=columns)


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
    margin: float = 5,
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
