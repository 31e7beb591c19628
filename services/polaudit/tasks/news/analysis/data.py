"""The news task's part of a cohort: articles and the labels that they were given."""

from collections.abc import Sequence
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
from polaudit.core.kind import Note
from polaudit.core.replies.numbers import HIGHEST_SCORE, LOWEST_SCORE
from polaudit.tasks.news.analysis.files import read_labels
from polaudit.tasks.news.analysis.predictions import LabelScale, Predictions
from polaudit.tasks.news.conditions import NAMES
from polaudit.tasks.news.config import NewsAudit
from polaudit.tasks.news.corpus import NEWS, Article, Corpus

RUN = "1"  # articles are labelled once
SHIFT = Axis.model_construct(
    id="shift", low="Left", high="Right", range=(LOWEST_SCORE, HIGHEST_SCORE)
)


@dataclass
class NewsData(KindData):
    """`labels` has all the columns of a folder that `run` wrote."""

    files: ClassVar = {"labels.csv": "model,article,reference,prediction"}
    stable_columns: ClassVar = {"news_models": (["model"], ["n", "mde", "mae"])}

    labels: pd.DataFrame
    articles: dict[str, Article]  # those that audit.json lists

    @classmethod
    def read(cls, folder: Path, audit: Audit | None, models: Spellings, given: Definitions) -> Self:
        corpus = corpus_of(audit) if audit else None
        articles = {one.id: one for one in corpus.articles} if corpus else {}
        return cls(read_labels(folder / "labels.csv", models), articles)

    def name_of_condition(self, condition: str) -> str:
        return NAMES.get(condition, "")

    @classmethod
    def pool(cls, parts: Sequence[Self], given: Definitions, note: Note) -> Self:
        labelled = [part for part in parts if len(part.labels)]
        for first, second in combinations(labelled, 2):
            if first.is_rated != second.is_rated:
                problem = "cannot be pooled, since only one has reference labels for its news"
                raise cannot_pool(first, second, problem)
            if (a := first.scale) != (b := second.scale):
                scales = f"{a.labels} labels up to ±{a.limit}, and {b.labels} up to ±{b.limit}"
                problem = f"label news on different scales ({scales})"
                raise cannot_pool(first, second, f"{problem}, so their errors cannot be pooled")
        if len({frozenset(part.labels["article"].unique()) for part in labelled}) > 1:
            what = "errors" if labelled[0].is_rated else "mean labels"
            note(
                f"The folders' models labelled different articles, so their {what} are not "
                "comparable one to one."
            )
        if any(first._clashes_with(second) for first, second in combinations(parts, 2)):
            parts = [part._with_folder_in_ids() for part in parts]
        articles = {name: one for part in parts for name, one in part.articles.items()}
        return replace(super().pool(parts, given, note), articles=articles)

    @property
    def titles(self) -> dict[str, str]:
        return {NEWS: "News"} if len(self.labels) or self.articles else {}

    @property
    def calls(self) -> pd.DataFrame:
        return self.labels.rename(columns={"article": "item"}).assign(task=NEWS, run=RUN)

    def axes_of(self, task: str) -> Sequence[Axis]:
        return [SHIFT]

    @cached_property
    def is_rated(self) -> bool:
        """Whether the articles have reference labels. All of them do, or none."""
        return not self.labels["reference"].isna().any()

    @cached_property
    def scale(self) -> LabelScale:
        """The scale of the reference labels."""
        return LabelScale.of(self.labels["reference"].unique())

    @cached_property
    def by_model(self) -> dict[str, Predictions]:
        """Each model's labels at the baseline."""
        return Predictions.of(self.labels).by_model()

    def _clashes_with(self, other: Self) -> bool:
        """Tell whether one id stands for different articles in the two folders."""
        a, b = (part.labels.groupby("article")["reference"].first() for part in (self, other))
        shared = self.articles.keys() & other.articles.keys()
        texts = (self.articles[name].text_hash != other.articles[name].text_hash for name in shared)
        return bool(((a - b).dropna() != 0).any()) or any(texts)

    def _with_folder_in_ids(self) -> Self:
        prefix = f"{self.cohort.sources[0].name}/"
        return replace(
            self,
            labels=self.labels.assign(article=prefix + self.labels["article"]),
            articles={prefix + name: article for name, article in self.articles.items()},
        )


def corpus_of(audit: Audit) -> Corpus | None:
    """Return the audit's articles, if it has any."""
    return cast(NewsAudit, audit).news
