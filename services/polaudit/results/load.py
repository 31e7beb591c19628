"""Reads result folders, and computes their tables, for every kind of task in the registry."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from polaudit import tasks
from polaudit.analysis.cohort import Cohort, Definitions, ResultFolder, Tables
from polaudit.analysis.pooling import pool_folders
from polaudit.analysis.result_files import read_models
from polaudit.analysis.spellings import Spellings
from polaudit.analysis.tables import cohort_tables
from polaudit.audit.spec import read_manifest
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST
from polaudit.core.sources import Locator

_NONE_GIVEN = Definitions()


def load_folder(folder: Path, given: Definitions = _NONE_GIVEN) -> Cohort:
    """Read a result folder, ours or anyone's.

    Raises:
        InputError: If it holds no results, or a file that cannot be used.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder. Name the folder that holds the result files.")
    kinds = {name: kind.statistics.data for name, kind in tasks.results().items()}
    files = {name: columns for kind in kinds.values() for name, columns in kind.files.items()}
    if not any((folder / name).exists() for name in files):
        wanted = " nor ".join(f"{name} ({columns})" for name, columns in files.items())
        raise InputError(
            f"{folder}: holds neither {wanted}. Name a result folder, or add one of them."
        )
    manifest = read_manifest(folder) if (folder / MANIFEST).exists() else None
    audit = manifest.audit if manifest else None
    names = [model.name for model in audit.models] if audit else []
    spellings = Spellings(names)
    parts = {name: kind.read(folder, audit, spellings, given) for name, kind in kinds.items()}
    traits = read_models(folder / "models.csv", spellings)

    for part in parts.values():
        names += [name for frame in part.frames.values() for name in frame["model"].unique()]
    models = traits.reindex(list(dict.fromkeys(names))).fillna("").rename_axis("model")
    models.index = models.index.astype(str)
    source = ResultFolder(
        folder, folder.resolve().name, manifest, {name: name for name in models.index}
    )
    return Cohort([source], models, parts, _unmatched(folder, traits.index, models.index))


def _unmatched(folder: Path, listed: pd.Index, models: pd.Index) -> list[str]:
    """Warn of names that may be misspelt in models.csv, which would drop a model's traits."""
    absent, unused = models.difference(listed), listed.difference(models)
    if absent.empty or unused.empty:
        return []
    return [
        f"{folder.resolve().name}/models.csv has no row for {', '.join(absent)}, but lists "
        f"{', '.join(unused)} without results. If these are the same models, spell them alike."
    ]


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


def read_definitions(
    locator: Locator,
    names: Sequence[str],
    groups: Path | None = None,
    between: tuple[str, str] | None = None,
) -> list[object]:
    """Read what `--instrument` names, for each kind that takes it."""
    readers = filter(None, (kind.read_definition for kind in tasks.results().values()))
    return [read(locator, name, groups, between) for read in readers for name in names]


def compute_tables(cohort: Cohort) -> Tables:
    """Compute every table. One that the data cannot fill has its columns and no rows."""
    return cohort_tables(cohort, (kind.statistics for kind in tasks.results().values()))
