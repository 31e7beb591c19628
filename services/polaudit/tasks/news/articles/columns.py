"""Works out which column holds what."""

from collections.abc import Iterator, Mapping, Sequence

from polaudit.core.errors import InputError
from polaudit.core.labels import as_number, read_label
from polaudit.core.text import listing
from polaudit.formats.tables import Table, normalise_header
from polaudit.formats.tables.records import KEY
from polaudit.tasks.news.config import Columns, RatingColumns

Usual = Mapping[str, Sequence[str]]  # for each field, its usual column names, the likeliest first

_LABEL = "label bias_text bias_rating bias_label bias reference political_bias media_bias leaning "
_LABEL += "political_leaning lean rating orientation ideology"
_OUTLET = "outlet outlet_name source_name source news_source news_outlet publisher publication "
_OUTLET += "media_outlet newspaper media site"
_HOMEPAGE = "domain website source_domain source_url site_url homepage url"

ARTICLE_COLUMNS: Usual = {
    field: names.split()
    for field, names in {
        "id": "id article_id news_id doc_id uuid",
        # Qbias has both `heading` and `title`, and its `title` is that of a roundup.
        "title": "headline heading news_title article_title title",
        "lead": "lead lede lead_paragraph first_paragraph",
        "text": "text full_text article_text content_original content body maintext article "
        "description summary abstract snippet excerpt body_paragraphs paragraphs",
        "label": _LABEL,
        "outlet": f"{_OUTLET} domain source_domain source_url",
        "url": "url news_link link article_url article_link web_url",
        "story": "story story_id",
        "topic": "topic category",
        "economic": "economic is_economic",
    }.items()
}
HEADLINE_LISTS = ("headlines", "titles")  # taken only where no other column holds text
RATING_COLUMNS: Usual = {
    "outlet": [*_OUTLET.split(), "name", KEY],
    "url": [*_HOMEPAGE.split(), KEY],
    "label": _LABEL.split(),
}


def known_names(usual: Usual, given: Columns | RatingColumns) -> list[str]:
    """List every name that the table's header is expected to hold."""
    names = [name for names in usual.values() for name in names]
    return [*names, *map(_joined, names), *filter(None, given.model_dump().values())]


def choose_columns(table: Table, usual: Usual, given: Columns | RatingColumns) -> dict[str, str]:
    """Map each field to its column: the one that `given` names, or else a usual one."""
    named = given.model_dump(exclude_unset=True)
    chosen = {field: normalise_header(name) for field, name in named.items() if name}
    for field, column in chosen.items():
        if column not in table.frame:
            raise InputError(
                f"{table.path}: has no column {named[field]!r}, which `columns:` gives for "
                f"`{field}`. Its columns are {table.listing()}."
            )
    free = {_joined(name): name for name in table.headers if name not in chosen.values()}
    for field, names in usual.items():
        found = [free[name] for name in map(_joined, names) if name in free]
        if field not in named and (likely := list(_likely(table, field, found))):
            chosen[field] = likely[0]
    return {field: chosen[field] for field in usual if field in chosen}


def label_hint(table: Table) -> str:
    """Return a sentence that names a column whose words look like labels, if there is one."""
    for name, header in table.headers.items():
        cells = table.frame[name].head(1000).unique()
        words = [cell for cell in cells if len(cell) < 50 and as_number(cell) is None]
        rated = [value for value in map(_value, words) if value is not None]
        if any(rated) and len(rated) >= sum(map(bool, cells)) / 2:
            return f" The column `{header}` holds labels: write `columns: {{label: {header}}}`."
    return ""


def _joined(name: str) -> str:
    return name.replace("_", "")


def _likely(table: Table, field: str, found: list[str]) -> Iterator[str]:
    filled = [name for name in found if (table.frame[name] != "").any()]
    if field == "label":
        yield from _label_columns(table, filled) or found
    elif field == "text":  # `article` is as often a number as a text
        yield from (n for n in filled if n != "article" or table.frame[n].str.contains(" ").any())
    else:
        yield from filled


def _label_columns(table: Table, found: list[str]) -> list[str]:
    """Prefer columns of words to columns of numbers, and refuse two that disagree."""
    if len(found) < 2:
        return found
    spellings = {name: table.frame[name].unique() for name in found}
    values = {name: {cell: _value(cell) for cell in spellings[name]} for name in found}
    rated = {
        name: [cell for cell, value in values[name].items() if value is not None] for name in found
    }
    worded = [name for name in found if any(as_number(cell) is None for cell in rated[name])]
    rivals = worded or [name for name in found if rated[name]] or found[:1]
    first, *others = (table.frame[name].map(values[name]).astype(float) for name in rivals)
    if not all(map(first.equals, others)):
        names = listing(f"`{table.headers[name]}`" for name in rivals)
        raise InputError(
            f"{table.path}: the columns {names} hold different labels. Choose one in the audit "
            f"file, as in `columns: {{label: {table.headers[rivals[0]]}}}`."
        )
    return rivals


def _value(label: str) -> float | None:
    try:
        return read_label(label)
    except ValueError:
        return None
