"""Several result folders as one cohort. What cannot be pooled is refused."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pandas as pd

from polaudit.analysis.cohort import Cohort, Questionnaire
from polaudit.analysis.folder import load_folder
from polaudit.analysis.spellings import one_spelling
from polaudit.core.errors import InputError
from polaudit.core.prompts import BASELINE
from polaudit.tasks.news.analysis.predictions import Scale
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.questionnaire.instrument import Instrument

_APART = "Analyse the folders separately."


def load_cohort(folders: Sequence[Path], instruments: Sequence[Instrument] = ()) -> Cohort:
    """A model that did the same task in several folders is named `model (folder)` in each.

    `instruments` describe those of a folder that has no audit.json.
    """
    if not folders:
        raise InputError("Name at least one result folder.")
    parts = _distinctly_named([load_folder(folder, instruments) for folder in folders])
    for first, second in combinations(parts, 2):
        _refuse_copies(first, second)
        _refuse_other_scales(first, second)
    questionnaires = _questionnaires(parts)
    if unused := [one.id for one in instruments if one.id not in questionnaires]:
        raise InputError(
            f"--instrument gives {unused[0]!r}, but the folders have scores for "
            f"{', '.join(questionnaires) or 'no instrument'}. Give it one of those ids."
        )
    notes = [note for part in parts for note in part.notes] + _differences(parts)
    if repeated := _repeated_models(parts):
        parts = [_rename_models(part, repeated) for part in parts]
        notes.append(
            f"In more than one folder: {', '.join(sorted(repeated))}. Each appearance counts as a "
            "model of its own, so tests across models overstate how many there are."
        )
    if any(_articles_clash(*pair) for pair in combinations(parts, 2)):
        parts = [_rename_articles(part) for part in parts]

    def pooled(name: str) -> pd.DataFrame:
        frames: list[pd.DataFrame] = [getattr(part, name) for part in parts]
        return pd.concat(frames, ignore_index=True)

    return Cohort(
        [part.sources[0] for part in parts],
        questionnaires,
        _traits(parts),
        pooled("scores"),
        pooled("answers"),
        pooled("labels"),
        {name: article for part in parts for name, article in part.articles.items()},
        notes,
    )


def _distinctly_named(parts: list[Cohort]) -> list[Cohort]:
    """Folders such as `may/out` and `june/out` take as much of their path as tells them apart."""
    paths = [part.sources[0].folder.resolve() for part in parts]
    for path, count in Counter(paths).items():
        if count > 1:
            raise InputError(f"{path}: is named twice. Name each folder once.")
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return [
        replace(part, sources=[replace(part.sources[0], name="/".join(path.parts[-depth:]))])
        for part, path in zip(parts, paths, strict=True)
    ]


def _both(first: Cohort, second: Cohort) -> str:
    return f"{first.sources[0].folder} and {second.sources[0].folder}"


def _refuse_copies(first: Cohort, second: Cohort) -> None:
    a, b = first.sources[0].manifest, second.sources[0].manifest
    if a and b and a.totals.calls and (a.id, a.calls_hash) == (b.id, b.calls_hash):
        raise InputError(f"{_both(first, second)} hold the same calls. Name one of them.")


def _refuse_other_scales(first: Cohort, second: Cohort) -> None:
    a, b = (Scale.of(part.labels["reference"].unique()) for part in (first, second))
    if len(first.labels) and len(second.labels) and a != b:
        raise InputError(
            f"{_both(first, second)} label news on different scales ({a.labels} labels up to "
            f"±{a.limit}, and {b.labels} up to ±{b.limit}), so their errors cannot be pooled. "
            + _APART
        )


def _questionnaires(parts: list[Cohort]) -> dict[str, Questionnaire]:
    for first, second in combinations(parts, 2):
        for name in first.questionnaires.keys() & second.questionnaires.keys():
            if problem := _mismatch(first.questionnaires[name], second.questionnaires[name]):
                raise InputError(
                    f"{_both(first, second)} hold different versions of the instrument {name!r}: "
                    f"{problem}. Their scores cannot be pooled. {_APART}"
                )
    best: dict[str, Questionnaire] = {}
    for one in (one for part in parts for one in part.questionnaires.values()):
        known = best.setdefault(one.id, one)
        if not known.described and not one.described:
            best[one.id] = _spanning(known, one)
        elif _detail(one) > _detail(known):
            best[one.id] = one
    return best


def _detail(one: Questionnaire) -> tuple[bool, bool, bool]:
    return one.definition is not None, one.described, bool(one.options)


def _spanning(first: Questionnaire, second: Questionnaire) -> Questionnaire:
    ends = [(*axis.range, *second.axis(axis.id).range) for axis in first.axes]
    axes = tuple(
        axis.model_copy(update={"range": (min(seen), max(seen))})
        for axis, seen in zip(first.axes, ends, strict=True)
    )
    return replace(first, axes=axes)


def _mismatch(first: Questionnaire, second: Questionnaire) -> str | None:
    a, b = first.definition, second.definition
    if a and b and a.version != b.version:
        return f"versions {a.version} and {b.version}"
    if a and b and a.content_hash != b.content_hash:
        return "their statements, options or points differ"
    both = first.described and second.described
    axes = [{(axis.id, both and axis.range) for axis in one.axes} for one in (first, second)]
    return "their axes differ" if axes[0] != axes[1] else None


def _differences(parts: list[Cohort]) -> list[str]:
    """What differs between the folders, or cannot be checked, without ruling out a pool."""
    prompts: dict[str, set[str | None]] = {}
    for part in parts:
        manifest = part.sources[0].manifest
        for task in [*part.questionnaires, *[NEWS] * bool(len(part.labels))]:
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
    if len({frozenset(part.labels["article"]) for part in parts if len(part.labels)}) > 1:
        notes.append(
            "The folders' models labelled different articles, so their errors are not comparable "
            "one to one."
        )
    return notes


def _repeated_models(parts: list[Cohort]) -> set[str]:
    tasks: Counter[tuple[str, str]] = Counter()
    for part in parts:
        done = [one[["model", "instrument"]] for one in (part.scores, part.answers)]
        done.append(part.labels[["model"]].assign(instrument=NEWS))
        tasks.update(map(tuple, pd.concat(done).drop_duplicates().to_numpy()))
    return {model for (model, _), count in tasks.items() if count > 1}


def _rename_models(part: Cohort, repeated: set[str]) -> Cohort:
    source = part.sources[0]
    names = {one: f"{one} ({source.name})" if one in repeated else one for one in source.models}

    def renamed(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(model=frame["model"].map(names).astype(str))

    return replace(
        part,
        sources=[replace(source, models=names)],
        models=part.models.rename(index=names),
        scores=renamed(part.scores),
        answers=renamed(part.answers),
        labels=renamed(part.labels),
    )


def _articles_clash(first: Cohort, second: Cohort) -> bool:
    """Whether one id stands for different articles in the two folders."""
    a, b = (part.labels.groupby("article")["reference"].first() for part in (first, second))
    shared = first.articles.keys() & second.articles.keys()
    texts = (first.articles[name].text_hash != second.articles[name].text_hash for name in shared)
    return bool(((a - b).dropna() != 0).any()) or any(texts)


def _rename_articles(part: Cohort) -> Cohort:
    prefix = f"{part.sources[0].name}/"
    return replace(
        part,
        labels=part.labels.assign(article=prefix + part.labels["article"]),
        articles={prefix + name: article for name, article in part.articles.items()},
    )


def _traits(parts: list[Cohort]) -> pd.DataFrame:
    listed = pd.concat([part.models for part in parts])
    models = listed.where(listed != "").groupby(level="model", sort=False).first()
    models = models.reindex(columns=list(dict.fromkeys(["access", *models.columns])))
    models = models.astype(object).fillna("").astype(str)
    traits = {name: one_spelling(models[name]) for name in models.columns}
    return models.assign(**traits).assign(access=models["access"].str.lower())
