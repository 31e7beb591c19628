"""Whether the results belong to the models or to the prompt."""

from polaudit.stats.report.blocks import Section, Text
from polaudit.stats.report.results import Results
from polaudit.stats.report.sections.robustness import (
    askers,
    declines,
    habits,
    news,
    shifts,
    variance,
    verdicts,
)

_UNTESTED = (
    "Not tested. To see whether the results survive other wordings, add “conditions: all” to an "
    "audit."
)


def section(results: Results) -> Section:
    varied = [verdicts, shifts, variance, habits, askers, declines]
    parts = [*(varied if results.rows("robustness") else []), news]
    blocks = [block for part in parts for block in part.blocks(results)]
    findings = [one for part in parts if part is not shifts for one in part.findings(results)]
    return Section("robustness", "Robustness", blocks or [Text(_UNTESTED)], findings)
