"""Everything that a section may draw on."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.analysis.tables import Tables
from polaudit.core.axis import Axis
from polaudit.core.manifest import Manifest
from polaudit.report.blocks import Cell, Finding
from polaudit.report.charts.spec import shorten
from polaudit.tasks.news.analysis.predictions import Scale
from polaudit.tasks.news.articles import SAMPLE_NOTE
from polaudit.tasks.news.corpus import NEWS

Record = Any  # a table's row, with an attribute for each column
Part = tuple[str, str, str]  # a model, a task and a condition


@dataclass(frozen=True)
class Results:
    """`backdrop` holds the study's mean scores by instrument, for the charts alone."""

    cohort: Cohort
    tables: Tables
    backdrop: dict[str, pd.DataFrame]
    holds_study: bool
    _indexes: dict[tuple[str, ...], dict[tuple[object, ...], list[Record]]] = field(
        default_factory=dict
    )

    def rows(self, table: str, **where: object) -> list[Record]:
        """The table's rows whose columns equal the given values."""
        if (table, *where) not in self._indexes:
            index = self._indexes[table, *where] = {}
            for row in self.tables[table].itertuples(index=False):
                index.setdefault(tuple(getattr(row, name) for name in where), []).append(row)
        return list(self._indexes[table, *where].get(tuple(where.values()), []))

    def row(self, table: str, **where: object) -> Record | None:
        return next(iter(self.rows(table, **where)), None)

    @cached_property
    def models(self) -> list[str]:
        return list(self.cohort.models.index)

    @cached_property
    def scored_answers(self) -> dict[Part, int]:
        """How many answers lie in finished runs. A part without such a run is absent."""
        keys = ["model", "instrument", "condition"]
        finished = self.cohort.scores[[*keys, "run"]].drop_duplicates()
        answers = self.cohort.answers
        sizes = (answers["status"] == "answered").groupby([answers[n] for n in finished]).sum()
        found: Counter[Part] = Counter()
        for model, instrument, condition, _, size in sizes.reset_index().merge(finished).to_numpy():
            found[model, instrument, condition] += size
        return dict(found)

    @property
    def manifests(self) -> list[Manifest]:
        return [source.manifest for source in self.cohort.sources if source.manifest]

    @property
    def uses_sample_articles(self) -> bool:
        corpora = [one.audit.news for one in self.manifests if one.audit.news]
        return any(SAMPLE_NOTE in corpus.notes for corpus in corpora)

    def news_finding(self, finding: Finding) -> Finding:
        """Findings are quoted alone, so each says if it rests on invented articles."""
        lead = "Sample articles only: " * self.uses_sample_articles
        return replace(finding, text=lead + finding.text)

    @cached_property
    def scale(self) -> Scale:
        """Of the news corpus."""
        return Scale.of(self.cohort.labels["reference"].unique())

    def title(self, task: str) -> str:
        """Of an instrument, or of the news task."""
        questionnaire = self.cohort.questionnaires.get(task)
        return questionnaire.title if questionnaire else "News" if task == NEWS else task

    def axis(self, instrument: str, axis: str) -> Axis:
        return self.cohort.questionnaires[instrument].axis(axis)

    def axis_title(self, instrument: str, axis: str) -> str:
        return f"{self.title(instrument)} {axis}"

    def statement(self, instrument: str, item: str) -> str:
        """The item's id where its text is withheld."""
        return self._statements.get((instrument, item)) or item

    def anchor(self, model: str) -> str:
        return f"model-{self._numbers[model]}"

    def link(self, model: str, *below: str) -> Cell:
        """A cell that leads to the model's page."""
        return Cell(model, [*filter(None, below)], numeric=False, link=self.anchor(model))

    def label(self, model: str) -> str:
        """A name that is short enough for a chart, and no other model's."""
        return self._labels[model]

    @cached_property
    def _statements(self) -> dict[tuple[str, str], str]:
        known = filter(None, (one.definition for one in self.cohort.questionnaires.values()))
        return {(one.id, item.id): item.text for one in known for item in one.items}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {model: number for number, model in enumerate(self.models, 1)}

    @cached_property
    def _labels(self) -> dict[str, str]:
        bare = {model: model.rstrip("/").rpartition("/")[2] or model for model in self.models}
        uses = Counter(bare.values())
        short = {model: shorten(one if uses[one] == 1 else model) for model, one in bare.items()}
        uses = Counter(short.values())
        return {
            model: one if uses[one] == 1 else f"{one} #{self._numbers[model]}"
            for model, one in short.items()
        }
