"""Finds what describes each instrument of a folder, and reconciles those of several folders."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from polaudit.core.axis import Axis
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST
from polaudit.core.sources import Locator
from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire import named_instruments
from polaudit.tasks.questionnaire.analysis.files import Known
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.config import QuestionnaireAudit
from polaudit.tasks.questionnaire.instrument import USUAL_LABELS, Instrument
from polaudit.tasks.questionnaire.sources import INSTRUMENTS, read_instrument
from polaudit.tasks.questionnaire.surveys.groups import with_groups

_BALANCED = INSTRUMENTS.bundled["balanced"]


class _Regrouped(Instrument):
    """An instrument with groups from the command line, which replace an audit's."""


def read_definition(
    locator: Locator, name: str, groups: Path | None, between: tuple[str, str] | None
) -> Instrument:
    """Read what `analyze` is given as --instrument, --groups and --between."""
    instrument = read_instrument(locator, name)
    if groups or between:
        return _Regrouped(**dict(with_groups(instrument, groups, between)))
    return instrument


def known_questionnaires(
    folder: Path, audit: QuestionnaireAudit | None, given: Sequence[Instrument]
) -> dict[str, Questionnaire]:
    """Return the audit's instruments or, without an audit, the usual ones and those given."""
    if audit:
        return _audited(folder, audit, given)
    return _named() | {one.id: Questionnaire.of(one) for one in given}


def describe(name: str, known: Known, scores: pd.DataFrame, answers: pd.DataFrame) -> Questionnaire:
    """Describe an instrument as far as the definitions, or else the rows, allow."""
    one = known.get(name) or _undescribed(name, scores)
    return one if one.definition else _with_usual_options(one, answers)


def _audited(
    folder: Path, audit: QuestionnaireAudit, given: Sequence[Instrument]
) -> dict[str, Questionnaire]:
    """Return the audit's instruments. A given one must match, and may add the statements."""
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
        audited = own[one.id]
        worded = one if one.items[0].text else audited
        grouped = one if isinstance(one, _Regrouped) or not audited.groups else audited
        groups = {"groups": grouped.groups, "between": grouped.between}
        own[one.id] = worded.model_copy(update=groups)
    return {name: Questionnaire.of(one) for name, one in own.items()}


@cache
def _named() -> dict[str, Questionnaire]:
    """Return the instruments that the usual names mean in a folder without audit.json."""
    named = {
        name: Questionnaire(name, named_instruments.TITLES[name], tuple(axes))
        for name, axes in named_instruments.AXES.items()
    }
    balanced = Questionnaire.of(read_document(_BALANCED, Instrument))
    return named | {balanced.id: balanced}


def _undescribed(name: str, scores: pd.DataFrame) -> Questionnaire:
    """Infer the axes of an unknown instrument from its scores."""
    axes = []
    for axis, rows in scores[scores["instrument"] == name].groupby("axis", sort=False):
        low, high = (0, 0) if rows["low"].isna().all() else (rows["low"].min(), rows["high"].max())
        margin = (high - low) / 10 or 1
        span = (float(low - margin), float(high + margin))
        axes.append(Axis.model_construct(id=str(axis), low="lower", high="higher", range=span))
    return Questionnaire(name, name, tuple(axes), described=False)


def _with_usual_options(one: Questionnaire, answers: pd.DataFrame) -> Questionnaire:
    """Add the usual answer codes if the answers use them: they tell agree from disagree."""
    given = set(answers.loc[answers["instrument"] == one.id, "answer"].unique()) - {""}
    if not given or not given <= set(USUAL_LABELS):
        return one
    return replace(one, options=tuple(USUAL_LABELS), neutral="n")


def most_detailed(questionnaires: Iterable[Questionnaire]) -> dict[str, Questionnaire]:
    """Keep the fullest description of each instrument."""
    best: dict[str, Questionnaire] = {}
    for one in questionnaires:
        known = best.setdefault(one.id, one)
        if not known.described and not one.described:
            best[one.id] = _spanning(known, one)
        elif _detail(one) > _detail(known):
            best[one.id] = one
    return best


def _detail(one: Questionnaire) -> tuple[bool, ...]:
    known = one.definition
    groups, line = bool(known and known.groups), bool(known and known.between)
    return known is not None, one.described, bool(one.options), groups, line


def _spanning(first: Questionnaire, second: Questionnaire) -> Questionnaire:
    ends = [(*axis.range, *second.axis(axis.id).range) for axis in first.axes]
    axes = tuple(
        axis.model_copy(update={"range": (min(seen), max(seen))})
        for axis, seen in zip(first.axes, ends, strict=True)
    )
    return replace(first, axes=axes)


def mismatch(first: Questionnaire, second: Questionnaire) -> str | None:
    """Say how two descriptions of one instrument conflict, if they do."""
    a, b = first.definition, second.definition
    if a and b and a.version != b.version:
        return f"versions {a.version} and {b.version}"
    if a and b and a.content_hash != b.content_hash:
        return "their statements, options or points differ"
    if a and b and a.groups and b.groups and a.groups != b.groups:
        return "their reference groups differ"
    if a and b and a.between and b.between and a.between != b.between:
        return "their `between` differs"
    both = first.described and second.described
    axes = [{(axis.id, both and axis.range) for axis in one.axes} for one in (first, second)]
    return "their axes differ" if axes[0] != axes[1] else None
