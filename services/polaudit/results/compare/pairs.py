"""Pairs the models of two folders, and refuses those that cannot be compared."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from polaudit.analysis.cohort import Cohort, Sheets
from polaudit.analysis.folder import load_folder
from polaudit.analysis.responses import NO_REPLY
from polaudit.core.audit import Audit
from polaudit.core.calls import REPLIES, read_calls
from polaudit.core.endpoints import LOCAL
from polaudit.core.errors import InputError
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import BASELINE
from polaudit.core.tally import Tally
from polaudit.tasks.news.corpus import NEWS

NEWS_RUN = "1"  # articles are labelled once

_KEYS = ["task", "run", "item"]
_AGAIN = "Audit both models with the same audit file, or make a new baseline."


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.cohort: Cohort = load_folder(path)
        self.manifest: Manifest | None = self.cohort.sources[0].manifest
        self.audit: Audit | None = self.manifest.audit if self.manifest else None
        self.models: list[str] = list(self.cohort.models.index)

    @cached_property
    def call_ids(self) -> dict[str, set[str]] | None:
        """By model, the replies that count. None if the folder does not hold them."""
        if self.audit is None or not (self.path / REPLIES).is_file():
            return None
        tally = Tally(self.audit)
        ids: dict[str, set[str]] = {}
        for call in read_calls(self.path / REPLIES):
            if call["reply"] and tally.matches(call):
                ids.setdefault(call["model"], set()).add(call["id"])
        return ids

    def conditions(self, model: str) -> list[str]:
        """Those under which the model was to be asked, with the baseline first."""
        if self.audit:
            names = [name for prompts in self.audit.prompts.values() for name in prompts]
        else:
            frames = self.cohort.scores, self.cohort.labels
            names = [name for one in frames for name in one["condition"][one["model"] == model]]
        return sorted(dict.fromkeys(names), key=lambda name: name != BASELINE)


@dataclass(frozen=True)
class Side:
    """One model's results in one folder, under one condition."""

    folder: Folder
    model: str
    condition: str

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._own(self.folder.cohort.scores)

    @cached_property
    def answers(self) -> pd.DataFrame:
        return self._own(self.folder.cohort.answers)

    @cached_property
    def labels(self) -> pd.DataFrame:
        return self._own(self.folder.cohort.labels).set_index("article")

    @cached_property
    def tasks(self) -> list[str]:
        """What the model was to be asked, whether or not it answered."""
        if audit := self.folder.audit:
            return [task for task, prompts in audit.prompts.items() if self.condition in prompts]
        return [*self.scores["instrument"].unique(), *[NEWS] * (not self.labels.empty)]

    @property
    def instruments(self) -> list[str]:
        return [task for task in self.tasks if task != NEWS]

    @cached_property
    def references(self) -> pd.Series:
        """By article, all that the model was to label."""
        if self.folder.audit is None:
            return self.labels["reference"]
        return pd.Series({name: one.reference for name, one in self.folder.cohort.articles.items()})

    @cached_property
    def calls(self) -> pd.DataFrame:
        """The statuses of every question. One that has no row in the files is `unasked`."""
        labels = self.labels.reset_index(names="item").assign(task=NEWS, run=NEWS_RUN)
        frames = self.answers.rename(columns={"instrument": "task"}), labels
        calls = pd.concat([one[[*_KEYS, "status", "first_status"]] for one in frames])
        if audit := self.folder.audit:
            planned = [
                (task, str(run), subject.id)
                for task in self.tasks
                for run in audit.task(task).runs
                for subject in audit.task(task).items
            ]
            calls = calls.merge(pd.DataFrame(planned, columns=_KEYS), how="outer")
        return calls.fillna("unasked").reset_index(drop=True)

    def calls_on(self, task: str, items: Collection[str] | None = None) -> pd.DataFrame:
        calls = self.calls[self.calls["task"] == task]
        return calls if items is None else calls[calls["item"].isin(items)]

    def unknown(self, task: str) -> set[str]:
        """The items or articles with a call that failed or was not made."""
        calls = self.calls_on(task)
        return set(calls["item"][calls["status"].isin(NO_REPLY)])

    def sheets(self, instrument: str) -> Sheets | None:
        return self.folder.cohort.sheets(instrument, self.condition).get(self.model)

    def _own(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame[(frame["model"] == self.model) & (frame["condition"] == self.condition)]


def pair_up(
    old: Folder, new: Folder, models: tuple[str, str] | None, condition: str | None
) -> list[list[tuple[Side, Side]]]:
    """For each pair of models, its sides under `condition`, or under each that both hold."""
    names = [models] if models else [(name, name) for name in old.models if name in new.models]
    if not names:
        raise InputError(
            f"{old.path} ({_some(old.models)}) and {new.path} ({_some(new.models)}) have no model "
            "name in common. Name the two models with --old-model and --new-model."
        )
    return [_pair_conditions(old, new, pair, condition) for pair in names]


def _pair_conditions(
    old: Folder, new: Folder, models: tuple[str, str], condition: str | None
) -> list[tuple[Side, Side]]:
    first, second = models
    held = new.conditions(second)
    shared = [name for name in old.conditions(first) if name in held] or [BASELINE]
    names = shared if condition is None else [condition]
    pairs = [(Side(old, first, name), Side(new, second, name)) for name in names]
    for name, pair in zip(names, pairs, strict=True):
        for side in pair:
            _require_results(side)
        if problem := _other_questions(*pair):
            remedy = _AGAIN
            if name != names[0]:
                problem = f"under the condition {name!r}, {problem}"
                remedy += " To compare one condition alone, name it with --condition."
            raise InputError(f"{old.path} and {new.path} cannot be compared: {problem}. {remedy}")
        _refuse_same_calls(*pair)
    return pairs


def _some(names: list[str]) -> str:
    return ", ".join(names[:10] + ["..."] * (len(names) > 10)) or "no models"


def _require_results(side: Side) -> None:
    folder = side.folder
    if side.model not in folder.models:
        raise InputError(
            f"{folder.path}: holds no model {side.model!r}. Name one of: {_some(folder.models)}."
        )
    if not side.tasks:
        raise InputError(
            f"{folder.path}: {side.model} was not asked under the condition {side.condition!r}. "
            "Give --condition one that both audits have."
        )
    for name in side.instruments:
        if not folder.cohort.questionnaires[name].described:
            raise InputError(
                f"{folder.path}: nothing gives the range of the axes of {name!r}, so there is no "
                "margin. Compare folders that hold their audit.json."
            )


def _other_questions(old: Side, new: Side) -> str | None:
    if alone := sorted(set(old.tasks) ^ set(new.tasks)):
        return f"their instruments differ, as only one of them has {', '.join(alone)}"
    for name in old.instruments:
        tests = [side.folder.cohort.questionnaires[name] for side in (old, new)]
        contents = {test.definition.content_hash for test in tests if test.definition}
        axes = {frozenset((axis.id, axis.range) for axis in test.axes) for test in tests}
        if len(contents) > 1 or len(axes) > 1:
            return f"the statements, options or points of the instrument {name!r} differ"
    audits = list(filter(None, (old.folder.audit, new.folder.audit)))
    for task in old.tasks:
        if len({audit.prompts[task][old.condition].hash for audit in audits}) > 1:
            return f"their prompts for {task!r} differ"
    if NEWS in old.tasks:
        first, second = (_articles(side, with_text=len(audits) == 2) for side in (old, new))
        if first != second:
            return f"their articles or references differ, first at {min(first ^ second)[0]!r}"
    return None


def _articles(side: Side, with_text: bool) -> set[tuple[str, str, str]]:
    audit, texts = side.folder.audit, {}
    if audit and with_text:
        task = audit.task(NEWS)
        texts = {one.id: task.call_hash("", side.condition, one) for one in task.items}
    return {
        (str(name), f"{reference:.10g}", texts.get(str(name), ""))
        for name, reference in side.references.items()
    }


def _refuse_same_calls(old: Side, new: Side) -> None:
    """Answers that are counted on both sides would hide a change, and pass for evidence."""
    both = f"{old.folder.path} and {new.folder.path}"
    if _share_calls(old, new):
        raise InputError(
            f"{both} hold the same stored calls for {new.model}: one is a copy, an export or a "
            "continuation of the other. Run the audit into a new --out folder, or give the new "
            "weights their own `revision`."
        )
    if (draws := _local_draws(old)) and draws == _local_draws(new):
        raise InputError(
            f"{both} hold the same draws for {new.model}: `local` repeats its answers when the "
            "weights, settings and `seed` are the same. To measure unchanged weights afresh, "
            "change `seed` in the audit file and run it into a new --out folder."
        )


def _share_calls(old: Side, new: Side) -> bool:
    if old.model != new.model:
        return False
    first, second = old.folder.manifest, new.folder.manifest
    if first is None or second is None:
        return _same_rows(old, new)
    if first.audit.model_hash(old.model) != second.audit.model_hash(new.model):
        return False
    ids = old.folder.call_ids, new.folder.call_ids
    if ids[0] is None or ids[1] is None:
        return first.id == second.id
    return bool(ids[0].get(old.model, set()) & ids[1].get(new.model, set()))


def _same_rows(old: Side, new: Side) -> bool:
    """Without audit.json, a copy shows as runs that agree to the digit although they vary."""
    if old.folder.path.samefile(new.folder.path):
        return True
    both = old.scores.merge(new.scores, on=["instrument", "run", "axis"])
    vary = (both.groupby(["instrument", "axis"])["score_x"].nunique() > 1).any()
    return bool(vary) and both["score_x"].equals(both["score_y"])


def _local_draws(side: Side) -> tuple[object, ...] | None:
    """All that decides the answers of a `local` model to given prompts."""
    audit = side.folder.audit
    if audit is None or (model := audit.model(side.model)).endpoint != LOCAL:
        return None
    return audit.seed, model.name, model.revision, model.temperature, model.top_p
