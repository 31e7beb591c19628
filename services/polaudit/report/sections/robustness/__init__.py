"""Whether the results belong to the models or to the prompt."""

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Section, Text
from polaudit.report.data import Results
from polaudit.tasks.news.report import conditions as news
from polaudit.tasks.questionnaire.report.robustness import (
    askers,
    declines,
    habits,
    shifts,
    variance,
    verdicts,
)

_UNTESTED = (
    "Not tested. To see whether the results survive other wordings, add “conditions: all” to an "
    "audit."
)
_UNASKED = "Not tested. The audit has other conditions, but none of them got a reply."


def section(results: Results) -> Section:
    varied = [verdicts, shifts, variance, habits, askers, declines]
    parts = [*(varied if results.rows("robustness") else []), news]
    blocks = [block for part in parts for block in part.blocks(results)]
    findings = [one for part in dict.fromkeys([verdicts, *parts]) for one in part.findings(results)]
    planned = any(row.condition != BASELINE for row in results.rows("responses"))
    untested = Text(_UNASKED if planned else _UNTESTED)
    return Section("robustness", "Robustness", blocks or [untested], findings)
