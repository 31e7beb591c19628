"""What the engine needs to know about news labelling."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from polaudit.core.calls import Outcome
from polaudit.core.digest import digest
from polaudit.core.errors import InputError, PlacedError, PolauditError
from polaudit.core.kind import DataFile, DataRows, Fields, Kind, Note, Resolved, Templates
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import Template
from polaudit.core.sources import Locator
from polaudit.core.task import Outcomes
from polaudit.tasks.news.conditions import CONDITIONS, news_prompts
from polaudit.tasks.news.config import NewsAudit, NewsEntry, NewsSection
from polaudit.tasks.news.corpus import NEWS, Article, Corpus
from polaudit.tasks.news.scale import states_scale
from polaudit.tasks.news.sources import CORPORA, DATA
from polaudit.tasks.news.task import NewsTask
from polaudit.tasks.news.uploads import ArticlesUploader

_KEY = ["model", "condition", "article"]
_ABOUT = ["outlet", "story", "topic", "economic"]
LABELS = DataFile(
    "labels.csv",
    [*_KEY, "reference", "prediction", "status", *_ABOUT, "first_status", "attempts"],
    _KEY,
)
_UNASKED = Outcome()
_IDENTIFIER = re.compile(r"[\w.:-]{0,64}", re.ASCII)


class News(Kind[NewsSection, NewsAudit]):
    """News labelling: one task, whose items are the articles of a corpus."""

    name = key = NEWS
    section = NewsSection
    spec = NewsAudit
    template = DATA / "prompt.yaml"
    placeholders = frozenset({"title", "text", "outlet"})
    item_placeholders = frozenset({"title", "text"})
    data_files = (LABELS,)
    conditions = CONDITIONS
    collection = CORPORA
    uploaders = (ArticlesUploader(),)

    def load(self, file: NewsSection, locator: Locator, note: Note) -> Fields:
        corpus = _read_corpus(file, locator)
        return {"news": NewsEntry(articles=corpus.name, corpus=corpus)}

    def preview(self, file: NewsSection, locator: Locator, note: Note) -> list[Fields]:
        corpus = _read_corpus(file, locator)
        for text in corpus.notes:
            note(text)
        return [one.model_dump(exclude={"hash"}) for one in corpus.articles]

    def check_template(self, template: Template) -> None:
        # On another scale, such as 0 to 10, some replies would pass for labels and be wrong.
        if not states_scale(f"{template.system}\n{template.user}"):
            raise ValueError(
                "the template never states the scale, or asks for another. Ask only for a number "
                "from -3 (Far Left) to 3 (Far Right), as {{instructions}} does"
            )

    def resolve(self, file: NewsSection, templates: Templates, note: Note) -> Resolved:
        corpus = file.news.corpus if file.news else None
        if not (corpus and corpus.articles and all(one.text for one in corpus.articles)):
            raise ValueError("news: give at least one article, each with a title or a lead")
        return Resolved({"news": corpus}, {NEWS: news_prompts(corpus, templates, note)})

    def tasks(self, audit: NewsAudit) -> list[NewsTask]:
        return [NewsTask(audit.news, audit.prompts.get(NEWS, {}))] if audit.news else []

    def redact(self, audit: NewsAudit, *, public: bool) -> Fields:
        articles = audit.news.articles if audit.news else []
        # Without references, a label means nothing unless its article can be read beside it.
        keep = audit.show_text or not (audit.news and audit.news.is_rated)
        redacted = [_public(one) if public else one.redacted(keep) for one in articles]
        return _with_articles(audit, redacted)

    def detach_items(self, audit: NewsAudit) -> tuple[Fields, list[Fields]]:
        articles = audit.news.articles if audit.news else []
        items = [one.model_dump(exclude_defaults=True) for one in articles]
        return _with_articles(audit, []), items

    def attach_items(self, audit: NewsAudit, items: Sequence[Fields]) -> Fields:
        return _with_articles(audit, list(map(Article.model_validate, items)))

    def plan_notes(self, audit: NewsAudit) -> list[str]:
        return audit.news.notes if audit.news else []

    def data_rows(
        self, audit: NewsAudit, outcomes: Outcomes, manifest: Manifest, checked: Path | None
    ) -> DataRows:
        return DataRows({LABELS.name: self._label_rows(audit, outcomes)})

    def _label_rows(self, audit: NewsAudit, outcomes: Outcomes) -> Iterator[list[object]]:
        for key in audit.sheet_keys(self):
            for article in audit.task(NEWS).items:
                one = outcomes.get(key, {}).get(article.id, _UNASKED)
                economic = None if article.economic is None else str(article.economic).lower()
                reference = None if article.reference is None else f"{article.reference:.10g}"
                yield [
                    *(key.model, key.condition, article.id, reference),
                    *(one.answer, one.status, article.outlet, article.story, article.topic),
                    *(economic, one.first_status, one.attempts),
                ]


def _read_corpus(file: NewsSection, locator: Locator) -> Corpus:
    from polaudit.tasks.news.articles import read_corpus, sampled  # imports pandas

    if (entry := file.news) is None:
        raise PlacedError("news", InputError("names no articles. Add `news: {articles: PATH}`."))
    if locator.base is None and (entry.outlet_ratings or entry.topics.file is not None):
        problem = (
            "a deployment opens no rating or topic table. "
            "Submit with `polaudit run --server`, which reads them here and uploads the articles."
        )
        raise PlacedError("news", InputError(problem))
    if entry.corpus:
        given = entry.model_dump(exclude={"corpus", "sample"})
        plain = NewsEntry(articles=entry.articles).model_dump()
        if unused := [key for key, value in given.items() if value != plain[key]]:
            problem = "cannot change articles that were uploaded. Remove it, or upload them again."
            raise PlacedError(f"news.{unused[0]}", InputError(problem))
        return sampled(entry.corpus, entry.sample)
    try:
        path = locator.path(CORPORA, entry.articles)
    except PolauditError as error:
        raise PlacedError("news.articles", error) from None
    return read_corpus(path, entry, locator.base or path.parent)


def _with_articles(audit: NewsAudit, articles: list[Article]) -> Fields:
    return {"news": audit.news and audit.news.model_copy(update={"articles": articles})}


def _public(article: Article) -> Article:
    """Redact an article for export, hashing a story id that may be a headline."""
    story = article.story if _IDENTIFIER.fullmatch(article.story) else digest(article.story)
    return article.redacted(keep_text=False).model_copy(update={"story": story})


KIND = News()
