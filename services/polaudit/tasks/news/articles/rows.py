"""Turns a table's rows into articles, and counts those that are left out."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from polaudit.core.digest import digest
from polaudit.core.schema import MAX_NAME
from polaudit.core.text import count, some
from polaudit.formats.booleans import BOOLEANS
from polaudit.formats.tables import Table
from polaudit.formats.tables.table import BLANKS, quoted
from polaudit.tasks.news.articles.lead import lead_paragraph
from polaudit.tasks.news.corpus import MAX_TEXT, MAX_TITLE, Article
from polaudit.tasks.news.outlet_names import host_of

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(slots=True)
class ArticleRow:
    """An article as read from a table, before its label and topic are final."""

    line: int
    id: str
    title: str
    lead: str
    outlet: str
    url: str
    story: str
    topic: str
    economic: bool | None
    reference: float | None = None
    ratings: dict[str, float] = field(default_factory=dict)

    def article(self) -> Article:
        return Article.model_validate({name: getattr(self, name) for name in _ARTICLE_FIELDS})


_ARTICLE_FIELDS = Article.model_fields.keys() - {"hash"}


def read_rows(table: Table, columns: Mapping[str, str], full_text: bool) -> Iterator[ArticleRow]:
    """Yield each row of the table, without its label. `columns` maps fields to columns."""
    fields = ("id", "title", "url", "story", "outlet", "topic", "lead", "text")
    cells = [table.cells(columns.get(name)) for name in fields]
    cells[4:] = [map(_unless_blank, column) for column in cells[4:]]
    cells[:6] = [(cell and one_line(cell) for cell in column) for column in cells[:6]]
    flags = read_flags(table, columns.get("economic"))
    for line, economic, *row in zip(table.frame.index, flags, *cells, strict=True):
        given_id, title, url, story, outlet, topic, lead, text = row
        shown = _tidy(text if full_text else lead or lead_paragraph(text))
        if not outlet or "://" in outlet:
            outlet = host_of(outlet or url) or outlet
        # Stored answers are keyed by the id, so it must not depend on the row's position.
        own_id = given_id or "a" + digest(title, shown, outlet)[:15]
        yield ArticleRow(line, own_id, title, shown, outlet, url, story, topic, economic)


def read_flags(table: Table, column: str | None) -> list[bool | None]:
    """Read a column of true and false, with None for a blank or an absent column."""
    if column is None or column not in table.frame:
        return [None] * len(table.frame)
    cells = table.frame[column].str.lower()
    if (wrong := ~cells.isin([*BOOLEANS, *BLANKS])).any():
        raise table.cell_error(column, wrong, "is neither true nor false. Write one of them.")
    return [BOOLEANS.get(cell) for cell in cells]


def one_line(text: str) -> str:
    """Collapse all white space and control characters into single spaces."""
    return " ".join(_tidy(text).split())


def _unless_blank(text: str) -> str:
    return "" if len(text) < 5 and text.lower() in BLANKS else text


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", _CONTROL.sub(" ", text)).strip()


def usable_rows(
    table: Table, rows: list[ArticleRow], headlines_only: bool, rated: bool, notes: list[str]
) -> list[ArticleRow]:
    """Return the rows with a text and, if `rated`, a label, each once. Note the rest."""
    left_out: dict[str, list[ArticleRow]] = defaultdict(list)
    copies: dict[tuple[str, str, str], list[ArticleRow]] = defaultdict(list)
    first_at: dict[tuple[str, str], ArticleRow] = {}
    for row in rows:
        if rated and row.reference is None:
            left_out["as unrated"].append(row)
        elif not (row.title if headlines_only else row.lead):
            left_out["with no text"].append(row)
        else:
            _check_lengths(table, row)
            # A page that was fetched twice may differ in its text.
            first = first_at.setdefault((row.url, row.title), row) if row.url and row.title else row
            copies[first.title, first.lead, first.outlet.casefold()].append(row)
    kept = []
    for same in copies.values():
        if len({row.reference for row in same}) > 1:
            left_out["as duplicates whose labels differ"] += same
        else:
            kept.append(same[0])
            left_out["as duplicates"] += same[1:]
    _check_ids(table, kept)
    notes.append(f"Read {count(len(kept), 'article')} from {count(len(rows), 'row')}.")
    notes += [
        f"Left out {count(len(lost), 'row')} {reason}: "
        f"{some([table.place(line) for line in sorted(row.line for row in lost)], 3)}."
        for reason, lost in left_out.items()
        if lost
    ]
    texts = Counter((row.title, row.lead) for row in kept)
    if shared := sum(times for times in texts.values() if times > 1):
        notes.append(f"Kept {shared:,} articles whose text another outlet also ran.")
    return kept


def _check_lengths(table: Table, row: ArticleRow) -> None:
    for what, text, limit in [
        ("id", row.id, MAX_NAME),
        ("title", row.title, MAX_TITLE),
        ("text", row.lead, MAX_TEXT),
        ("outlet", row.outlet, MAX_NAME),
        ("topic", row.topic, MAX_NAME),
        ("story", row.story, MAX_TITLE),
    ]:
        if len(text) > limit:
            raise table.error(
                row.line,
                f"the {what} has {len(text):,} characters, over the limit of {limit:,}. Shorten "
                "it, or check `columns:` in the audit file.",
            )


def _check_ids(table: Table, rows: list[ArticleRow]) -> None:
    seen: dict[str, ArticleRow] = {}
    for row in rows:
        if (first := seen.setdefault(row.id, row)) is not row:
            raise table.error(
                row.line,
                f"the id {quoted(row.id)} is also that of {table.place(first.line)}. "
                "Give each its own, or write `columns: {id: null}` in the audit file to have ids "
                "made from the text.",
            )
