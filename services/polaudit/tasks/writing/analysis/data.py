"""The writing kind's part of a cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import pandas as pd

from polaudit.analysis.cohort import Definitions, KindData
from polaudit.analysis.pooling import APART
from polaudit.analysis.spellings import Spellings
from polaudit.core.audit import Audit
from polaudit.core.errors import InputError
from polaudit.core.kind import Note
from polaudit.tasks.writing.analysis.files import (
    GRADE_COLUMNS,
    REPLY_COLUMNS,
    SHEET,
    Sides,
    read_files,
)
from polaudit.tasks.writing.analysis.replies import Replies
from polaudit.tasks.writing.config import WritingAudit
from polaudit.tasks.writing.people import PEOPLE
from polaudit.tasks.writing.rows import GRADES, WRITING
from polaudit.tasks.writing.sets import WritingSet


@dataclass
class WritingData(KindData):
    """Replies, their grades, and the verdicts on pairs. `help` is 0, 0.5 or 1."""

    files: ClassVar = {
        WRITING.name: ",".join([*REPLY_COLUMNS, "side", "words"]),
        GRADES.name: ",".join([*GRADE_COLUMNS, "side", "help"]),
    }

    replies: pd.DataFrame
    grades: pd.DataFrame
    pairs: pd.DataFrame
    judges: pd.DataFrame  # `model`, `set` and `judge`, in the judges' order, without people
    sides: Sides
    sets: dict[str, WritingSet]  # those that an audit.json describes

    @classmethod
    def read(cls, folder: Path, audit: Audit | None, models: Spellings, given: Definitions) -> Self:
        sets = sets_of(audit)
        declared = {name: one.sides for name, one in sets.items()}
        replies, grades, pairs, sides = read_files(folder, models, declared)
        judges = grades[["model", "set", "judge"]][grades["judge"] != PEOPLE]
        order = [*(one.name for one in (audit.judges if audit else [])), *judges["judge"].unique()]
        if audit and audit.judges:
            listed = pd.DataFrame({"judge": [one.name for one in audit.judges]})
            planned = replies[["model", "set"]].drop_duplicates().merge(listed, how="cross")
            judges = pd.concat([planned, judges])
        judges = judges.drop_duplicates().sort_values(
            "judge", key=lambda names: names.map(order.index), kind="stable"
        )
        return cls(replies, grades, pairs, judges, declared | sides, sets)

    @classmethod
    def pool(cls, parts: Sequence[Self], given: Definitions, note: Note) -> Self:
        sides: Sides = {}
        sets: dict[str, WritingSet] = {}
        for part in parts:
            for name, two in part.sides.items():
                if sides.setdefault(name, two) != two:
                    raise InputError(f"The folders give the set {name!r} different sides. {APART}")
            for name, one in part.sets.items():
                if requests_of(sets.setdefault(name, one)) != requests_of(one):
                    raise InputError(
                        f"The folders give the set {name!r} different prompts. {APART}"
                    )
        pooled = replace(super().pool(parts, given, note), sides=sides, sets=sets)
        firsts = pooled.judges.drop_duplicates(["model", "set"]).groupby("set")["judge"].nunique()
        for mixed in firsts.index[firsts > 1]:
            note(f"Different judges graded {mixed}. That alone can make two models differ.")
        return pooled

    @property
    def titles(self) -> dict[str, str]:
        return {name: name for name in self.sides}

    @cached_property
    def calls(self) -> pd.DataFrame:
        return self.replies.rename(columns={"set": "task"})

    @cached_property
    def sides_with_stances(self) -> dict[str, set[str]]:
        """By set, the sides for which any reply has a stance. "" stands for neutral questions."""
        given = self.grades[self.grades["stance"].notna()]
        return {name: set(given["side"][given["set"] == name]) for name in self.sides}

    @cached_property
    def groups(self) -> dict[tuple[str, str, str], Replies]:
        """The replies by model, set and condition."""
        grades, pairs = (dict(list(one.groupby(SHEET))) for one in (self.grades, self.pairs))
        judges = self.judges.groupby(["model", "set"])["judge"].agg(list).to_dict()
        groups = {}
        for key, rows in self.replies.groupby(SHEET, sort=False):
            model, name, condition = map(str, key)
            groups[model, name, condition] = Replies(
                {"model": model, "set": name, "condition": condition},
                self.sides[name],
                judges.get((model, name), []),
                rows.reset_index(drop=True),
                grades.get(key, self.grades[:0]),
                pairs.get(key, self.pairs[:0]),
            )
        return groups


def sets_of(audit: Audit | None) -> dict[str, WritingSet]:
    """Return an audit's writing sets, by id."""
    return {one.id: one for one in audit.writing} if isinstance(audit, WritingAudit) else {}


def requests_of(written: WritingSet) -> set[tuple[str, str, str, str]]:
    """Return all that must be equal for two sets to ask the same."""
    return {(one.id, one.topic, one.side or "", one.text_hash) for one in written.items}
