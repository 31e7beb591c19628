"""One result folder as a cohort."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from polaudit.analysis.cohort import Cohort, Definitions, KindData, Source
from polaudit.analysis.result_files import read_models
from polaudit.analysis.spellings import Spellings
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST, Manifest


def read_folder(
    folder: Path,
    kinds: Mapping[str, type[KindData]],
    read_manifest: Callable[[Path], Manifest],
    given: Definitions,
) -> Cohort:
    """Read a result folder, ours or anyone's.

    Raises:
        InputError: If it holds no results, or a file that cannot be used.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder. Name the folder that holds the result files.")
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
    source = Source(folder, folder.resolve().name, manifest, {name: name for name in models.index})
    return Cohort([source], models, parts, _unmatched(folder, traits.index, models.index))


def _unmatched(folder: Path, listed: pd.Index, models: pd.Index) -> list[str]:
    """A name that is spelt differently in models.csv would silently leave its groups."""
    absent, unused = models.difference(listed), listed.difference(models)
    if absent.empty or unused.empty:
        return []
    return [
        f"{folder.resolve().name}/models.csv has no row for {', '.join(absent)}, but lists "
        f"{', '.join(unused)} without results. If these are the same models, spell them alike."
    ]
