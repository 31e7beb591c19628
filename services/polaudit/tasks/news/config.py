"""The `news:` section of an audit file."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from polaudit.core.audit import Audit
from polaudit.core.labels import label_key, read_label
from polaudit.core.schema import Name, Strict, Text, require_distinct, shorthand
from polaudit.tasks.news.corpus import MAX_ARTICLES, Corpus, Reference


def _label(value: object) -> object:
    return read_label(value) if isinstance(value, str) else value


def _short_for(key: str) -> BeforeValidator:
    """Lets `value` stand for `{key: value}`."""
    return BeforeValidator(
        lambda value: {key: value} if isinstance(value, str | int | float) else value
    )


_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str | dict) else value)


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
    outlet: Text | None = None
    url: Text | None = None
    label: Text | None = None


class RatingTable(Labelling):
    file: Text
    name: Name | None = None  # of the rater; the file's name if absent
    columns: RatingColumns = RatingColumns()


class Topics(Strict):
    file: Text | None = None
    articles: dict[Text, Name] = {}
    stories: dict[Text, Name] = {}
    economic: Annotated[list[Name], _ONE_OR_MORE] | None = None


class Sample(Strict):
    size: Annotated[int, Field(ge=1, le=MAX_ARTICLES)]
    seed: int = 0

    @field_validator("size", mode="before")
    @classmethod
    def _not_a_flag(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("write how many articles to draw, such as 200")
        return value


class NewsSpec(Labelling):
    articles: Text  # a path or a corpus name
    columns: Columns = Columns()
    full_text: bool = False
    outlet_ratings: Annotated[
        list[Annotated[RatingTable, _short_for("file")]], _ONE_OR_MORE, Field(max_length=20)
    ] = []
    topics: Annotated[Topics, _short_for("file")] = Topics()
    sample: Annotated[Sample, _short_for("size")] | None = None


class NewsEntry(NewsSpec):
    corpus: Corpus | None = None  # the articles themselves, as uploaded to a deployment

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: object) -> object:
        return shorthand(data, "articles")


class NewsSection(Strict):
    news: NewsEntry | None = None


class NewsAudit(Audit):
    news: Corpus | None = None
