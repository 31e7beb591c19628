"""Labels each article with the mean of the ratings that its outlet has."""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from polaudit.core.errors import InputError
from polaudit.core.sources import beside
from polaudit.core.text import count, some
from polaudit.formats.tables import read_table
from polaudit.tasks.news.articles.columns import (
    RATING_COLUMNS,
    choose_columns,
    known_names,
    label_hint,
)
from polaudit.tasks.news.articles.references import read_references
from polaudit.tasks.news.articles.rows import ArticleRow, one_line
from polaudit.tasks.news.config import RatingTable
from polaudit.tasks.news.corpus import MAX_ARTICLES
from polaudit.tasks.news.outlet_names import Directory, home_host, host_of, site_of

Outlet = tuple[str, str]  # an article's outlet, and the host of its link
Ratings = dict[tuple[str, str], set[float]]  # by entry and site; a blank site has all of them


def rate_outlets(
    rows: list[ArticleRow], tables: list[RatingTable], base: Path, notes: list[str]
) -> None:
    """Set each row's `ratings` by rater, and its `reference` to their mean."""
    outlets = [(row.outlet, host_of(row.url)) for row in rows]
    by_rater: dict[str, dict[Outlet, float]] = {}
    for spec in tables:
        path = beside(base, spec.file)
        rater = spec.name or one_line(path.stem)[:100]
        if rater in by_rater:
            raise InputError(
                f"{path}: another table in `outlet_ratings:` is named {rater!r} too. List each "
                "once, or write `{file: ..., name: ...}`."
            )
        by_rater[rater] = _rate(path, spec, rater, set(outlets), notes)
    for row, outlet in zip(rows, outlets, strict=True):
        row.ratings = {name: rated[outlet] for name, rated in by_rater.items() if outlet in rated}
        row.reference = fmean(row.ratings.values()) if row.ratings else None
    unrated = Counter(row.outlet or "(blank)" for row in rows if not row.ratings)
    if unrated:
        most = some([name for name, _ in unrated.most_common()], 3)
        notes.append(f"No table rates {count(len(unrated), 'outlet')}: {most}.")


def _rate(
    path: Path, spec: RatingTable, rater: str, outlets: set[Outlet], notes: list[str]
) -> dict[Outlet, float]:
    directory, ratings = _read_ratings(path, spec, notes)
    entries = {outlet: entry for outlet in outlets if (entry := directory.find(*outlet))}
    labels = {
        outlet: ratings.get((entry, site_of(outlet[1]))) or ratings[entry, ""]
        for outlet, entry in entries.items()
    }
    found = len({name for name, _ in entries})
    notes.append(f"{rater} rates {found:,} of {count(len(dict(outlets)), 'outlet')}.")
    if twice := sorted({entries[outlet] for outlet, values in labels.items() if len(values) > 1}):
        notes.append(f"{rater} gives differing ratings, which are averaged, to {some(twice, 3)}.")
    if moved := sorted({name for name, host in outlets if _overruled(directory, name, host)}):
        notes.append(f"In {rater}, the link and not the name decided for {some(moved, 3)}.")
    return {outlet: fmean(values) for outlet, values in labels.items()}


def _overruled(directory: Directory, name: str, host: str) -> bool:
    return directory.find(name) not in (None, directory.find(name, host))


def _read_ratings(path: Path, spec: RatingTable, notes: list[str]) -> tuple[Directory, Ratings]:
    table = read_table(path, known_names(RATING_COLUMNS, spec.columns), MAX_ARTICLES)
    table.require_rows("ratings")
    columns = choose_columns(table, RATING_COLUMNS, spec.columns)
    if "label" not in columns or len(columns) < 2:
        raise InputError(
            f"{path}: a rating table needs an outlet and a label in each row, and its columns are "
            f"{table.listing()}. Name them, as in `{{file: {spec.file}, columns: {{outlet: NAME, "
            "label: NAME}}`." + ("" if "label" in columns else label_hint(table))
        )
    names, links, kinds = map(table.cells, (columns.get("outlet"), columns.get("url"), "type"))
    labels = read_references(table, columns["label"], spec, notes)
    directory = Directory()
    ratings: Ratings = defaultdict(set)
    for label, name, link, kind in zip(labels, names, links, kinds, strict=False):
        is_writer = kind.lower() == "author"  # AllSides rates people too
        if label is not None and not is_writer:
            entry = directory.add(one_line(name), home_host(link))
            for site in ("", site_of(home_host(link))):
                ratings[entry, site].add(label)
    return directory, ratings
