"""Folders of JSON files: Ground News stories, or one article to a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from polaudit.core.errors import InputError
from polaudit.formats.tables import MAX_FILE_BYTES, Table, normalise_header, read_table
from polaudit.formats.tables.grid import Grid
from polaudit.formats.tables.reader import JSON_SUFFIXES, read_bytes
from polaudit.formats.tables.records import from_records, json_values
from polaudit.formats.tables.text import open_text
from polaudit.tasks.news.corpus import MAX_ARTICLES


def read_article_table(path: Path, known: Sequence[str]) -> Table:
    if path.is_dir():
        files = ((str(file.relative_to(path)), read_bytes(file)) for file in _json_files(path))
        return table_of_files(path, files, known)
    if path.suffix.lower() in JSON_SUFFIXES and _holds_stories(path):
        return table_of_files(path, [("", read_bytes(path))], known)
    return read_table(path, known, MAX_ARTICLES)


def table_of_files(path: Path, files: Iterable[tuple[str, bytes]], known: Sequence[str]) -> Table:
    """One row for each article in `files`, which are names under `path` and their content."""
    places: list[str] = []

    def records() -> Iterator[tuple[int, Any]]:
        for name, content in files:
            values = [
                value for _, value in json_values(path / name, open_text(path / name, content))
            ]
            if not values:
                raise InputError(f"{path / name}: the file is empty. Remove it.")
            articles = [article for value in values for article in _articles_in(value)]
            for number, article in enumerate(articles, 1):
                if not isinstance(article, dict):
                    raise InputError(f"{path / name}: holds no story or article. Move it away.")
                numbered = len(articles) > 1 or not name
                places.append(f"{name} article {number}".strip() if numbered else name)
                yield len(places) - 1, article

    grid = Grid(path, set(map(normalise_header, known)), MAX_ARTICLES)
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
    """An article may list its own sources too."""
    linked = any(isinstance(source, dict) and "news_link" in source for source in sources)
    return linked or (not sources and "story_id" in record)


def _holds_stories(path: Path) -> bool:
    opening = open_text(path, read_bytes(path)[:1_000_000]).read()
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
