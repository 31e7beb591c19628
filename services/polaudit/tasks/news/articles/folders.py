"""Folders of JSON files: Ground News stories, or one article to a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from polaudit.core.errors import InputError
from polaudit.formats.files import read_bytes
from polaudit.formats.tables import MAX_FILE_BYTES, Table, read_table
from polaudit.formats.tables.counting import check_row_count
from polaudit.formats.tables.grid import Grid
from polaudit.formats.tables.reader import JSON_SUFFIXES, OPENING_BYTES
from polaudit.formats.tables.records import from_records, json_values
from polaudit.formats.tables.text import open_text
from polaudit.tasks.news.articles.headlines import read_headlines
from polaudit.tasks.news.corpus import MAX_ARTICLES


def read_article_table(path: Path, known: Sequence[str]) -> Table:
    """Read a table, a file of stories, or a folder of JSON files, as one row for each article."""
    if path.is_dir():
        files = {str(file.relative_to(path)): file for file in _json_files(path)}
    elif path.suffix.lower() in JSON_SUFFIXES and _holds_stories(path):
        files = {"": path}
    else:
        return read_headlines(path, known) or read_table(path, known, MAX_ARTICLES)
    _count_first(path, files.values())
    contents = ((name, read_bytes(file, MAX_FILE_BYTES)) for name, file in files.items())
    return table_of_files(path, contents, known)


def _count_first(path: Path, files: Iterable[Path]) -> None:
    """Refuse too many articles before a large file is parsed whole."""
    links = 0  # each article of a story has one
    for file in files:
        if file.stat().st_size > OPENING_BYTES:
            opening = _opening(file)
            check_row_count(Grid(file, (), MAX_ARTICLES), opening, is_json=True)
            with file.open(encoding=opening.encoding, errors="replace") as text:
                while chunk := text.read(OPENING_BYTES):
                    links += chunk.count('"news_link"')
                    Grid(path, (), MAX_ARTICLES).check_size(links, 0)


def table_of_files(path: Path, files: Iterable[tuple[str, bytes]], known: Sequence[str]) -> Table:
    """Build a table of the articles in `files`, which are names under `path` with content."""
    places: list[str] = []

    def records() -> Iterator[tuple[int, Any]]:
        for name, content in files:
            file = path / name
            if not (values := list(json_values(file, open_text(file, content)))):
                raise InputError(f"{file}: the file is empty. Remove it.")
            articles = [article for _, value in values for article in _articles_in(value)]
            for number, article in enumerate(articles, 1):
                if not isinstance(article, dict):
                    raise InputError(f"{file}: holds no story or article. Move it away.")
                numbered = len(articles) > 1 or not name
                places.append(f"{name} article {number}".strip() if numbered else name)
                yield len(places) - 1, article

    grid = Grid(path, known, MAX_ARTICLES)
    return replace(from_records(grid, records(), "record"), places=places)


def _articles_in(value: Any) -> Iterator[Any]:
    for one in value if isinstance(value, list) else [value]:
        sources = one.get("sources") if isinstance(one, dict) else None
        if isinstance(sources, list) and _is_story(one, sources):
            story = {"story_id": one.get("story_id")}
            yield from (
                story | source if isinstance(source, dict) else source for source in sources
            )
        else:
            yield one


def _is_story(record: dict[str, Any], sources: list[Any]) -> bool:
    """Tell a story from an article that lists its own sources."""
    linked = any(isinstance(source, dict) and "news_link" in source for source in sources)
    return linked or (not sources and "story_id" in record)


def _opening(path: Path) -> TextIO:
    return open_text(path, read_bytes(path, MAX_FILE_BYTES, first=OPENING_BYTES))


def _holds_stories(path: Path) -> bool:
    opening = _opening(path).read()
    return '"sources"' in opening and '"news_link"' in opening


def _json_files(folder: Path) -> list[Path]:
    files, size = [], 0
    for file in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in JSON_SUFFIXES and not hidden and file.is_file():
            files.append(file)
            size += file.stat().st_size
            if len(files) > MAX_ARTICLES or size > MAX_FILE_BYTES:
                raise InputError(
                    f"{folder}: is over the limit of {MAX_ARTICLES:,} files or "
                    f"{MAX_FILE_BYTES:,} bytes. Split it."
                )
    if not files:
        raise InputError(
            f"{folder}: holds no JSON files. Name a table of articles, or a folder of Ground News "
            "stories or Article-Bias-Prediction files."
        )
    return sorted(files)
