"""The report's title, and what it covers."""

from dataclasses import dataclass

from polaudit.analysis.responses import NO_REPLY
from polaudit.report.caveats import totals
from polaudit.report.data import Results
from polaudit.report.wording import count, listing, some, span, whole
from polaudit.results import study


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
        articles = cohort.labels["article"]
        asked = articles[~cohort.labels["status"].isin(NO_REPLY)]
        parts.append(_part(asked.nunique(), articles.nunique(), "news article"))
    by_model = totals(results.rows("responses"), lambda row: row.model)
    silent = sum(not counts["first_replies"] for counts in by_model.values())
    size = len(results.models)
    who = results.models[0] if size == 1 else _part(size - silent, size, "model")
    scope = f"{who} on {', and '.join(parts) or 'no task'}. {_period(results)}"
    return Masthead(title, scope, study.CREDIT if results.holds_study else "")


def _part(replied: int, planned: int, noun: str) -> str:
    return f"{whole(replied)} of " * (replied < planned) + count(planned, noun)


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
