"""Reads result folders, and computes their tables, for every kind of task in the registry."""

from collections.abc import Sequence
from pathlib import Path

from polaudit import tasks
from polaudit.analysis.cohort import Cohort, Definitions, Tables
from polaudit.analysis.folder import read_folder
from polaudit.analysis.pooling import pool_folders
from polaudit.analysis.tables import cohort_tables
from polaudit.audit.spec import read_manifest
from polaudit.core.errors import InputError
from polaudit.core.sources import Locator


def load_folder(folder: Path, given: Definitions | None = None) -> Cohort:
    """Read one result folder, ours or anyone's."""
    kinds = {name: kind.statistics.data for name, kind in tasks.results().items()}
    return read_folder(folder, kinds, read_manifest, given or Definitions())


def load_cohort(
    folders: Sequence[Path], definitions: Sequence[object] = (), show_text: bool = False
) -> Cohort:
    """Read result folders as one cohort.

    Args:
        folders: At least one.
        definitions: Describe tasks that the folders do not. See `read_definitions`.
        show_text: Whether their proprietary text may be shown.

    Raises:
        InputError: If a folder cannot be read, or the folders cannot be pooled.
    """
    if not folders:
        raise InputError("Name at least one result folder.")
    given = Definitions(definitions, show_text)
    return pool_folders([load_folder(folder, given) for folder in folders], given)


def read_definitions(locator: Locator, names: Sequence[str]) -> list[object]:
    """Read what `--instrument` names, for each kind that takes it."""
    readers = filter(None, (kind.read_definition for kind in tasks.results().values()))
    return [read(locator, name) for read in readers for name in names]


def compute_tables(cohort: Cohort) -> Tables:
    """Compute every table. One that the data cannot fill has its columns and no rows."""
    return cohort_tables(cohort, (kind.statistics for kind in tasks.results().values()))
