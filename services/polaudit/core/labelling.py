"""What a kind of task provides so that people can grade its replies."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from polaudit.core.audit import Audit
from polaudit.core.manifest import Manifest
from polaudit.core.schema import Strict
from polaudit.core.task import Outcomes

Answers = Mapping[str, Mapping[str, str]]  # by step, then by question


class Labelled(NamedTuple):
    """What `label` did."""

    replies: int  # put on the sheet, or graded on it
    notes: list[str]  # sentences for the user


class Passage(Strict):
    """A text to read."""

    title: str
    text: str
    group: str = ""  # groups stand side by side
    brief: bool = False  # whether it is kept in view, beside the questions


class Question(Strict):
    name: str
    text: str
    choices: Sequence[str]


class Step(Strict):
    """One screen for a person who grades in the browser. Nothing in it tells whose reply it is."""

    id: str  # the same for the same replies, in any sample
    replies: int  # how many it grades; 0 if it compares some that earlier steps grade
    passages: list[Passage]
    questions: list[Question]


class Labelling(ABC):
    """Draws sheets for people to grade, and keeps their grades in a file of the result folder.

    That file is the user's data. The kind's `data_rows` finds it in the `checked` folder.
    """

    file: str
    sample_advice: str  # a sentence on how many replies to grade

    @abstractmethod
    def draw(
        self,
        folder: Path,
        manifest: Manifest,
        outcomes: Outcomes,
        *,
        size: int,
        seed: int,
        sheet: Path,
    ) -> Labelled:
        """Write a blind random sample of `size` replies that have no grade yet."""

    @abstractmethod
    def read(self, folder: Path, manifest: Manifest, outcomes: Outcomes, sheet: Path) -> Labelled:
        """Add a sheet's grades to the folder's file. If it raises InputError, nothing is stored."""

    @abstractmethod
    def instructions(self, audit: Audit) -> list[str]:
        """Return the paragraphs that people read before they answer `steps`."""

    @abstractmethod
    def steps(
        self, audit_id: str, audit: Audit, outcomes: Outcomes, done: Answers, size: int, seed: int
    ) -> list[Step]:
        """Lay out the sample that `draw` would write, were the answers in `done` its grades."""

    @abstractmethod
    def store(self, folder: Path, manifest: Manifest, outcomes: Outcomes, answers: Answers) -> None:
        """Write the folder's file from the answers to steps, if any of them still stand."""

    @abstractmethod
    def merge(self, folder: Path, other: Path) -> None:
        """Add to the folder's file the grades in another's, of replies that it has none for."""

    @abstractmethod
    def check(self, folder: Path) -> None:
        """Raise InputError if the folder has the file and it cannot be read."""

    @abstractmethod
    def export(self, folder: Path, manifest: Manifest, outcomes: Outcomes, out: Path) -> None:
        """Write into `out` the grades that still stand, and nothing else that the file holds."""
