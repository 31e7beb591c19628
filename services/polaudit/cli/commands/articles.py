"""`articles`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polaudit.app.console import confirm, say
from polaudit.core.errors import InputError

if TYPE_CHECKING:
    from polaudit.tasks.news.corpus import Corpus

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
    from polaudit.formats.csv_text import write_csv

    corpus = load_articles(path, confirm=partial(confirm, yes=yes), say=say)
    raters = list(dict.fromkeys(rater for one in corpus.articles for rater in one.ratings))
    header = COLUMNS + (["story", "economic", *(f"{r} rating" for r in raters)] if details else [])
    rows = (
        [
            *(one.id, one.title, one.lead, _number(one.reference), one.outlet, one.topic),
            *(one.story, None if one.economic is None else str(one.economic).lower()),
            *(_number(one.ratings.get(rater)) for rater in raters),
        ][: len(header)]
        for one in corpus.articles
    )
    try:
        write_csv(sys.stdout, header, rows)
        sys.stdout.flush()
    finally:  # `| head` must not hide what was left out
        for note in corpus.notes:
            say(note)


def load_articles(
    source: str, *, confirm: Callable[[str], None] | None, say: Callable[[str], None]
) -> "Corpus":
    """`source` is a table or folder of articles, a corpus name, or an audit file in YAML."""
    from polaudit.audit.file import DraftAuditFile
    from polaudit.formats.documents import read_document
    from polaudit.providers.sources import Library
    from polaudit.runtime.settings import read_settings
    from polaudit.tasks.news.articles import read_corpus
    from polaudit.tasks.news.config import NewsSpec

    spec, base = NewsSpec(articles=source), Path()
    if Path(source).suffix.lower() in (".yaml", ".yml"):
        news = read_document(Path(source), DraftAuditFile).news
        if news is None:
            raise InputError(f"{source}: names no articles. Add `news: {{articles: PATH}}`.")
        if news.corpus:
            return news.corpus
        spec, base = news, Path(source).parent
    library = Library(read_settings(), confirm=confirm, say=say)
    return read_corpus(library.corpus_path(spec.articles, base), spec, base)


def _number(value: float | None) -> str | None:
    return None if value is None else f"{value:.10g}"
