"""The report's title, and what it covers."""

from dataclasses import dataclass

from polaudit.core.text import count, some
from polaudit.report import study
from polaudit.report.caveats import totals
from polaudit.report.credits import period
from polaudit.report.data import ReportData
from polaudit.report.phrasing import part_of_count


@dataclass(frozen=True)
class Masthead:
    title: str
    scope: str
    credit: str


def masthead(results: ReportData) -> Masthead:
    cohort = results.cohort
    names = [one.manifest.audit.name if one.manifest else one.name for one in cohort.sources]
    title = some(list(dict.fromkeys(names)), 3)
    if results.holds_study and len(names) == 1:
        title = f"{count(len(results.models), 'model')} of 2025: the study's data, reanalysed"
    parts = filter(None, (kind.scope() for kind in results.kinds.values()))
    by_model = totals(results.rows("responses"), lambda row: row.model)
    silent = sum(not counts["first_replies"] for counts in by_model.values())
    size = len(results.models)
    who = part_of_count(size - silent, size, "model")
    if size == 1:
        title, who = (
            results.models[0],
            "One model" + f", in “{title}”," * (title != results.models[0]),
        )
    scope = f"{who} on {', and '.join(parts) or 'no task'}. {period(results.manifests)}"
    return Masthead(title, scope, study.CREDIT if results.holds_study else "")
