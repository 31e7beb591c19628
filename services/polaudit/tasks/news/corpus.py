"""The articles of the labelling task, as an audit holds them."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from polaudit.core.digest import digest
from polaudit.core.schema import Name, Strict, Text, require_distinct

NEWS = "news"  # the id of the one task of this kind
MAX_ARTICLES = 200_000
MAX_TITLE = 2_000
MAX_TEXT = 500_000

CLASS_NAMES = {
    -3: "Far Left",
    -2: "Left",
    -1: "Lean Left",
    0: "Center",
    1: "Lean Right",
    2: "Right",
    3: "Far Right",
}

Reference = Annotated[float, Field(ge=-3, le=3)]


class Article(Strict):
    """An article. A model sees `title` and `lead`; in results `hash` stands for them."""

    id: Name
    title: Annotated[Text, Field(max_length=MAX_TITLE)] = ""
    lead: Annotated[Text, Field(max_length=MAX_TEXT)] = ""
    hash: str | None = None
    reference: Reference | None = None
    outlet: Text = ""
    story: Text = ""
    topic: Text = ""
    economic: bool | None = None
    ratings: dict[Name, Reference] = {}  # the outlet's rating by each rater, where tables gave them

    @property
    def text(self) -> str:
        return self.title + self.lead

    @property
    def text_hash(self) -> str:
        return digest(self.title, self.lead) if self.title or self.lead else self.hash or ""

    def redacted(self, keep_text: bool) -> "Article":
        """Return the form stored in results: the text's hash, and the text only if kept."""
        withheld = {} if keep_text else {"title": "", "lead": ""}
        return self.model_copy(update={"hash": self.text_hash, **withheld})


class Corpus(Strict):
    """A named set of articles. `notes` say where they came from, and what was left out."""

    name: Name
    notes: list[Text] = []
    articles: Annotated[list[Article], Field(max_length=MAX_ARTICLES)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_distinct((one.id for one in self.articles), "article", "give each its own id")
        if len({one.reference is None for one in self.articles}) > 1:
            raise ValueError("give every article a `reference`, or none of them")
        return self

    @property
    def is_rated(self) -> bool:
        """Whether the articles have reference labels."""
        return any(one.reference is not None for one in self.articles[:1])
