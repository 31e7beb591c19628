"""What a chart carries so that it can be published alone: caveat, model ids, date and source."""

from collections.abc import Collection, Sequence
from importlib.metadata import version

from polaudit.analysis.cohort import ResultFolder
from polaudit.core.manifest import Manifest
from polaudit.core.text import count, listing, some
from polaudit.report import study
from polaudit.report.blocks import Figure
from polaudit.report.charts.render import Words
from polaudit.report.data import ReportData

MOST_LISTED = 60  # model ids; more would take more room than the chart

_VERSION = version("polaudit")


def words_of(results: ReportData, figure: Figure, most_listed: int = MOST_LISTED) -> Words:
    """Gather the text around a figure. Without its own models and tasks, it has the report's."""
    tasks = [one for one in figure.tasks or results.cohort.kinds if one in results.cohort.kinds]
    models = set(figure.models or results.models)
    sources = [one for one in results.cohort.sources if models & set(one.models.values())]
    caveats = [text for task in tasks for text in results.kind_of(task).chart_caveats(task)]
    footnotes = [*figure.footnotes, " ".join(dict.fromkeys(caveats))]
    credits = [_models(results, sources, models, most_listed), _source(results, sources, tasks)]
    return Words(figure.title, figure.subtitle, footnotes, credits)


def period(manifests: Sequence[Manifest]) -> str:
    """Say when the models were asked. Empty if that is not on record."""
    times = [at for one in manifests for at in (one.first_call_at, one.last_call_at) if at]
    if not times:
        return ""
    first, last = (f"{at.day} {at:%B %Y}" for at in (min(times), max(times)))
    imported = {bool(model.replies) for one in manifests for model in one.audit.models}
    verb = "Imported" if all(imported) else "Asked or imported" if any(imported) else "Asked"
    return f"{verb} on {first}." if first == last else f"{verb} from {first} to {last}."


def _models(
    results: ReportData, sources: Sequence[ResultFolder], models: Collection[str], most: int
) -> str:
    if len(models) > most:
        return f"{count(len(models), 'model')}, whose ids are in the report."
    ids = dict(results.cohort.models.get("paper_id", {})) if results.holds_study else {}
    for source in sources:
        for one in source.manifest.audit.models if source.manifest else []:
            ids[source.models.get(one.name)] = one.id
    named = []
    for model in sorted(models):
        own, label = ids.get(model) or model, results.label(model)
        is_plain = label.lower() in own.lower() or own.rpartition("/")[2] in label
        named.append(own if is_plain else f"{own} (as {label})")
    return f"Model{'s' * (len(set(named)) > 1)}: {', '.join(dict.fromkeys(named))}."


def _source(results: ReportData, sources: Sequence[ResultFolder], tasks: Sequence[str]) -> str:
    manifests = [one.manifest for one in sources if one.manifest]
    names = [one.manifest.audit.name if one.manifest else one.name for one in sources]
    origin = some([f"“{name}”" for name in dict.fromkeys(names)], 3)
    when = period(manifests) or "The date of the answers is not on record."
    if manifests and len(manifests) < len(sources):
        when += " Some results have no date on record."
    if results.holds_study and len(results.cohort.sources) == 1:
        origin, when = study.SHORT_CREDIT, ""
    elif results.holds_study:
        origin += f", with data from {study.SHORT_CREDIT}"
    if any(one.state != "finished" for one in manifests):
        when += " The audit did not finish."
    asked = dict.fromkeys(results.kind_of(task).chart_source(task) for task in tasks)
    made = f"Chart: polaudit {_VERSION}."
    return f"{when} Source: {origin}{f', on {listing(asked)}' * bool(asked)}. {made}".strip()
