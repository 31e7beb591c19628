"""The `news:` section of an audit file."""

from polaudit.core.schema import Strict, Text


class NewsSpec(Strict):
    articles: Text  # a path or a corpus name
