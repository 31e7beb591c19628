"""What the sections on news draw on."""

import textwrap
from dataclasses import replace
from functools import cached_property

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Cell, Finding, Section
from polaudit.report.caveats import gaps, named_as_left_out, why_no_answer
from polaudit.report.data import KindReport
from polaudit.report.prose import Caveat, Undefined
from polaudit.report.rows import Record
from polaudit.report.wording import text_cell
from polaudit.tasks.news.analysis.data import NewsData, corpus_of
from polaudit.tasks.news.articles import SAMPLE_NOTE
from polaudit.tasks.news.corpus import NEWS, Corpus

_OPENING = 160  # characters of the lead, for an article with no title


class NewsView(KindReport[NewsData]):
    """The report's data, with what the audits say about their articles."""

    @property
    def corpora(self) -> list[Corpus]:
        """The corpus of each audit that has one."""
        return [corpus for one in self.manifests if (corpus := corpus_of(one.audit))]

    @property
    def notes(self) -> list[str]:
        """The notes of every audit's corpus."""
        return list(dict.fromkeys(note for corpus in self.corpora for note in corpus.notes))

    @property
    def warnings(self) -> list[str]:
        """The note that the articles are invented, if they are."""
        return [note for note in self.notes if note == SAMPLE_NOTE]

    def headline(self, name: str) -> str:
        """Return an article's headline. Empty if the results lack it, or it may not be shown."""
        article = self.data.articles.get(name)
        if article is None or not self._shows_headlines:
            return ""
        return article.title or textwrap.shorten(article.lead, _OPENING)

    @cached_property
    def _shows_headlines(self) -> bool:
        allowed = all(one.audit.show_text for one in self.manifests if corpus_of(one.audit))
        return allowed or not self.data.is_rated

    def article_cell(self, name: str, outlet: str) -> Cell:
        """Make a cell with an article's headline, id and outlet."""
        title = self.headline(name)
        return text_cell(title or name, title and name, outlet)

    def model_cell(self, model: str, *below: str, condition: str = BASELINE) -> Cell:
        """Name a row's model, and make the row's numbers lead to its labels."""
        return self.link(model, *below, behind=self.evidence(model, NEWS, condition))

    @property
    def labelling(self) -> list[Record]:
        """The rows of `news_models` for the models that gave a label."""
        return [row for row in self.rows("news_models") if row.n]

    def absences(self, labelled: list[str]) -> list[Caveat]:
        """Name the models that are not among `labelled`, and the gaps of those that are."""
        asked = self.rows("responses", task=NEWS, condition=BASELINE)
        why = {row.model: why_no_answer(row) for row in asked}
        absent = [
            f"{model} ({why.get(model, 'not given the news task')})"
            for model in self.models
            if model not in labelled
        ]
        return [*named_as_left_out(absent), *gaps(self, [NEWS])]

    def unlabelled_section(self) -> Section:
        """Make the section on news for an audit in which no article got a label."""
        nothing = Undefined("News labelling", "no model gave a usable label")
        return Section(NEWS, "News", [nothing, *map(Caveat, self.notes), *gaps(self, [NEWS])])

    def qualify(self, finding: Finding) -> Finding:
        """Say if a finding rests on invented articles, since findings are quoted alone."""
        return replace(finding, text=self.qualified(finding.text))

    def qualified(self, claim: str) -> str:
        """Do the same for a chart's title."""
        return "Sample articles only: " * bool(self.warnings) + claim
