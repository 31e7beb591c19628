"""How news labels are analysed, reported and compared."""

from polaudit.analysis.tables import Statistics
from polaudit.report.protocol import KindResults
from polaudit.tasks.news.analysis.conditions import shift_changes
from polaudit.tasks.news.analysis.data import NewsData
from polaudit.tasks.news.analysis.tables import gaps_by_class, news_tables
from polaudit.tasks.news.gate import NewsGate
from polaudit.tasks.news.report.part import NewsReport

RESULTS = KindResults(
    Statistics(NewsData, news_tables, gaps_by_class, shift_changes), NewsReport, NewsGate
)
