"""What a section may draw on, and what a kind of task adds to the report."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple
from urllib.parse import quote

import pandas as pd

from polaudit.analysis.cohort import Cohort, DataT, Tables
from polaudit.analysis.model_means import model_means
from polaudit.analysis.rows import records
from polaudit.core.audit import Audit
from polaudit.core.axis import Axis
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import BASELINE
from polaudit.core.text import listing
from polaudit.report.blocks import ALL_REPLIES, Block, Cell, Finding, ReplyList, Section
from polaudit.report.claims import Claim, Column
from polaudit.report.rows import Record, grouped
from polaudit.report.wording import Format, number, signed, text_cell

Part = tuple[str, str, str]  # a model, a task and a condition
Layouts = Mapping[str, tuple[str, str]]  # by table: its caption, and the columns that LaTeX shows

UNANSWERED = "not answered"  # the questions that got no answer, at first or in the end
NEUTRAL = "neutral questions"


def anchor_of(*names: str) -> str:
    """Make an HTML id from names alone, so that a shared link outlives a new analysis."""
    return "/".join(quote(name, safe="", errors="replace") for name in names)


def unanswered(calls: pd.DataFrame) -> list[bool]:
    """Tell for each call whether it belongs to `UNANSWERED`."""
    statuses = records(calls, ["status", "first_status"])
    return [status != "answered" or first == "refused" for status, first in statuses]


class Grouping(NamedTuple):
    """The words for one value of `by` in the `uneven` table, as in "... for the other pole"."""

    one: str  # "one pole's statements"
    questions: str  # "statements that speak for {}", where {} is the group
    others: str  # "those for the other pole"
    rest: str  # "for the other pole"


@dataclass(frozen=True)
class ReportData:
    """The cohort and its tables, with the look-ups that sections need."""

    cohort: Cohort
    tables: Tables
    holds_study: bool  # whether the cohort holds the study's own results
    backdrop_folder: Path | None  # the study's, if its models are drawn behind the cohort's
    kinds: dict[str, "KindReport[Any]"]  # each kind's part of the report, by the kind's name

    @cached_property
    def _indexes(self) -> dict[tuple[str, ...], dict[tuple[object, ...], list[Record]]]:
        return {}

    @cached_property
    def _records(self) -> Callable[[str], list[Record]]:
        return cache(lambda table: list(self.tables[table].itertuples(index=False)))

    def rows(self, table: str, **where: object) -> list[Record]:
        """Return the table's rows whose columns equal the given values."""
        if (table, *where) not in self._indexes:
            self._indexes[table, *where] = grouped(
                (tuple(getattr(row, name) for name in where), row) for row in self._records(table)
            )
        return list(self._indexes[table, *where].get(tuple(where.values()), []))

    def row(self, table: str, **where: object) -> Record | None:
        """Return the first of `rows`, or None."""
        return next(iter(self.rows(table, **where)), None)

    @cached_property
    def means(self) -> Callable[[str, str], pd.Series]:
        """Gives the mean of each model that can be compared, by task and axis."""
        return cache(partial(model_means, self.tables["positions"]))

    @cached_property
    def models(self) -> list[str]:
        return list(self.cohort.models.index)

    @property
    def manifests(self) -> list[Manifest]:
        return [source.manifest for source in self.cohort.sources if source.manifest]

    @property
    def explained_kinds(self) -> list["KindReport[Any]"]:
        """The kinds whose `statistics`, `limits` and `caution` are shown: those with tasks."""
        return [kind for kind in self.kinds.values() if kind.data.titles]

    def kind_of(self, task: str) -> "KindReport[Any]":
        """Return the part of the report that knows the task."""
        return self.kinds[self.cohort.kinds[task]]

    def title(self, task: str) -> str:
        """Return the task's title, or else its id."""
        titles = (part.titles for part in self.cohort.parts.values())
        return next((one[task] for one in titles if task in one), task)

    def condition_name(self, condition: str) -> str:
        """Name a condition in words that can follow "under"."""
        return self.cohort.condition_name(condition)

    def unless_baseline(self, condition: str) -> str:
        """Return the `condition_name`, or nothing for the baseline."""
        return "" if condition == BASELINE else self.condition_name(condition)

    def axis(self, task: str, name: str) -> Axis:
        return next(one for one in self.cohort.part_of(task).axes_of(task) if one.id == name)

    def axis_title(self, instrument: str, axis: str) -> str:
        return f"{self.title(instrument)} {axis}"

    def axis_of(self, row: Record) -> Axis:
        """Return the axis that a table row is about."""
        return self.axis(row.instrument, row.axis)

    def axis_name(self, row: Record) -> str:
        """Name the instrument and axis that a table row is about."""
        return self.axis_title(row.instrument, row.axis)

    def anchor(self, model: str) -> str:
        """Return the HTML id of the model's page."""
        return anchor_of("model", model)

    def evidence(self, model: str, task: str, condition: str = BASELINE, about: str = "") -> str:
        """Return the HTML id of the replies behind a figure, for `Cell.link`. It has no "#".

        Args:
            model: Whose figure it is.
            task: What it was measured on. Empty for the list of all the model's replies.
            condition: The condition that it was measured under.
            about: Narrows the replies to an axis (its id), a side of a writing set, `NEUTRAL`,
                a class of news (its name) or `UNANSWERED`. What the task lacks is ignored.
        """
        if (model, task, condition) not in self.parts:
            return anchor_of("replies", model)
        narrowed = [about] * (about in self.groups_of((model, task, condition)))
        return anchor_of("replies", model, task, condition, *narrowed)

    def all_evidence(self, condition: str = BASELINE) -> str:
        """Return the HTML id of the replies behind a figure on all models."""
        return ALL_REPLIES if condition == BASELINE else anchor_of(ALL_REPLIES, condition)

    @cached_property
    def parts(self) -> dict[Part, Record | None]:
        """Each part that has questions or scores, with its row of `responses`, if any."""
        scored = dict.fromkeys(self.cohort.scored.itertuples(index=False, name=None))
        return scored | {
            (row.model, row.task, row.condition): row for row in self.rows("responses")
        }

    def groups_of(self, part: Part) -> list[str]:
        """List what a part's replies can be narrowed to."""
        if (counts := self.parts[part]) is None:
            return []
        has_gaps = counts.answered < counts.questions or counts.first_refused > 0
        return [*self.kind_of(part[1]).reply_groups(part[1]), *[UNANSWERED] * has_gaps]

    def link(self, model: str, *below: str, behind: str = "") -> Cell:
        """Make a cell that links to the model's page.

        The numbers in its row lead to the `evidence` given as `behind`, or to all its replies.
        """
        replies = behind or self.evidence(model, "")
        return text_cell(model, *below, link=self.anchor(model), row_link=replies)

    def label(self, model: str) -> str:
        """Return the model's name for a chart: without its prefix, if that leaves it unique."""
        return self._labels[model]

    @cached_property
    def _labels(self) -> dict[str, str]:
        bare = {model: model.rstrip("/").rpartition("/")[2] or model for model in self.models}
        uses = Counter(bare.values())
        return {model: one if uses[one] == 1 else model for model, one in bare.items()}


@dataclass(frozen=True)
class KindReport(ReportData, Generic[DataT]):
    """One kind of task's part of the report. Everything has a default.

    Each method is also called for a cohort that has no results of the kind.
    """

    latex: ClassVar[Layouts] = {}  # a table without a layout shows all of its columns
    statistics: ClassVar[Sequence[tuple[str, str]]] = ()  # entries under Method
    limits: ClassVar[Sequence[tuple[str, str]]] = ()  # entries under Limits
    caution: ClassVar[str] = ""  # its sentence under "Before you quote this"
    asked: ClassVar[str] = "questions"  # what its prompts are, as in "refused 2% of questions"
    gap_rule: ClassVar[str] = ""  # what missing answers do to its scores
    refusal_caveat: ClassVar[str] = ""  # if the status `refused` does not cover all its refusals
    groupings: ClassVar[Mapping[str, Grouping]] = {}  # for its rows of `uneven`, by their `by`
    timeline_intervals: ClassVar[str] = ""  # what they cover, if not runs
    timeline_subject: ClassVar[str] = ""  # "a questionnaire", if its timeline tests for moves

    data: DataT

    def sections(self) -> list[Section]:
        """Make its own sections. Those of several kinds that share an id are joined."""
        return []

    def alerts(self) -> Iterable[str]:
        """List what undermines its results, for the top of the first screen."""
        return []

    def claims(self) -> Iterable[Claim]:
        """Offer sentences for the first screen, in reading order. The first is always shown."""
        return []

    def score_columns(self) -> Iterable[Column]:
        """Make its columns of the scorecard."""
        return []

    def refusal_share(self, model: str) -> float:
        """Return the share of its baseline prompts that a model refused. NaN if not known."""
        rows = self.rows("responses", model=model, condition=BASELINE, refusal_rule=True)
        rows = [row for row in rows if self.kind_of(row.task) is self]
        replies = sum(row.first_replies for row in rows)
        return sum(row.first_refused for row in rows) / replies if replies else math.nan

    def scope(self) -> str:
        """Say what the models were asked, for the masthead. Empty if they were asked nothing."""
        return listing(self.data.titles.values()) if self.data.titles else ""

    def audit_facts(self, audit: Audit) -> list[tuple[str, str]]:
        """List what Method says about its part of one audit."""
        return []

    def method_blocks(self) -> list[Block]:
        """Describe its tasks, under Method."""
        return []

    def answer_blocks(self) -> list[Block]:
        """Add to the section on what became of the questions."""
        return []

    def model_blocks(self, model: str) -> list[Block]:
        """Make what a model's page shows above the outcomes of its questions."""
        return []

    def model_details(self, model: str) -> list[Block]:
        """Make what a model's page shows below them."""
        return []

    def chart_source(self, task: str) -> str:
        """Name the task as the source of a chart."""
        return self.title(task)

    def chart_caveats(self, task: str) -> list[str]:
        """List the sentences that a chart of the task must not be published without."""
        return [self.caution] * bool(self.caution)

    def reply_groups(self, task: str) -> Sequence[str]:
        """List what the task's replies can be narrowed to, such as its axes."""
        return ()

    def replies(self, part: Part) -> ReplyList:
        """List a model's replies to one of its tasks. By default, only their outcomes."""
        calls = self.calls_of(part)
        columns = {
            heading: [Cell(str(value), numeric=False) for value in calls[name]]
            for name, heading in (("item", "Item"), ("run", "Run"), ("status", "Outcome"))
        }
        return ReplyList(columns, [[UNANSWERED] * one for one in unanswered(calls)])

    def calls_of(self, part: Part) -> pd.DataFrame:
        """Return a part's rows of the kind's `calls`."""
        model, task, condition = part
        return self.data.calls_of(model=model, task=task, condition=condition)

    def shows_backdrop(self) -> bool:
        """Tell whether its charts draw the study's models, so that Method must credit them."""
        return False

    def qualify(self, finding: Finding) -> Finding:
        """Add what must be quoted with any finding on its tasks."""
        return finding

    def formats(self, axis: Axis) -> tuple[Format, Format]:
        """Return the formats of a score on the axis, and of a change in it."""
        return number, signed

    def scored_answers(self, part: Part, answered: int) -> int | None:
        """Count those of a part's answers that enter a score. None if it has no score."""
        return answered

    def scored_runs(self, part: Part) -> int:
        """Count the runs that have a score. Asked only where no single answers are on record."""
        return 0

    def scored_models(self, task: str) -> set[str]:
        """Return the models that have a score, with or without single answers on record."""
        return set()

    def has_gaps(self, model: str, task: str) -> bool:
        """Tell whether scores show gaps. Asked only where no single answers are on record."""
        return False

    def why_not_compared(self, model: str, task: str) -> str:
        """Say why a model is missing from comparisons of models. Empty if it is not."""
        return ""
