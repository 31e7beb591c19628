"""Reads articles, as people have them, into the corpus of an audit."""

from polaudit.core.articles.reader import read_corpus, stories_as_csv
from polaudit.core.articles.topics import SHIPPED_NOTE, story_topics

__all__ = ["SHIPPED_NOTE", "read_corpus", "stories_as_csv", "story_topics"]
