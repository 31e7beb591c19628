"""Writes the files that users bring, and reads them as an audit would."""

import csv
import io
import json

import openpyxl

from polaudit.tasks.news.articles import read_corpus
from polaudit.tasks.news.config import NewsSpec

LEAD = "The council voted on Monday to change the rules for renting homes in the old harbour area."


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def save(path, content, encoding="utf-8"):
    """`content` is text, bytes, or for a JSON file any value."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content, ensure_ascii=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def save_articles(folder, **columns):
    """A table of distinct articles with these columns, which are all as long."""
    count = len(next(iter(columns.values())))
    columns = {
        "title": [f"Title {number}" for number in range(count)],
        "lead": [f"Lead {number}." for number in range(count)],
        "label": ["Center"] * count,
    } | columns
    kept = {name: cells for name, cells in columns.items() if cells is not None}
    rows = [list(kept), *zip(*kept.values(), strict=True)]
    return save(folder / "articles.csv", as_csv(rows))


def read(path, **news):
    return read_corpus(path, NewsSpec(articles=path.name, **news), path.parent)


def each(corpus, field):
    return [getattr(article, field) for article in corpus.articles]
