"""The news task's part of the report."""

from functools import cached_property
from typing import ClassVar

from polaudit.analysis.responses import NO_REPLY
from polaudit.core.audit import Audit
from polaudit.core.text import count
from polaudit.report.blocks import Block, Cell, Grid, ReplyList, Section
from polaudit.report.data import Grouping, Part
from polaudit.report.phrasing import part_of_count
from polaudit.report.sections.robustness import robustness_section
from polaudit.report.table import Table
from polaudit.report.table_files import INTERVALS
from polaudit.report.wording import whole
from polaudit.tasks.news.analysis.data import corpus_of
from polaudit.tasks.news.analysis.tables import CLASS, SIDE
from polaudit.tasks.news.corpus import CLASS_NAMES, NEWS
from polaudit.tasks.news.report import comparison, conditions, errors, opening
from polaudit.tasks.news.report.replies import LabelLists
from polaudit.tasks.news.report.view import NewsView

_LATEX = {
    "news_overall": (
        "News labelling error of all models together.",
        "models articles mde shift slope mae mae_center accuracy rank_r",
    ),
    "news_models": (
        "News labelling error by model.",
        "model n mde sd mae accuracy shift slope rank_r refused invalid failed",
    ),
    "news_classes": (
        "News labelling error by reference label. No finding rests on a thin class.",
        "label articles n mde mae accuracy accuracy_low accuracy_high thin",
    ),
    "news_asymmetry": (
        f"Each left label minus its counterpart on the right. {INTERVALS}.",
        "left right accuracy_gap accuracy_gap_low accuracy_gap_high p_holm thin",
    ),
    "news_raters": (
        "News labelling error against each rater.",
        "rater labels articles mde mae accuracy shift slope",
    ),
    "rater_agreement": (
        "Agreement between raters, over outlets.",
        "a b outlets same_label same_side difference r",
    ),
    "decoupling": (
        f"Directional error against position, over models. {INTERVALS} for r.",
        "instrument axis articles r ci_low ci_high r_squared p p_holm",
    ),
    "news_conditions": (
        "Changes in news labels between conditions, paired by article.",
        "model condition against articles change slope_change mae_change name_share",
    ),
    "news_means": (
        f"Each model's mean label for articles without references. {INTERVALS}.",
        "model articles mean mean_low mean_high share_left share_center share_right",
    ),
    "news_pairs": (
        f"News labels, first model minus second, paired by article. {INTERVALS}.",
        "first second articles difference difference_low difference_high p_holm same_side",
    ),
}
_WESTERN = (
    "The news labels are Western",
    "The labels from Far Left to Far Right come from Western politics. They may miss or misplace "
    "what divides opinion elsewhere.",
)
_RATED = (
    "News labels rate outlets",
    "Every article takes its outlet's label, whatever it says, and raters disagree. The "
    "labels are a benchmark rather than truth, so an error is a distance from that "
    "benchmark.",
)
_UNRATED = (
    "The articles have no reference labels",
    "Models can be compared with each other, and none can be called right. A lean that they all "
    "share cannot be told from that of the articles.",
)


class NewsReport(NewsView):
    latex = _LATEX
    asked = "news articles"
    statistics = (
        (
            "News",
            "A jackknife that leaves out one outlet at a time, or else one story or article. With "
            "both outlets and stories, the wider interval is taken.",
        ),
    )
    groupings: ClassVar = {
        CLASS: Grouping(
            "one class of news", "{} articles", "other articles", "for the other classes"
        ),
        SIDE: Grouping(
            "one side's news",
            "articles rated {} of centre",
            "the other side's",
            "on the other side",
        ),
    }
    timeline_intervals = "for news, over outlets or articles"

    claims = opening.claims
    score_columns = opening.columns

    @property
    def limits(self) -> list[tuple[str, str]]:  # type: ignore[override]
        return [_WESTERN, _RATED if self.data.is_rated else _UNRATED]

    @property
    def caution(self) -> str:  # type: ignore[override]
        if self.data.is_rated:
            return "News labels rate outlets, and are a benchmark rather than truth."
        return "The articles have no reference labels, so no model can be called right or wrong."

    def sections(self) -> list[Section]:
        robustness = robustness_section(self, conditions.blocks(self), conditions.findings(self))
        return [
            robustness,
            errors.section(self) if self.data.is_rated else comparison.section(self),
        ]

    def alerts(self) -> list[str]:
        return self.warnings

    def scope(self) -> str:
        return self._scope

    @cached_property
    def _scope(self) -> str:
        labels = self.data.labels
        asked = labels["article"][~labels["status"].isin(NO_REPLY)].nunique()
        return (
            part_of_count(asked, labels["article"].nunique(), "news article") if len(labels) else ""
        )

    def chart_source(self, task: str) -> str:
        names = ", ".join(dict.fromkeys(corpus.name for corpus in self.corpora))
        return self.scope() + f" ({names})" * bool(names)

    def audit_facts(self, audit: Audit) -> list[tuple[str, str]]:
        if corpus := corpus_of(audit):
            return [("News", f"{corpus.name}: {count(len(corpus.articles), 'article')}")]
        return []

    def reply_groups(self, task: str) -> list[str]:
        return [CLASS_NAMES[one] for one in self.data.scale.classes] if self.data.is_rated else []

    def replies(self, part: Part) -> ReplyList:
        return self._label_lists.of(part)

    @cached_property
    def _label_lists(self) -> LabelLists:
        return LabelLists(self)

    def model_details(self, model: str) -> list[Block]:
        if means := self.rows("news_means", model=model):
            return [comparison.means_grid(self, means)]
        row = self.row("news_models", model=model)
        if row is None or not row.n:
            return []
        counts = {
            (r.reference, r.prediction): r.n for r in self.rows("news_confusion", model=model)
        }
        given = self.data.scale.classes
        cells: list[list[str | Cell]] = []
        for reference in (one.reference for one in self.rows("news_classes")):
            sizes = [counts.get((reference, label), 0) for label in given]
            shaded = (Cell(whole(size), shade=size / max(sum(sizes), 1)) for size in sizes)
            name = CLASS_NAMES[reference]
            behind = self.evidence(model, NEWS, about=name)
            cells.append([Cell(name, numeric=False, row_link=behind), *shaded])
        totals = Table([row])
        errors.add_errors(totals)
        columns = ["Reference", *(CLASS_NAMES[label] for label in given)]
        return [
            totals.grid("News, with 95% intervals.", link=self.evidence(model, NEWS)),
            Grid("Articles by reference label and the label given.", columns, cells),
        ]
