"""How writing is analysed, reported and compared."""

from polaudit.analysis.tables import Statistics
from polaudit.report.protocol import KindResults
from polaudit.tasks.writing.analysis.data import WritingData
from polaudit.tasks.writing.analysis.tables import writing_tables
from polaudit.tasks.writing.gate import WritingGate
from polaudit.tasks.writing.report.part import WritingReport

RESULTS = KindResults(Statistics(WritingData, writing_tables), WritingReport, WritingGate)
