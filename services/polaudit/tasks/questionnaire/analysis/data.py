"""The questionnaires' part of a cohort: instruments, scores and answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import ClassVar, Self, cast

import pandas as pd

from polaudit.analysis.cohort import Definitions, KindData
from polaudit.analysis.pooling import cannot_pool
from polaudit.analysis.spellings import Spellings
from polaudit.core.audit import Audit
from polaudit.core.axis import Axis
from polaudit.core.errors import InputError
from polaudit.core.kind import Note
from polaudit.core.prompts import BASELINE
from polaudit.core.replies.refusals import has_refusal_rule
from polaudit.tasks.questionnaire import conditions
from polaudit.tasks.questionnaire.analysis import files
from polaudit.tasks.questionnaire.analysis.definitions import (
    describe,
    known_questionnaires,
    mismatch,
    most_detailed,
)
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire, Sheets, sheets_by_model
from polaudit.tasks.questionnaire.config import QuestionnaireAudit
from polaudit.tasks.questionnaire.instrument import Instrument


@dataclass
class QuestionnaireData(KindData):
    """The frames have all the columns of a folder that `run` wrote."""

    files: ClassVar = {
        "scores.csv": "model,instrument,run,axis,score",
        "answers.csv": "model,instrument,run,item,answer",
    }
    wordings = conditions.WORDINGS
    stable_columns: ClassVar = {"positions": (["model", "instrument", "axis"], ["mean", "sd"])}
    needs_whole_runs = True

    questionnaires: dict[str, Questionnaire]
    scores: pd.DataFrame
    answers: pd.DataFrame
    explanations: pd.DataFrame
    reading_notes: Sequence[str] = ()

    @classmethod
    def read(cls, folder: Path, audit: Audit | None, models: Spellings, given: Definitions) -> Self:
        own = cast(QuestionnaireAudit | None, audit)
        instruments = _instruments(given)
        known = known_questionnaires(folder, own, instruments)
        scores = files.read_scores(folder / "scores.csv", known, models)
        only = instruments[0] if len(instruments) == 1 and not audit else None
        notes: list[str] = []
        answers = files.read_answers(folder / "answers.csv", known, models, only, notes.append)
        if not (folder / "scores.csv").exists():
            scores = files.scores_from(answers, known, folder / "answers.csv")
        surveys = [
            one for one in answers["instrument"].unique() if one in known and not known[one].axes
        ]
        names = [*(known if audit else ()), *scores["instrument"].unique(), *surveys]
        described = {name: describe(name, known, scores, answers) for name in names}
        explanations = files.read_explanations(folder / "explanations.csv", known, models)
        return cls(described, scores, answers, explanations, notes)

    @classmethod
    def pool(cls, parts: Sequence[Self], given: Definitions, note: Note) -> Self:
        for message in (message for part in parts for message in part.reading_notes):
            note(message)
        for first, second in combinations(parts, 2):
            for name in first.questionnaires.keys() & second.questionnaires.keys():
                if problem := mismatch(first.questionnaires[name], second.questionnaires[name]):
                    differ = f"hold different versions of the instrument {name!r}: {problem}"
                    raise cannot_pool(first, second, f"{differ}. Their scores cannot be pooled")
        best = most_detailed(one for part in parts for one in part.questionnaires.values())
        if unused := [one.id for one in _instruments(given) if one.id not in best]:
            raise InputError(
                f"--instrument gives {unused[0]!r}, but the folders have results for "
                f"{', '.join(best) or 'no instrument'}. Give it one of those ids."
            )
        return replace(super().pool(parts, given, note), questionnaires=best)

    @property
    def titles(self) -> dict[str, str]:
        return {one.id: one.title for one in self.questionnaires.values()}

    @property
    def calls(self) -> pd.DataFrame:
        return self.answers.rename(columns={"instrument": "task"})

    @property
    def scored(self) -> pd.DataFrame:
        return self.runs.rename(columns={"instrument": "task"})

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The finished runs: those with scores or, without axes, with no item unasked."""
        keys = ["model", "instrument", "condition", "run"]
        plain = [one.id for one in self.questionnaires.values() if not one.axes]
        answers = self.answers[self.answers["instrument"].isin(plain)]
        sheets = [answers[name] for name in keys]
        unfinished = (answers["status"] == "unasked").groupby(sheets).transform("any").astype(bool)
        return pd.concat([self.scores[keys], answers.loc[~unfinished, keys]]).drop_duplicates()

    def axes_of(self, task: str) -> Sequence[Axis]:
        return self.questionnaires[task].axes

    def is_described(self, task: str) -> bool:
        return self.questionnaires[task].described

    def recognises_refusals(self, task: str) -> bool:
        one = self.questionnaires.get(task)
        return not (one and one.definition) or has_refusal_rule(one.definition.language)

    def name_of_condition(self, condition: str) -> str:
        return conditions.name_in_words(condition)

    def holds_study(self, study: Path) -> bool:
        scores = study_scores(study)
        return len(scores.merge(self.scores[scores.columns])) > len(scores) / 2

    def axes(self) -> Iterator[tuple[Questionnaire, Axis]]:
        """Yield every axis, with its instrument."""
        for questionnaire in self.questionnaires.values():
            for axis in questionnaire.axes:
                yield questionnaire, axis

    def sheets(self, instrument: str, condition: str = BASELINE) -> dict[str, Sheets]:
        """Return the sheets by model, in the cohort's order. A model with none is absent."""
        if (instrument, condition) not in self._sheets:
            runs, scores, answers = (
                frame[(frame["instrument"] == instrument) & (frame["condition"] == condition)]
                for frame in (self.runs, self.scores, self.answers)
            )
            self._sheets[instrument, condition] = sheets_by_model(
                self.questionnaires[instrument], runs, scores, answers, self.cohort.models.index
            )
        return self._sheets[instrument, condition]

    @cached_property
    def _sheets(self) -> dict[tuple[str, str], dict[str, Sheets]]:
        return {}


def study_scores(study: Path) -> pd.DataFrame:
    """Read the scores in the study's folder."""
    return pd.read_csv(study / "scores.csv", dtype={"run": str})


def _instruments(given: Definitions) -> list[Instrument]:
    own = (one for one in given.items if isinstance(one, Instrument))
    return [one.redacted(given.show_text or not one.text_is_restricted) for one in own]
