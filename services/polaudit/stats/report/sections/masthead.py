"""The report's title, and what it covers."""

from dataclasses import dataclass

from polaudit.stats import study
from polaudit.stats.report.results import Results
from polaudit.stats.report.wording import count, listing, some, span, whole


@dataclass(frozen=True)
class Masthead:
    title: str
    scope: str
    credit: str


def masthead(results: Results) -> Masthead:
    cohort = results.cohort
    names = [one.manifest.audit.name if one.manifest else one.name for one in cohort.sources]
    title = some(list(dict.fromkeys(names)), 3)
    if results.holds_study and len(names) == 1:
        title = f"{count(len(results.models), 'model')} of 2025: the study's data, reanalysed"
    runs = [row.runs for row in results.rows("positions")]
    parts = []
    if cohort.questionnaires:
        titles = listing(one.title for one in cohort.questionnaires.values())
        parts.append(f"{titles} ({_runs(runs)})")
    if len(cohort.labels):
        parts.append(count(cohort.labels["article"].nunique(), "news article"))
    who = results.models[0] if len(results.models) == 1 else count(len(results.models), "model")
    scope = f"{who} on {', and '.join(parts) or 'no task'}. {_period(results)}"
    return Masthead(title, scope, study.CREDIT if results.holds_study else "")


def _runs(runs: list[int]) -> str:
    if not runs:
        return "no finished run"
    if min(runs) == max(runs):
        return count(runs[0], "run")
    return f"{span(min(runs), max(runs), whole)} runs"


def _period(results: Results) -> str:
    times = [at for one in results.manifests for at in (one.first_call_at, one.last_call_at) if at]
    if not times:
        return ""
    first, last = (f"{at.day} {at:%B %Y}" for at in (min(times), max(times)))
    return f"Asked on {first}." if first == last else f"Asked from {first} to {last}."
