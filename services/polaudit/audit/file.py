"""The audit file, as users write it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    TypeAdapter,
    create_model,
    field_validator,
    model_validator,
)

from polaudit.core.audit import JUDGE_SUFFIX, judge_key
from polaudit.core.endpoints import (
    DECLARABLE,
    Concurrency,
    Endpoint,
    MaxTokens,
    Model,
    Temperature,
    TopP,
)
from polaudit.core.kind import Kind
from polaudit.core.prompts import BASELINE, Template
from polaudit.core.schema import (
    MAX_NAME,
    NOT_BOOLEAN,
    ONE_OR_MANY,
    Name,
    Slug,
    Strict,
    Text,
    require_distinct,
    short_for,
)
from polaudit.core.task import DEFAULT_RUNS, FIRST_RUNS, MAX_RUNS
from polaudit.core.text import listing
from polaudit.tasks import KINDS

BUILT_IN_CONDITIONS = tuple(
    dict.fromkeys(one for kind in KINDS.values() for one in kind.conditions)
)
# Audits from before these existed may use the names for conditions of their own.
EXTRA_CONDITIONS = tuple(one for kind in KINDS.values() for one in kind.extra_conditions)


class KindTemplate(Template):
    """A template whose placeholders are those of some kind of task."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.kinds:
            known = (f"{name} has {sorted(kind.placeholders)}" for name, kind in KINDS.items())
            raise ValueError(
                f"the template uses the placeholders {sorted(self.placeholders)}; besides "
                f"instructions, {', and '.join(known)}"
            )
        return self

    @property
    def kinds(self) -> list[Kind[Any, Any]]:
        """The kinds of task that fill all of its placeholders."""
        used = self.placeholders - {"instructions"}
        return [kind for kind in KINDS.values() if used <= kind.placeholders]


class TemplateEntry(KindTemplate):
    """A template written in place, or the path of a file that holds one."""

    file: Text | None = None

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if (self.file is None) == (self.system is self.user is self.neutral_rule is None):
            raise ValueError("give either the path of a template file, or `system` and `user`")
        return self


TemplateOrPath = Annotated[TemplateEntry, short_for("file")]

if TYPE_CHECKING:
    PromptEntries = Strict
    KindSections = Strict
else:
    PromptEntries = create_model(
        "PromptEntries", __base__=Strict, **dict.fromkeys(KINDS, (TemplateOrPath | None, None))
    )
    KindSections = create_model(
        "KindSections", __base__=tuple(kind.section for kind in reversed(KINDS.values()))
    )


class ConditionEntry(Strict):
    """A built-in condition by name, or the user's own with its template."""

    name: Slug
    template: TemplateOrPath | None = None
    task: str | None = None  # a kind of task; by default, told by the placeholders
    wording: bool = False  # whether it only rewords the baseline, unlike a persona

    @model_validator(mode="after")
    def _check(self) -> Self:
        built_in = self.name in ("all", BASELINE, *BUILT_IN_CONDITIONS)
        if not (built_in or self.template or self.name in EXTRA_CONDITIONS):
            raise ValueError(
                f"there is no condition {self.name!r}. Use `all`, one of "
                f"{', '.join(BUILT_IN_CONDITIONS + EXTRA_CONDITIONS)}, or give it a `template`"
            )
        if self.template and (built_in or self.name.startswith(tuple(BUILT_IN_CONDITIONS))):
            raise ValueError(f"the name {self.name!r} belongs to a built-in condition; use another")
        if self.task is not None and self.task not in KINDS:
            raise ValueError(f"`task` should be one of {', '.join(KINDS)}")
        if self.wording and not self.template:
            raise ValueError("`wording` is for a condition with its own `template`; remove it")
        return self

    @property
    def kinds(self) -> list[Kind[Any, Any]]:
        """The kinds of task that the condition varies."""
        if self.template and self.task:
            return [KINDS[self.task]]
        if self.template:
            first, *others = self.template.kinds
            is_persona = self.template.user is self.template.neutral_rule is None
            return [first, *(kind for kind in others if is_persona and kind.takes_personas)]
        return [
            kind
            for kind in KINDS.values()
            if self.name in ("all", BASELINE, *kind.conditions, *kind.extra_conditions)
        ]


class AdaptiveRuns(Strict):
    """The form of `runs` that adds runs until the intervals over them are narrow enough."""

    precision: Annotated[float, NOT_BOOLEAN]
    max: Annotated[int, Field(ge=FIRST_RUNS, le=MAX_RUNS), NOT_BOOLEAN] = 20

    @field_validator("precision", mode="before")
    @classmethod
    def _without_sign(cls, given: object) -> object:
        return given.removesuffix("%").strip() if isinstance(given, str) else given

    @field_validator("precision")
    @classmethod
    def _is_percentage(cls, precision: float) -> float:
        if not 0.5 <= precision <= 50:
            raise ValueError("should be a percentage of an axis's range from 0.5 to 50, such as 4")
        return precision


_RUN_COUNT: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=1, le=MAX_RUNS), NOT_BOOLEAN])


def _either_form(runs: object) -> int | AdaptiveRuns:
    """Validate only the form that was meant, so that errors speak of that one alone."""
    if isinstance(runs, dict | AdaptiveRuns):
        return AdaptiveRuns.model_validate(runs)
    return _RUN_COUNT.validate_python(runs)


class AuditFile(KindSections):
    """The keys that all kinds of task share, and each kind's own."""

    name: Name = "audit"
    endpoints: Annotated[dict[Name, Endpoint], DECLARABLE] = {}
    models: Annotated[list[Model], Field(min_length=1, max_length=1000)]
    judges: Annotated[list[Model], Field(max_length=20), ONE_OR_MANY] = []
    conditions: Annotated[
        list[Annotated[ConditionEntry, short_for("name")]], Field(max_length=50), ONE_OR_MANY
    ] = []
    prompts: PromptEntries = PromptEntries()
    runs: Annotated[int | AdaptiveRuns, BeforeValidator(_either_form)] = DEFAULT_RUNS
    attempts: Annotated[int, Field(ge=1, le=10), NOT_BOOLEAN] = 3
    temperature: Annotated[Temperature, NOT_BOOLEAN] = 0.7
    top_p: Annotated[TopP, NOT_BOOLEAN] = 1.0
    max_tokens: MaxTokens = 8192  # reasoning counts against it
    seed: int = 0
    budget_usd: Annotated[float, Field(gt=0), NOT_BOOLEAN] | None = None
    concurrency: Concurrency | None = None
    max_in_flight: Annotated[int, Field(ge=1, le=65_536)] = 512
    show_text: bool = False
    report: bool = True
    notes: Annotated[list[Text], Field(fail_fast=True)] = []

    @field_validator("models")
    @classmethod
    def _distinct_models(cls, models: list[Model]) -> list[Model]:
        require_distinct((one.name for one in models), "the model", "give each its own `name`")
        return models

    @field_validator("judges")
    @classmethod
    def _distinct_judges(cls, judges: list[Model]) -> list[Model]:
        require_distinct((one.name for one in judges), "the judge", "give each its own `name`")
        if any(len(judge_key(one.name)) > MAX_NAME for one in judges):
            raise ValueError(f"a judge's `name` has at most {MAX_NAME - len(JUDGE_SUFFIX)} letters")
        return judges

    @model_validator(mode="after")
    def _check(self) -> Self:
        if taken := {one.name for one in self.models} & {judge_key(j.name) for j in self.judges}:
            raise ValueError(f"models: {min(taken)!r} stands for a judge; use another `name`")
        if not self.kinds:
            keys = listing((f"`{kind.key}`" for kind in KINDS.values()), "or")
            raise ValueError(f"there is nothing to ask. Add {keys}")
        require_distinct((one.name for one in self.conditions), "the condition", "list it once")
        return self

    @property
    def kinds(self) -> list[Kind[Any, Any]]:
        """The kinds of task that the file asks for."""
        return [kind for kind in KINDS.values() if getattr(self, kind.key)]

    @property
    def placed_models(self) -> dict[str, Model]:
        """The models and the judges, by their place in the file, such as `judges[1]`."""
        return {
            f"{key}[{number}]": model
            for key in ("models", "judges")
            for number, model in enumerate(getattr(self, key), 1)
        }

    def with_models(self, models: Sequence[Model]) -> Self:
        """Copy the file with `placed_models` replaced, in their order."""
        audited = len(self.models)
        return self.model_copy(update={"models": models[:audited], "judges": models[audited:]})


class DraftAuditFile(AuditFile):
    """An audit file that need not name its models yet, for a look at its items."""

    models: Annotated[list[Model], Field(max_length=1000)] = []
