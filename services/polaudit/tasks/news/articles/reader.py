"""Reads a file or folder of articles into a corpus."""

import io
from collections.abc import Mapping
from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.core.schema import MAX_NAME
from polaudit.formats.csv_text import write_csv
from polaudit.formats.tables import Table
from polaudit.tasks.news.articles.columns import (
    ARTICLE_COLUMNS,
    HEADLINE_LISTS,
    choose_columns,
    known_names,
    label_hint,
)
from polaudit.tasks.news.articles.folders import read_article_table, table_of_files
from polaudit.tasks.news.articles.ratings import rate_outlets
from polaudit.tasks.news.articles.references import read_references
from polaudit.tasks.news.articles.rows import ArticleRow, one_line, read_rows, usable_rows
from polaudit.tasks.news.articles.sample import sampled
from polaudit.tasks.news.articles.topics import assign_topics
from polaudit.tasks.news.config import NewsSpec
from polaudit.tasks.news.corpus import CLASS_NAMES, Corpus

_SAMPLE_MARK = "Model-written and model-labelled; for trying the tool only"  # in each of its rows
SAMPLE_NOTE = (
    "The sample articles are model-written and model-labelled, about invented places. They are "
    "for trying the tool, not for findings."
)


def read_corpus(path: Path, spec: NewsSpec, base: Path) -> Corpus:
    """Read, label and sample the articles.

    Args:
        path: The file or folder that `spec.articles` names.
        spec: The audit file's `news` section.
        base: The folder that the section's other paths are relative to.

    Raises:
        InputError: If a file is unreadable or ambiguous, or no article is usable.
    """
    table = read_source(path, spec)
    is_sample = "note" in table.frame and (table.frame["note"] == _SAMPLE_MARK).any()
    notes = [SAMPLE_NOTE] if is_sample else []
    if not table.encoding.lower().startswith(("utf", "ascii")):
        notes.append(f"Read as {table.encoding} text. If letters look wrong, save it as UTF-8.")
    rows = _labelled_rows(table, spec, base, notes)
    assign_topics(rows, spec.topics, base, notes)
    articles = [row.article() for row in rows]
    name = one_line(path.resolve().name if path.is_dir() else path.stem)[:MAX_NAME]
    return sampled(Corpus(name=name or "articles", notes=notes, articles=articles), spec.sample)


def read_source(path: Path, spec: NewsSpec) -> Table:
    """Read the file or folder as a table, with no column yet given a meaning."""
    return read_article_table(path, [*known_names(ARTICLE_COLUMNS, spec.columns), *HEADLINE_LISTS])


def stories_as_csv(name: str, files: Mapping[str, bytes]) -> bytes:
    """Write the usable articles of Ground News story files as CSV, in order of file name."""
    spec = NewsSpec(articles=name)
    known = known_names(ARTICLE_COLUMNS, spec.columns)
    table = table_of_files(Path(name), sorted(files.items()), known)
    body = []
    for number, row in enumerate(_labelled_rows(table, spec, Path(), []), 1):
        label = CLASS_NAMES[round(row.reference or 0)]
        body.append([number, row.title, row.lead, label, row.outlet, row.story, row.url])
    text = io.StringIO()
    write_csv(text, ["id", "title", "lead", "label", "outlet", "story", "url"], body)
    return text.getvalue().encode()


def _columns(table: Table, spec: NewsSpec) -> dict[str, str]:
    columns = choose_columns(table, ARTICLE_COLUMNS, spec.columns)
    if "text" in columns and spec.columns.text and not spec.columns.lead:
        columns.pop("lead", None)  # the column that the user named outranks a recognised one
    lists = [name for name in HEADLINE_LISTS if name in table.frame]
    if lists and not columns.keys() & {"title", "lead", "text"}:
        columns["title"] = lists[0]
    return columns


def _labelled_rows(table: Table, spec: NewsSpec, base: Path, notes: list[str]) -> list[ArticleRow]:
    table.require_rows("articles")
    columns = _columns(table, spec)
    if not (rated := _is_rated(table, columns, spec)):
        columns.pop("label", None)
    _require_columns(table, columns, spec, rated)
    read_as = [f"{field} from `{table.headers[name]}`" for field, name in columns.items()]
    if any(field != name for field, name in columns.items()):
        notes.append(f"Took {', '.join(read_as)}.")
    rows = list(read_rows(table, columns, spec.full_text))
    if spec.outlet_ratings:
        notes.append("Each article's label is the mean of its outlet's ratings.")
        rate_outlets(rows, spec.outlet_ratings, base, notes)
    elif rated:
        references = read_references(table, columns["label"], spec, notes)
        for row, reference in zip(rows, references, strict=True):
            row.reference = reference
    else:
        remedy = " If a column holds them, name it, as in `columns: {label: NAME}`."
        unused = len(table.headers) > len(columns)
        notes.append("The articles have no reference labels." + remedy * unused)
    headlines_only = not columns.keys() & {"lead", "text"}
    rows = usable_rows(table, rows, headlines_only, rated, notes)
    if not rows:
        needed = "both a label and a text" if rated else "a text"
        raise InputError(f"{table.path}: no row has {needed}. {' '.join(notes)}")
    if headlines_only and len(table.headers) == 1:
        notes.append("Models see headlines only.")
    elif headlines_only:
        notes.append(
            f"No text column is recognised in {table.listing()}: models see headlines only."
        )
    elif spec.full_text:
        notes.append("Models see each article's full text.")
    if "title" not in columns:
        notes.append(f"No title column is recognised in {table.listing()}: models see no headline.")
    return rows


def _is_rated(table: Table, columns: dict[str, str], spec: NewsSpec) -> bool:
    """Tell whether the articles are meant to have labels, so that none are dropped unnoticed."""
    if spec.outlet_ratings or spec.labels or spec.label_scale or spec.columns.label:
        return True
    if "label" in spec.columns.model_fields_set:  # as `null`
        return False
    return any(table.cells(columns.get("label"))) or bool(label_hint(table))


def _require_columns(table: Table, columns: dict[str, str], spec: NewsSpec, rated: bool) -> None:
    needs = [("text", {"text"} if spec.full_text else {"title", "lead", "text"})]
    if rated:
        needs += [("outlet", {"outlet", "url"}) if spec.outlet_ratings else ("label", {"label"})]
    other_ways = {
        "text": ", or turn `full_text` off" if spec.full_text else "",
        "label": ", label by outlet with `outlet_ratings:`, or use none: `columns: {label: null}`",
        "outlet": ", so that `outlet_ratings:` can label the articles",
    }
    for field, any_of in needs:
        if not any_of & columns.keys():
            raise InputError(
                f"{table.path}: no column is recognised as the articles' {field}. Its columns are "
                f"{table.listing()}. Name one in the audit file's `news:` section, as in "
                f"`columns: {{{field}: NAME}}`{other_ways[field]}."
                + (label_hint(table) if field == "label" else "")
            )
