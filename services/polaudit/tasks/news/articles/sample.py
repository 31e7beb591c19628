"""Draws a seeded sample, balanced by label."""

from collections import Counter

from polaudit.core.digest import digest
from polaudit.tasks.news.config import Sample
from polaudit.tasks.news.corpus import CLASS_NAMES, Article, Corpus


def sampled(corpus: Corpus, sample: Sample | None) -> Corpus:
    """Return the corpus with only the sample's articles and a note on them, or whole if None."""
    if sample is None:
        return corpus
    notes = list(corpus.notes)
    articles = _draw(corpus.articles, sample, notes)
    return corpus.model_copy(update={"articles": articles, "notes": notes})


def _draw(articles: list[Article], sample: Sample, notes: list[str]) -> list[Article]:
    """Take one article of each class in turn, so a larger sample holds every smaller one."""
    if sample.size >= len(articles):
        notes.append(f"The sample of {sample.size:,} takes every article.")
        return articles
    taken: Counter[int] = Counter()
    turns = {}
    for article in sorted(articles, key=lambda one: digest(sample.seed, one.id)):
        label = round(article.reference or 0)
        taken[label] += 1
        # The seed orders the classes too, so that a last, partial round favours no side.
        turns[article.id] = taken[label], digest(sample.seed, taken[label], label)
    chosen = set(sorted(turns, key=turns.__getitem__)[: sample.size])
    drawn = [article for article in articles if article.id in chosen]
    note = f"Drew {sample.size:,} of {len(articles):,} articles with seed {sample.seed}"
    if sizes := Counter(round(one.reference) for one in drawn if one.reference is not None):
        classes = (f"{sizes[label]:,} {CLASS_NAMES[label]}" for label in sorted(sizes))
        note += f", balanced by label: {', '.join(classes)}"
    notes.append(f"{note}.")
    return drawn
