"""What a kind of task provides so that people can grade its replies."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from polaudit.core.manifest import Manifest
from polaudit.core.task import Outcomes


class Labelled(NamedTuple):
    """What `label` did."""

    replies: int  # put on the sheet, or graded on it
    notes: list[str]  # sentences for the user


class Labelling(ABC):
    """Draws sheets for people to grade, and keeps their grades in a file of the result folder.

    That file is the user's data. The kind's `data_rows` finds it in the `checked` folder.
    """

    file: str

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
    def check(self, folder: Path) -> None:
        """Raise InputError if the folder has the file and it cannot be read."""

    @abstractmethod
    def export(self, folder: Path, manifest: Manifest, outcomes: Outcomes, out: Path) -> None:
        """Write into `out` the grades that still stand, and nothing else that the file holds."""
