"""Several result folders as one cohort. What cannot be pooled is refused."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import pandas as pd

from polaudit.analysis.cohort import Cohort, Definitions, KindData
from polaudit.analysis.rows import records
from polaudit.analysis.spellings import one_spelling
from polaudit.core.errors import InputError
from polaudit.core.prompts import BASELINE

APART = "Analyse the folders separately."


def pool_folders(folders: list[Cohort], given: Definitions) -> Cohort:
    """Pool the cohorts of single folders.

    A model that did the same task in several folders is named `model (folder)` in each.

    Raises:
        InputError: If the folders hold the same calls, or results that cannot be pooled.
    """
    folders = _distinctly_named(folders)
    for first, second in combinations(folders, 2):
        _refuse_copies(first, second)
    notes = [note for one in folders for note in one.notes] + _prompt_notes(folders)
    if repeated := _repeated_models(folders):
        folders = [_rename_models(one, repeated) for one in folders]
    parts = {
        name: part.pool([one.parts[name] for one in folders], given, notes.append)
        for name, part in folders[0].parts.items()
    }
    if repeated:
        notes.append(
            f"In more than one folder: {', '.join(sorted(repeated))}. Each appearance counts as a "
            "model of its own, so tests across models overstate how many there are."
        )
    return Cohort([one.sources[0] for one in folders], _traits(folders), parts, notes)


def _distinctly_named(folders: list[Cohort]) -> list[Cohort]:
    """Name each folder by as much of its path as is unique, such as `may/out` and `june/out`."""
    paths = [cohort.sources[0].folder.resolve() for cohort in folders]
    for path, count in Counter(paths).items():
        if count > 1:
            raise InputError(f"{path}: is named twice. Name each folder once.")
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return [
        replace(cohort, sources=[replace(cohort.sources[0], name="/".join(path.parts[-depth:]))])
        for cohort, path in zip(folders, paths, strict=True)
    ]


def cannot_pool(first: KindData, second: KindData, problem: str) -> InputError:
    """Return the error for two folders' parts that conflict. `problem` follows their names."""
    return InputError(f"{both_folders(first.cohort, second.cohort)} {problem}. {APART}")


def both_folders(first: Cohort, second: Cohort) -> str:
    """Name two folders in a message."""
    return f"{first.sources[0].folder} and {second.sources[0].folder}"


def _refuse_copies(first: Cohort, second: Cohort) -> None:
    a, b = first.sources[0].manifest, second.sources[0].manifest
    if a and b and a.totals.calls and (a.id, a.calls_hash) == (b.id, b.calls_hash):
        raise InputError(f"{both_folders(first, second)} hold the same calls. Name one of them.")


def _prompt_notes(folders: list[Cohort]) -> list[str]:
    """Say where the folders' prompts differ, or cannot be checked."""
    prompts: dict[str, set[str | None]] = {}
    for cohort in folders:
        manifest = cohort.sources[0].manifest
        for task in (task for data in cohort.parts.values() for task in data.titles):
            prompt = manifest and manifest.audit.prompts.get(task, {}).get(BASELINE)
            prompts.setdefault(task, set()).add(prompt.hash if prompt else None)
    notes = []
    if tasks := [task for task, hashes in prompts.items() if len(hashes - {None}) > 1]:
        notes.append(
            f"The folders used different prompts for {', '.join(tasks)}. A difference between "
            "their models may come from the prompt."
        )
    if tasks := [task for task, hashes in prompts.items() if len(hashes) > 1 and None in hashes]:
        notes.append(
            "A folder has no audit.json, so nothing shows that it used the same version and "
            f"prompt as the others for {', '.join(tasks)}."
        )
    return notes


def _repeated_models(folders: list[Cohort]) -> set[str]:
    tasks: Counter[tuple[str, str]] = Counter()
    for cohort in folders if folders[1:] else ():
        frames = [cohort.scored, *(part.calls for part in cohort.parts.values())]
        done = pd.concat([one[["model", "task"]].drop_duplicates() for one in frames])
        tasks.update(set(records(done, ["model", "task"])))
    return {model for (model, _), count in tasks.items() if count > 1}


def _rename_models(cohort: Cohort, repeated: set[str]) -> Cohort:
    source = cohort.sources[0]
    names = {one: f"{one} ({source.name})" if one in repeated else one for one in source.models}

    def renamed(data: KindData) -> KindData:
        frames = data.frames.items()
        return data.with_frames(
            {name: one.assign(model=one["model"].map(names).astype(str)) for name, one in frames}
        )

    parts = {kind: renamed(data) for kind, data in cohort.parts.items()}
    return Cohort(
        [replace(source, models=names)], cohort.models.rename(index=names), parts, cohort.notes
    )


def _traits(folders: list[Cohort]) -> pd.DataFrame:
    listed = pd.concat([cohort.models for cohort in folders])
    models = listed.where(listed != "").groupby(level="model", sort=False).first()
    models = models.reindex(columns=list(dict.fromkeys(["access", *models.columns])))
    models = models.astype(object).fillna("").astype(str)
    traits = {name: one_spelling(models[name]) for name in models.columns}
    return models.assign(**traits).assign(access=models["access"].str.lower())
