"""Reads articles, as people have them, into the corpus of an audit."""

from polaudit.tasks.news.articles.reader import SAMPLE_NOTE, read_corpus, stories_as_csv
from polaudit.tasks.news.articles.sample import sampled

__all__ = ["SAMPLE_NOTE", "read_corpus", "sampled", "stories_as_csv"]
