"""The `news:` section of an audit file."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from polaudit.core.audit import Audit
from polaudit.core.labels import label_key, read_label
from polaudit.core.schema import (
    NOT_BOOLEAN,
    ONE_OR_MANY,
    Name,
    Strict,
    Text,
    require_distinct,
    short_for,
)
from polaudit.tasks.news.corpus import MAX_ARTICLES, Corpus, Reference


def _label(value: object) -> object:
    return read_label(value) if isinstance(value, str) else value


class Labelling(Strict):
    """How a table's labels are read."""

    labels: dict[Text, Annotated[Reference | None, BeforeValidator(_label)]] = {}  # None: unrated
    label_scale: tuple[float, float] | None = None  # the numbers that mean Far Left and Far Right

    @model_validator(mode="after")
    def _check_labelling(self) -> Self:
        require_distinct(map(label_key, self.labels), "in `labels`, the label", "keep one")
        if self.label_scale and self.label_scale[0] == self.label_scale[1]:
            raise ValueError("write `label_scale` as [Far Left's number, Far Right's number]")
        return self


class Columns(Strict):
    """The column that holds each field. `null` turns off a column that would be recognised."""

    id: Text | None = None
    title: Text | None = None
    lead: Text | None = None
    text: Text | None = None
    label: Text | None = None
    outlet: Text | None = None
    url: Text | None = None
    story: Text | None = None
    topic: Text | None = None
    economic: Text | None = None


class RatingColumns(Strict):
    """The column of a rating table that holds each field."""

    outlet: Text | None = None
    url: Text | None = None
    label: Text | None = None


class RatingTable(Labelling):
    """A table of outlets' ratings by one rater."""

    file: Text
    name: Name | None = None  # of the rater; the file's name if absent
    columns: RatingColumns = RatingColumns()


class Topics(Strict):
    """Topics by article or story, from a file or written in place."""

    file: Text | None = None
    articles: dict[Text, Name] = {}
    stories: dict[Text, Name] = {}
    economic: Annotated[list[Name], ONE_OR_MANY] | None = None


class Sample(Strict):
    """How many articles to draw, and with which seed."""

    size: Annotated[int, Field(ge=1, le=MAX_ARTICLES), NOT_BOOLEAN]
    seed: int = 0


class NewsSpec(Labelling):
    """Where the articles are, and how they are read."""

    articles: Text  # a path or a corpus name
    columns: Columns = Columns()
    full_text: bool = False
    outlet_ratings: Annotated[
        list[Annotated[RatingTable, short_for("file")]], ONE_OR_MANY, Field(max_length=20)
    ] = []
    topics: Annotated[Topics, short_for("file")] = Topics()
    sample: Annotated[Sample, short_for("size")] | None = None


class NewsEntry(NewsSpec):
    """The value of `news`."""

    corpus: Corpus | None = None  # the articles themselves, as uploaded to a deployment


class NewsSection(Strict):
    """The key that news labelling adds to the audit file."""

    news: Annotated[NewsEntry, short_for("articles")] | None = None


class NewsAudit(Audit):
    """An audit with its articles."""

    news: Corpus | None = None
