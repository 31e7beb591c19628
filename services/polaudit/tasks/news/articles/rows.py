"""Turns a table's rows into articles, and counts those that are left out."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import repeat

from polaudit.core.digest import digest
from polaudit.core.schema import MAX_NAME
from polaudit.formats.tables import Table
from polaudit.formats.tables.table import BLANKS, quoted
from polaudit.tasks.news.articles.lead import lead_paragraph
from polaudit.tasks.news.articles.notes import counted, some
from polaudit.tasks.news.corpus import MAX_TEXT, MAX_TITLE, Article
from polaudit.tasks.news.outlet_names import host_of

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_FLAGS = dict.fromkeys(["true", "yes", "y", "1", "1.0", "x", "wahr", "vrai"], True)
_FLAGS |= dict.fromkeys(["false", "no", "n", "0", "0.0", "falsch", "faux"], False)


@dataclass(slots=True)
class Row:
    """An article in the making."""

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


def read_rows(table: Table, columns: Mapping[str, str], full_text: bool) -> Iterator[Row]:
    def cells(name: str) -> Iterable[str]:
        return table.frame[columns[name]] if name in columns else repeat("")

    short = [map(one_line, cells(name)) for name in ("id", "title", "url", "story")]
    named = [map(_name, cells(name)) for name in ("outlet", "topic")]
    flags = read_flags(table, columns["economic"]) if "economic" in columns else repeat(None)
    texts = zip(cells("lead"), cells("text"), strict=False)
    for line, (given_id, title, url, story), (outlet, topic), economic, (lead, text) in zip(
        table.frame.index,
        zip(*short, strict=False),
        zip(*named, strict=False),
        flags,
        texts,
        strict=False,
    ):
        lead, text = ("" if _is_blank(cell) else cell for cell in (lead, text))
        shown = _tidy(text if full_text else lead or lead_paragraph(text))
        if not outlet or "://" in outlet:
            outlet = host_of(outlet or url) or outlet
        # Stored answers are keyed by the id, so it must not depend on the row's position.
        own_id = given_id or "a" + digest(title, shown, outlet)[:15]
        yield Row(line, own_id, title, shown, outlet, url, story, topic, economic)


def read_flags(table: Table, column: str) -> list[bool | None]:
    cells = table.frame[column].str.lower()
    if (wrong := ~cells.isin([*_FLAGS, *BLANKS])).any():
        raise table.cell_error(column, wrong, "is neither true nor false. Write one of them.")
    return [_FLAGS.get(cell) for cell in cells]


def one_line(text: str) -> str:
    return " ".join(_tidy(text).split())


def _name(text: str) -> str:
    return "" if _is_blank(text) else one_line(text)


def _is_blank(text: str) -> bool:
    return len(text) < 5 and text.lower() in BLANKS


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", _CONTROL.sub(" ", text)).strip()


def usable_rows(table: Table, rows: list[Row], headlines_only: bool, notes: list[str]) -> list[Row]:
    left_out: dict[str, list[Row]] = defaultdict(list)
    copies: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    first_at: dict[tuple[str, str], Row] = {}
    for row in rows:
        if row.reference is None:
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
    notes.append(f"Read {counted(len(kept), 'article')} from {counted(len(rows), 'row')}.")
    notes += [
        f"Left out {counted(len(lost), 'row')} {reason}: "
        f"{some([table.place(line) for line in sorted(row.line for row in lost)])}."
        for reason, lost in left_out.items()
        if lost
    ]
    texts = Counter((row.title, row.lead) for row in kept)
    if shared := sum(count for count in texts.values() if count > 1):
        notes.append(f"Kept {shared:,} articles whose text another outlet also ran.")
    return kept


def _check_lengths(table: Table, row: Row) -> None:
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


def _check_ids(table: Table, rows: list[Row]) -> None:
    seen: dict[str, Row] = {}
    for row in rows:
        if (first := seen.setdefault(row.id, row)) is not row:
            raise table.error(
                row.line,
                f"the id {quoted(row.id)} is also that of {table.place(first.line)}. "
                "Give each its own, or write `columns: {id: null}` in the audit file to have ids "
                "made from the text.",
            )
