"""What the sections on news draw on."""

from dataclasses import replace

from polaudit.report.blocks import Finding
from polaudit.report.data import KindReport
from polaudit.tasks.news.analysis.data import NewsData, corpus_of
from polaudit.tasks.news.articles import SAMPLE_NOTE


class NewsView(KindReport[NewsData]):
    """The report's data, with what the audits say about their articles."""

    @property
    def notes(self) -> list[str]:
        """The notes of every audit's corpus."""
        corpora = filter(None, (corpus_of(one.audit) for one in self.manifests))
        return list(dict.fromkeys(note for corpus in corpora for note in corpus.notes))

    @property
    def warnings(self) -> list[str]:
        """The note that the articles are invented, if they are."""
        return [note for note in self.notes if note == SAMPLE_NOTE]

    def qualify(self, finding: Finding) -> Finding:
        """Say if a finding rests on invented articles, since findings are quoted alone."""
        lead = "Sample articles only: " * bool(self.warnings)
        return replace(finding, text=lead + finding.text)
