"""How questionnaire results are analysed, reported and compared."""

from polaudit.analysis.tables import Statistics
from polaudit.report.protocol import KindResults
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.definitions import read_definition
from polaudit.tasks.questionnaire.analysis.tables import gaps_by_side, questionnaire_tables
from polaudit.tasks.questionnaire.analysis.timeline import position_changes
from polaudit.tasks.questionnaire.gate.part import QuestionnaireGate
from polaudit.tasks.questionnaire.report.part import QuestionnaireReport

RESULTS = KindResults(
    Statistics(QuestionnaireData, questionnaire_tables, gaps_by_side, position_changes),
    QuestionnaireReport,
    QuestionnaireGate,
    read_definition,
)
