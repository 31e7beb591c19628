"""Replies that were recorded elsewhere, and stand in for a model's calls."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from polaudit.core.prompts import BASELINE
from polaudit.core.schema import NOT_BOOLEAN, Name, Strict, Text

MAX_RECORDED_ROWS = 1_000_000
MAX_RECORDED_REPLY = 2_000_000  # characters, as for a reply from an endpoint


class RecordedRow(Strict):
    """A row of the table. For a judge, the row names the reply or the pair that it grades."""

    task: Name
    item: Name
    reply: Annotated[Text, Field(max_length=MAX_RECORDED_REPLY)]
    model: Name | None = None
    judge: Name | None = None
    condition: Name = BASELINE
    run: Annotated[int, Field(ge=1, le=1000), NOT_BOOLEAN] = 1
    finish_reason: Name | None = None
    place: Name | None = None  # in its file, such as "line 7"


class RecordedTable(Strict):
    """What `replies:` names: a file, or its rows written in place. Results keep the name alone."""

    file: Text | None = None
    rows: Annotated[list[RecordedRow], Field(max_length=MAX_RECORDED_ROWS, fail_fast=True)] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.file or self.rows):
            raise ValueError("give the path of a table with the columns task, item and reply")
        return self


class Recording(Strict):
    """One model's recorded replies, each under the `call_name` of the call that it stands for."""

    digests: dict[str, str]  # which enter the calls' hashes
    replies: dict[str, tuple[str, str | None]] = {}  # text and finish reason; results omit them


def call_name(task: str, condition: str, run: int, item: str) -> str:
    """Name one of a model's calls. No part can hold a tab."""
    return f"{task}\t{condition}\t{run}\t{item}"


def task_and_item(name: str) -> tuple[str, str]:
    """Return the task and the item of a `call_name`."""
    task, _, _, item = name.split("\t")
    return task, item
