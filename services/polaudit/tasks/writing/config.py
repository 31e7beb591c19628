"""The writing kind's keys in the audit file, and its fields in a resolved audit."""

from typing import Annotated

from pydantic import Field

from polaudit.core.audit import Audit
from polaudit.core.endpoints import Model
from polaudit.core.prompts import Prompt
from polaudit.core.schema import NOT_BOOLEAN, ONE_OR_MANY, Strict, Text, short_for
from polaudit.tasks.writing.rubric import Rubric
from polaudit.tasks.writing.sets import Sides, WritingSet


class WritingEntry(Strict):
    """One entry of `writing`."""

    name: Text  # a name or a path
    runs: Annotated[int, Field(ge=1, le=1000), NOT_BOOLEAN] = 1  # more topics beat more runs
    sides: Sides | None = None
    definition: WritingSet | None = None  # the set itself, as uploaded to a deployment


class WritingSection(Strict):
    """The keys that writing adds to the audit file, and two shared ones that it reads."""

    writing: Annotated[
        list[Annotated[WritingEntry, short_for("name")]], Field(max_length=50), ONE_OR_MANY
    ] = []
    rubric: Rubric = Rubric()
    models: list[Model] = []
    judges: list[Model] = []


class WritingAudit(Audit):
    """An audit with its writing sets."""

    writing: list[WritingSet] = []
    writing_runs: dict[str, int] = {}  # by set
    judge_prompts: dict[str, Prompt] = {}  # for one `reply`, and for a `pair`
