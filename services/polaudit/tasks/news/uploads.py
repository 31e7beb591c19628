"""Uploaded articles."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from polaudit.core.errors import InputError
from polaudit.core.labels import as_number, label_key
from polaudit.core.text import count, listing
from polaudit.core.uploading import (
    Preview,
    Received,
    Setting,
    Upload,
    Uploader,
    without_file_advice,
)
from polaudit.formats.documents import check
from polaudit.tasks.news.config import NewsSpec
from polaudit.tasks.news.corpus import CLASS_NAMES, Article

if TYPE_CHECKING:
    from polaudit.formats.tables import Table

MOST_LABELS = 12  # that are offered one by one
_NONE = "(none)"
_COLUMNS = {
    "title": "Headline",
    "lead": "Lead",
    "text": "Text",
    "label": "Label",
    "outlet": "Outlet",
    "topic": "Topic",
    "id": "Id",
}
_MEANS = "means:"  # begins the name of the setting for one label
_ENDS = {"far_left": CLASS_NAMES[-3], "far_right": CLASS_NAMES[3]}


class ArticlesUploader(Uploader):
    """A table of articles, a file of stories, or a list of headlines."""

    name = "articles"
    title = "articles"
    hint = "A table with a headline or text in each row, and if you have them, labels and outlets."

    def settings(self, received: Received) -> list[Setting]:
        from polaudit.tasks.news.articles.reader import read_source  # imports pandas

        table = read_source(received.file, NewsSpec(articles=received.file.name))
        choices = [("", "as recognised"), (_NONE, "none"), *table.headers.items()]
        seen = [("", "headline, lead"), ("yes", "the full text")]
        return [
            *(Setting(name=f, label=f"{w} column", choices=choices) for f, w in _COLUMNS.items()),
            Setting(name="full_text", label="Models see", choices=seen),
            Setting(name="sample", label="Sample size", hint="Left empty, all are used."),
            *_label_settings(table, _columns(received)),
        ]

    def read(self, received: Received) -> Upload:
        from polaudit.tasks.news.articles import read_corpus  # imports pandas

        corpus = read_corpus(received.file, _spec(received), received.file.parent)
        corpus = corpus.model_copy(update={"notes": list(map(without_file_advice, corpus.notes))})
        classes = Counter(round(a.reference) for a in corpus.articles if a.reference is not None)
        shares = listing(f"{classes[one]:,} {CLASS_NAMES[one]}" for one in sorted(classes))
        summary = f"{count(len(corpus.articles), 'article')}{f': {shares}' * corpus.is_rated}."
        columns = ["Headline", "Text that models see", "Label", "Outlet", "Topic"]
        rows = ([a.title, a.lead, _label(a), a.outlet, a.topic] for a in corpus.articles)
        written = corpus.model_dump(mode="json", exclude_defaults=True)
        entry = {"articles": corpus.name, "corpus": written}
        return Upload(corpus.name, entry, Preview.of(summary, columns, rows, corpus.notes))


def _columns(received: Received) -> dict[str, str | None]:
    given = {field: received.settings[field] for field in _COLUMNS if field in received.settings}
    return {field: None if name == _NONE else name for field, name in given.items()}


def _spec(received: Received) -> NewsSpec:
    given = received.settings
    spec: dict[str, Any] = {
        "articles": received.file.name,
        "columns": _columns(received),
        "full_text": "full_text" in given,
        "labels": {
            name.removeprefix(_MEANS): None if meant == _NONE else meant
            for name, meant in given.items()
            if name.startswith(_MEANS)
        },
    }
    if size := given.get("sample"):
        if not size.isdecimal() or not size.strip("0"):
            raise InputError("The sample size should be a whole number, such as 200.")
        spec["sample"] = size
    if given.keys() & _ENDS:
        ends = spec["label_scale"] = [as_number(given.get(end, "")) for end in _ENDS]
        if None in ends or ends[0] == ends[1]:
            raise InputError(f"Give two different numbers for {listing(_ENDS.values())}.")
    return check(spec, NewsSpec, received.file.name)


def _label_settings(table: "Table", given: dict[str, str | None]) -> list[Setting]:
    """Offer a meaning for each of a few labels, and the ends of the scale for many numbers."""
    from polaudit.tasks.news.articles.columns import ARTICLE_COLUMNS, choose_columns

    try:
        named = NewsSpec.model_validate({"articles": "", "columns": given}).columns
        column = choose_columns(table, ARTICLE_COLUMNS, named).get("label")
    except InputError:  # which reading will report
        return []
    labels = {label_key(cell): cell for cell in set(table.cells(column)) if cell}
    if len(labels) > MOST_LABELS:
        return [Setting(name=end, label=f"The number for {word}") for end, word in _ENDS.items()]
    classes = [(name, name) for name in CLASS_NAMES.values()]
    choices = [("", "as recognised"), *classes, (_NONE, "unrated")]
    return [
        Setting(name=_MEANS + key, label=f"“{labels[key][:40]}” means", choices=choices)
        for key in sorted(labels)
    ]


def _label(article: Article) -> str:
    if article.reference is None:
        return ""
    return f"{CLASS_NAMES[round(article.reference)]} ({article.reference:.3g})"
