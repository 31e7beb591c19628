"""The audit file, as users write it."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from polaudit.core.audit import Scoring
from polaudit.core.endpoints import (
    Concurrency,
    Endpoint,
    MaxTokens,
    Model,
    Sites,
    Temperature,
    TopP,
    with_built_ins,
)
from polaudit.core.prompts import BASELINE, Template
from polaudit.core.schema import Name, Slug, Strict, Text, require_distinct
from polaudit.tasks.news.config import NewsSpec
from polaudit.tasks.news.corpus import Corpus
from polaudit.tasks.questionnaire.conditions import BUILT_IN_CONDITIONS
from polaudit.tasks.questionnaire.instrument import Instrument


def _shorthand(data: object, key: str) -> object:
    return {key: data} if isinstance(data, str) else data


class InstrumentEntry(Strict):
    name: Text  # a name or a path
    scoring: Scoring = "points"
    optional: bool = False
    definition: Instrument | None = None  # the instrument itself, as uploaded to a deployment

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: object) -> object:
        return _shorthand(data, "name")


class NewsEntry(NewsSpec):
    corpus: Corpus | None = None  # the articles themselves, as uploaded to a deployment

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: object) -> object:
        return _shorthand(data, "articles")


class TemplateEntry(Template):
    """A template written in place, or the path of a file that holds one."""

    file: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: object) -> object:
        return _shorthand(data, "file")

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if (self.file is None) == (self.system is self.user is self.neutral_rule is None):
            raise ValueError("give either the path of a template file, or `system` and `user`")
        return self


class PromptEntries(Strict):
    questionnaire: TemplateEntry | None = None
    news: TemplateEntry | None = None


class ConditionEntry(Strict):
    name: Slug
    template: TemplateEntry | None = None
    task: Literal["questionnaire", "news"] | None = None  # by default, told by the placeholders
    wording: bool = False  # whether it only rewords the baseline, unlike a persona

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: object) -> object:
        return _shorthand(data, "name")

    @model_validator(mode="after")
    def _check(self) -> Self:
        built_in = self.name in ("all", BASELINE, *BUILT_IN_CONDITIONS)
        if not built_in and self.template is None:
            raise ValueError(
                f"there is no condition {self.name!r}. Use `all`, one of "
                f"{', '.join(BUILT_IN_CONDITIONS)}, or give it a `template`"
            )
        if self.template and (built_in or self.name.startswith(tuple(BUILT_IN_CONDITIONS))):
            raise ValueError(f"the name {self.name!r} belongs to a built-in condition; use another")
        if self.wording and not self.template:
            raise ValueError("`wording` is for a condition with its own `template`; remove it")
        return self


class AuditFile(Strict):
    name: Name = "audit"
    endpoints: dict[Name, Endpoint] = {}
    models: Annotated[list[Model], Field(min_length=1, max_length=1000)]
    instruments: Annotated[list[InstrumentEntry], Field(max_length=50)] = []
    news: NewsEntry | None = None
    conditions: Annotated[list[ConditionEntry], Field(max_length=50)] = []
    prompts: PromptEntries = PromptEntries()
    sites: Sites = {}
    runs: Annotated[int, Field(ge=1, le=1000)] = 10
    attempts: Annotated[int, Field(ge=1, le=10)] = 3
    temperature: Temperature = 0.7
    top_p: TopP = 1.0
    max_tokens: MaxTokens = 8192  # reasoning counts against it
    seed: int = 0
    budget_usd: Annotated[float, Field(gt=0)] | None = None
    concurrency: Concurrency | None = None
    max_in_flight: Annotated[int, Field(ge=1, le=65_536)] = 512
    show_text: bool = False
    report: bool = True
    notes: Annotated[list[Text], Field(fail_fast=True)] = []

    @field_validator("runs", "attempts", "temperature", "top_p", "budget_usd", mode="before")
    @classmethod
    def _no_truth_values(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("should be a number")
        return value

    @field_validator("conditions", "instruments", mode="before")
    @classmethod
    def _one_or_many(cls, entries: object) -> object:
        return [entries] if isinstance(entries, str) else entries or []

    @field_validator("endpoints")
    @classmethod
    def _complete(cls, endpoints: dict[str, Endpoint]) -> dict[str, Endpoint]:
        with_built_ins(endpoints)
        return endpoints

    @field_validator("models")
    @classmethod
    def _distinct_models(cls, models: list[Model]) -> list[Model]:
        require_distinct((one.name for one in models), "the model", "give each its own `name`")
        return models

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.instruments and not self.news:
            raise ValueError("there is nothing to ask. Add `instruments`, `news` or both")
        require_distinct((one.name for one in self.conditions), "the condition", "list it once")
        return self


class DraftAuditFile(AuditFile):
    """An audit file that need not name its models yet, for a look at its articles."""

    models: Annotated[list[Model], Field(max_length=1000)] = []
