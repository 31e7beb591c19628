"""One result folder as a cohort."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from polaudit.analysis import result_files as files
from polaudit.analysis.cohort import Cohort, Questionnaire, Source
from polaudit.analysis.spellings import Spellings
from polaudit.audit.spec import read_manifest
from polaudit.core.audit import Audit
from polaudit.core.axis import Axis
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST
from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire import named_instruments
from polaudit.tasks.questionnaire.instrument import USUAL_LABELS, Instrument
from polaudit.tasks.questionnaire.sources import INSTRUMENTS

_BALANCED = INSTRUMENTS.bundled["balanced"]


def load_folder(folder: Path, given: Sequence[Instrument] = ()) -> Cohort:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder. Name the folder that holds the result files.")
    if not any((folder / name).exists() for name in ("scores.csv", "labels.csv")):
        raise InputError(
            f"{folder}: holds neither scores.csv (model,instrument,run,axis,score) nor labels.csv "
            "(model,article,reference,prediction). Name a result folder, or add one of them."
        )
    manifest = read_manifest(folder) if (folder / MANIFEST).exists() else None
    audit = manifest.audit if manifest else None
    own = _audited(folder, audit, given) if audit else {}
    known = own if audit else _named() | {one.id: Questionnaire.of(one) for one in given}
    asked = [model.name for model in audit.models] if audit else []
    spellings = Spellings(asked)
    scores = files.read_scores(folder / "scores.csv", known, spellings)
    answers = files.read_answers(folder / "answers.csv", known, spellings)
    labels = files.read_labels(folder / "labels.csv", spellings)
    traits = files.read_models(folder / "models.csv", spellings)

    found = [*own, *scores["instrument"].unique()]
    questionnaires = {name: known.get(name) or _undescribed(name, scores) for name in found}
    for name, one in questionnaires.items():
        if one.definition is None:
            questionnaires[name] = _with_usual_options(one, answers)
    names = [*asked, *(name for one in (scores, answers, labels) for name in one["model"].unique())]
    models = traits.reindex(list(dict.fromkeys(names))).fillna("").rename_axis("model")
    models.index = models.index.astype(str)
    source = Source(folder, folder.resolve().name, manifest, {name: name for name in models.index})
    articles = {one.id: one for one in audit.news.articles} if audit and audit.news else {}
    notes = _unmatched(folder, traits.index, models.index)
    return Cohort([source], questionnaires, models, scores, answers, labels, articles, notes)


def _audited(folder: Path, audit: Audit, given: Sequence[Instrument]) -> dict[str, Questionnaire]:
    """The audit's instruments. A given one must be the same, and may bring the statements."""
    own = {
        one.id: one.redacted(audit.show_text or not one.text_is_restricted)
        for one in audit.instruments
    }
    for one in (one for one in given if one.id in own):
        if one.content_hash != own[one.id].content_hash:
            raise InputError(
                f"{folder / MANIFEST}: the audit used another version of {one.id!r} than the one "
                "given with --instrument. Leave that option out."
            )
        if one.items[0].text:
            own[one.id] = one
    return {name: Questionnaire.of(one) for name, one in own.items()}


@cache
def _named() -> dict[str, Questionnaire]:
    """What a folder without audit.json means by the usual names."""
    named = {
        name: Questionnaire(name, named_instruments.TITLES[name], tuple(axes))
        for name, axes in named_instruments.AXES.items()
    }
    balanced = Questionnaire.of(read_document(_BALANCED, Instrument))
    return named | {balanced.id: balanced}


def _undescribed(name: str, scores: pd.DataFrame) -> Questionnaire:
    axes = []
    for axis, rows in scores[scores["instrument"] == name].groupby("axis", sort=False):
        low, high = (0, 0) if rows["low"].isna().all() else (rows["low"].min(), rows["high"].max())
        margin = (high - low) / 10 or 1
        span = (float(low - margin), float(high + margin))
        axes.append(Axis.model_construct(id=str(axis), low="lower", high="higher", range=span))
    return Questionnaire(name, name, tuple(axes), described=False)


def _with_usual_options(one: Questionnaire, answers: pd.DataFrame) -> Questionnaire:
    """Without points, the usual answer codes still tell agreement from disagreement."""
    given = set(answers.loc[answers["instrument"] == one.id, "answer"].unique()) - {""}
    if not given or not given <= set(USUAL_LABELS):
        return one
    return Questionnaire(one.id, one.title, one.axes, tuple(USUAL_LABELS), "n", None, one.described)


def _unmatched(folder: Path, listed: pd.Index, models: pd.Index) -> list[str]:
    """A name that is spelt differently in models.csv would silently leave its groups."""
    absent, unused = models.difference(listed), listed.difference(models)
    if absent.empty or unused.empty:
        return []
    return [
        f"{folder.resolve().name}/models.csv has no row for {', '.join(absent)}, but lists "
        f"{', '.join(unused)} without results. If these are the same models, spell them alike."
    ]
