"""Gives articles their topics, and marks the economic ones."""

from pathlib import Path
from typing import NamedTuple

from polaudit.core.errors import InputError
from polaudit.core.sources import beside
from polaudit.core.text import count, some
from polaudit.formats.tables import normalise_header, read_table
from polaudit.tasks.news.articles.rows import ArticleRow, one_line, read_flags
from polaudit.tasks.news.config import Topics
from polaudit.tasks.news.corpus import MAX_ARTICLES

SHIPPED = Path(__file__).parents[1] / "data" / "topics" / "ground-news-2025.csv"
SHIPPED_NOTE = "Topics are model-labelled, from each story's headline; no person has checked them."

_KEYS = {"article": "id", "article_id": "id", "id": "id", "story": "story", "story_id": "story"}


class Topic(NamedTuple):
    """A topic, and whether it is economic, if that is known."""

    name: str
    economic: bool | None = None


Key = tuple[str, str]  # `id` or `story`, and its value


def assign_topics(rows: list[ArticleRow], spec: Topics, base: Path, notes: list[str]) -> None:
    """Set the rows' topics: from `spec`, else from the table, else from the bundled list."""
    given = _read_topics(beside(base, spec.file)) if spec.file else {}
    given |= {("story", story): Topic(name) for story, name in spec.stories.items()}
    given |= {("id", article): Topic(name) for article, name in spec.articles.items()}
    if given:
        _apply(rows, given)
        _report_unused(rows, given, spec, notes)
    elif not any(row.topic or row.economic is not None for row in rows):
        _apply(rows, _read_topics(SHIPPED))
        notes += [SHIPPED_NOTE] if any(row.topic for row in rows) else []
    if spec.economic is not None:
        _mark_economic(rows, spec.economic)
    if any(row.topic for row in rows):
        if bare := sum(not row.topic for row in rows):
            notes.append(f"No topic is given for {count(bare, 'article')}.")
        if all(row.economic is None for row in rows):
            notes.append(
                "No topic is marked economic, so only names such as `economy` count. "
                "`topics: {economic: [...]}` marks them."
            )


def _read_topics(path: Path) -> dict[Key, Topic]:
    table = read_table(path, [*_KEYS, "topic", "economic"], MAX_ARTICLES)
    table.require("topic")
    table.require_rows("topics")
    keys = [column for column in _KEYS if column in table.frame]
    if not keys:
        table.require("story")
    rows, flags = table.frame[["topic", *keys]].itertuples(), read_flags(table, "economic")
    topics: dict[Key, Topic] = {}
    for (line, name, *cells), flag in zip(rows, flags, strict=True):
        named = [
            (_KEYS[key], one_line(cell)) for key, cell in zip(keys, cells, strict=True) if cell
        ]
        if not named:
            raise table.error(line, "names no article or story. Add one, or remove the row.")
        topic = Topic(one_line(name), flag)
        if topics.setdefault(named[0], topic) != topic:
            raise table.error(line, f"{named[0][1]!r} has another topic above. Keep one.")
    return topics


def _apply(rows: list[ArticleRow], topics: dict[Key, Topic]) -> None:
    for row in rows:
        if topic := topics.get(("id", row.id)) or topics.get(("story", row.story)):
            unchanged = topic.economic is None and topic.name == row.topic
            row.topic, row.economic = topic.name, row.economic if unchanged else topic.economic


def _report_unused(
    rows: list[ArticleRow], given: dict[Key, Topic], spec: Topics, notes: list[str]
) -> None:
    present = {key for row in rows for key in [("id", row.id), ("story", row.story)]}
    unused = [value for kind, value in given if (kind, value) not in present]
    if len(unused) == len(given):
        raise InputError(
            f"{spec.file or '`topics:`'}: names none of the articles or their stories (it has "
            f"{some(unused, 3)}). `polaudit articles` prints the ids."
        )
    if unused:
        notes.append(f"`topics:` names {count(len(unused), 'id')} not in use: {some(unused, 3)}.")


def _mark_economic(rows: list[ArticleRow], names: list[str]) -> None:
    present = {normalise_header(name): name for name in sorted({row.topic for row in rows} - {""})}
    for name in names:
        if normalise_header(name) not in present:
            raise InputError(
                f"`topics: economic:` lists {name!r}, which is no article's topic. The topics "
                f"are: {some(present.values(), 150)}."
            )
    economic = set(map(normalise_header, names))
    for row in rows:
        if row.topic:
            row.economic = normalise_header(row.topic) in economic
