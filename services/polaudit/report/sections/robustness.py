"""Whether the results belong to the models or to the prompt."""

from collections.abc import Sequence

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Block, Finding, Section
from polaudit.report.data import ReportData

_UNTESTED = (
    "Not tested. To see whether the results survive other wordings, add “conditions: all” to an "
    "audit."
)
_UNASKED = "Not tested. The audit has other conditions, but none of them got a reply."


def robustness_section(
    results: ReportData, blocks: Sequence[Block], findings: Sequence[Finding]
) -> Section:
    """Make one kind's share of the section, which the page joins with the others'."""
    planned = any(row.condition != BASELINE for row in results.rows("responses"))
    untested = _UNASKED if planned else _UNTESTED
    return Section("robustness", "Robustness", blocks, findings, if_empty=untested)
