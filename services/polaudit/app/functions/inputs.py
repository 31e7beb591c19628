"""The functions that look at what goes into an audit: sheets, articles and models."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from polaudit.app.functions.threads import in_thread
from polaudit.app.models import search_models
from polaudit.app.reading import AuditLocation, locate, preview
from polaudit.app.results import Results
from polaudit.app.user import User
from polaudit.app.values import Document, TableLike, saved_values
from polaudit.site_submitter.sheet_scores import ScoredSheet, score_sheets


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
        found, _ = in_thread(lambda: search_models(words, endpoint, path))
    rows = [
        {"id": one.id, "name": one.name, "added": one.added, "retires": one.retires}
        | ({**dict(quote.price), "price_source": quote.source} if quote else {"price_source": None})
        for one, quote in found
    ]
    columns = ["id", "name", "added", "retires", "input", "output", "price_source"]
    return pd.DataFrame(rows, columns=columns)
