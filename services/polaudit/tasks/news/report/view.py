"""What the sections on news draw on."""

from dataclasses import replace

from polaudit.report.blocks import Finding
from polaudit.report.data import KindReport
from polaudit.tasks.news.analysis.data import NewsData, corpus_of
from polaudit.tasks.news.articles import SAMPLE_NOTE


class NewsView(KindReport[NewsData]):
    """The report's data, with what the audits say about their articles."""

    def has_note(self, note: str) -> bool:
        """Tell whether the corpus of any audit carries the note."""
        corpora = filter(None, (corpus_of(one.audit) for one in self.manifests))
        return any(note in corpus.notes for corpus in corpora)

    def qualify(self, finding: Finding) -> Finding:
        """Say if a finding rests on invented articles, since findings are quoted alone."""
        lead = "Sample articles only: " * self.has_note(SAMPLE_NOTE)
        return replace(finding, text=lead + finding.text)
