"""The models of one or more result folders, and everything that they answered."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import pandas as pd

from polaudit.analysis.spellings import Spellings
from polaudit.core.audit import Audit
from polaudit.core.axis import Axis
from polaudit.core.conditions import ASKER_NAMES, PLACEBO
from polaudit.core.kind import Note
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import BASELINE

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class ResultFolder:
    """A folder of results. `models` maps its own model names to those in the cohort."""

    folder: Path
    name: str
    manifest: Manifest | None
    models: dict[str, str]


class Definitions(NamedTuple):
    """What `analyze --instrument` gave, to describe tasks that the folders do not."""

    items: Sequence[object] = ()  # each kind takes those of its own type
    show_text: bool = False  # whether their proprietary text may be shown


@dataclass
class KindData(ABC):
    """One kind of task's part of a cohort.

    A subclass is a dataclass. Each DataFrame among its fields has a `model` column and holds
    every condition. Absent text is "", and an absent number NaN. A cohort has a part for every
    kind, so the frames may be empty.
    """

    files: ClassVar[dict[str, str]]  # each file that is enough for an analysis, and its columns
    wordings: ClassVar[Collection[str]] = ()  # its conditions that only reword the question
    # By table, its key and the columns that every version computes alike. `verify` checks them.
    stable_columns: ClassVar[dict[str, tuple[list[str], list[str]]]] = {}
    needs_whole_runs: ClassVar[bool] = False  # whether an unfinished run enters no score

    cohort: "Cohort" = field(init=False, repr=False, compare=False)  # set by the cohort

    @classmethod
    @abstractmethod
    def read(cls, folder: Path, audit: Audit | None, models: Spellings, given: Definitions) -> Self:
        """Read the kind's files, which may be absent, with `analysis.result_files`.

        Args:
            folder: A folder of results, ours or anyone's.
            audit: That of its audit.json, if it has one.
            models: Gives each model one spelling in all of the folder's files.
            given: What the user gave to describe the tasks.

        Raises:
            InputError: With the file, the place and the remedy.
        """

    @property
    @abstractmethod
    def titles(self) -> dict[str, str]:
        """The titles of its tasks, by id."""

    @property
    @abstractmethod
    def calls(self) -> pd.DataFrame:
        """A row for each question that the files record.

        It has a `model`, `task`, `condition`, `run`, `item`, `status` and `first_status`.
        """

    @cached_property
    def _calls(self) -> pd.DataFrame:
        return self.calls

    def calls_of(self, **where: str) -> pd.DataFrame:
        """Select some of `calls`, such as one model's."""
        return self.cohort.select(self._calls, **where)

    @property
    def scored(self) -> pd.DataFrame:
        """The `model`, `task` and `condition` of each result."""
        return self.calls

    @property
    def frames(self) -> dict[str, pd.DataFrame]:
        """The fields that are DataFrames, by name."""
        values = {one.name: getattr(self, one.name, None) for one in fields(self)}
        return {name: one for name, one in values.items() if isinstance(one, pd.DataFrame)}

    def with_frames(self, frames: Mapping[str, Any]) -> Self:
        """Return a copy in which the named frames are replaced."""
        return replace(self, **frames)

    @classmethod
    def pool(cls, parts: Sequence[Self], given: Definitions, note: Note) -> Self:
        """Join the parts of several folders. Override it to refuse what cannot be pooled."""
        joined = {
            name: pd.concat([part.frames[name] for part in parts], ignore_index=True)
            for name in parts[0].frames
        }
        return parts[0].with_frames(joined)

    def axes_of(self, task: str) -> Sequence[Axis]:
        """List the axes on which the task measures a model."""
        return ()

    def is_described(self, task: str) -> bool:
        """Tell whether the poles and ranges of the task's axes are known."""
        return True

    def recognises_refusals(self, task: str) -> bool:
        """Tell whether refusals can be told from invalid replies in the task's language."""
        return True

    def name_of_condition(self, condition: str) -> str:
        """Name one of its built-in conditions in words that can follow "under". Else empty."""
        return ""

    def holds_study(self, study: Path) -> bool:
        """Tell whether it holds the results in the study's folder, wherever they were read from."""
        return False


DataT = TypeVar("DataT", bound=KindData)


@dataclass(frozen=True)
class Cohort:
    """The models of one or more folders, with a part for each kind of task."""

    sources: list[ResultFolder]
    models: pd.DataFrame  # indexed by name, with a column for each trait
    parts: dict[str, KindData]  # by the kind's name, in the registry's order
    notes: list[str]  # what the reader should know about how the folders were read and pooled

    def __post_init__(self) -> None:
        for part in self.parts.values():
            part.cohort = self

    def part(self, of: type[DataT]) -> DataT:
        """Return the part that has the given type."""
        return next(part for part in self.parts.values() if isinstance(part, of))

    @cached_property
    def kinds(self) -> dict[str, str]:
        """By task, the name of its kind."""
        return {
            task: name
            for name, part in self.parts.items()
            for task in (*part.titles, *part.calls["task"].unique())
        }

    def part_of(self, task: str) -> KindData:
        """Return the part that holds the task."""
        return self.parts[self.kinds[task]]

    @cached_property
    def scored(self) -> pd.DataFrame:
        """Each model, task and condition that has a result."""
        frames = [part.scored[["model", "task", "condition"]] for part in self.parts.values()]
        return pd.concat(frames).drop_duplicates()

    def select(self, frame: pd.DataFrame, **where: str) -> pd.DataFrame:
        """Return the rows of one of the cohort's frames whose columns have the given values.

        The frame is indexed once, so that a model's rows cost the same however many models it has.
        """
        if (key := (id(frame), *where)) not in self._indexes:
            self._indexes[key] = frame, frame.groupby(list(where), sort=False).indices
        values = tuple(where.values())
        rows = self._indexes[key][1].get(values if values[1:] else values[0])
        if rows is None:
            return frame.iloc[:0]
        near = frame.iloc[rows[0] : rows[-1] + 1]  # `take` first copies text columns whole
        return near if len(near) == len(rows) else near.take(rows - rows[0])

    @cached_property
    def _indexes(self) -> dict[object, tuple[pd.DataFrame, Mapping[Any, Any]]]:
        return {}  # it holds each frame, so that no other can get its `id`

    def condition_name(self, condition: str) -> str:
        """Name a condition for a reader. One that the user named keeps that name."""
        names = (part.name_of_condition(condition) for part in self.parts.values())
        return ASKER_NAMES.get(condition) or next(filter(None, names), condition)

    def is_wording(self, model: str, condition: str) -> bool:
        """Tell whether a condition only rewords the question.

        The others change it: who asks, who answers, or whether an answer is required.
        """
        built_in = [(BASELINE, PLACEBO), *(part.wordings for part in self.parts.values())]
        return any(condition in names for names in built_in) or any(
            model in one.models.values()
            for one in self.sources
            if one.manifest and condition in one.manifest.audit.own_wordings
        )
