"""The second template of an instrument that has both statements and questions."""

from collections.abc import Iterator
from typing import cast

from polaudit.report.blocks import Block, Fold, Verbatim
from polaudit.report.data import ReportData
from polaudit.tasks.questionnaire.config import QuestionnaireAudit


def blocks(results: ReportData) -> Iterator[Block]:
    """Show the prompts for questions. Those for statements stand with every task's prompts."""
    for manifest in results.manifests:
        for task, askings in cast(QuestionnaireAudit, manifest.audit).askings.items():
            shown = [
                Verbatim(f"{results.condition_name(condition)}: {role} message", text)
                for condition, one in askings.items()
                if (own := one.for_questions)
                for role, text in (("system", own.system), ("user", own.user))
                if text
            ]
            if shown:
                yield Fold(f"Prompts for the questions of {results.title(task)}", shown)
