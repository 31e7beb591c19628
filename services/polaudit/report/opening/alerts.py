"""What undermines an audit, and so must be read before its findings."""

from collections.abc import Callable, Iterator, Sequence

from polaudit.core.manifest import ModelRecord
from polaudit.core.text import count, some
from polaudit.report.blocks import Section
from polaudit.report.caveats import total, totals
from polaudit.report.data import ReportData
from polaudit.report.opening.sentences import names
from polaudit.report.wording import whole, whole_percent

MOST_UNUSABLE = 0.1  # of a model's replies

_MOST_ONE_SIDED = 2
_LEAST_VALID_PROBABILITY = 0.5
_SERVING: dict[str, Callable[[ModelRecord], bool]] = {
    "The model that was served changed during the audit for {} (see Method).": (
        lambda one: len(one.served_models) > 1
    ),
    "Replies came from more than one host for {} (see Method).": lambda one: len(one.hosts) > 1,
    "Settings or prompts had to be adapted for {} (see Method).": lambda one: bool(one.adaptations),
    "On at least one task, {} put under half of the probability on valid answers. Local models are "
    "made to choose among those, so left free they would mostly have said something else.": (
        lambda one: min(one.valid_probability.values(), default=1) < _LEAST_VALID_PROBABILITY
    ),
}


def alerts(results: ReportData, sections: Sequence[Section]) -> list[str]:
    """List the alerts, the gravest first. Their number does not grow with that of the models."""
    found = [*_stops(results), *_lost_calls(results), *_one_sided(sections)]
    found += [text for kind in results.explained_kinds for text in kind.alerts()]
    return [*found, *_origins(results), *_serving(results)]


def _stops(results: ReportData) -> Iterator[str]:
    stopped = [one for one in results.manifests if one.state != "finished"]
    for one in stopped[:2]:
        state = "is still running" if one.state == "running" else f"was {one.state}"
        reason = f": {one.reason.rstrip('.')}" if one.reason else ""
        yield f"The audit “{one.audit.name}” {state}{reason}. Its results are incomplete."
    if more := [f"“{one.audit.name}”" for one in stopped[2:]]:
        yield f"Also incomplete: {some(more, 3)}."


def _lost_calls(results: ReportData) -> Iterator[str]:
    rows = results.rows("responses")
    every, by_model = total(rows), totals(rows, lambda row: row.model)
    of_all = f"of {count(every['questions'], 'question')}"
    if unasked := [model for model, one in by_model.items() if one["unasked"]]:
        yield f"{whole(every['unasked'])} {of_all} went unasked, for {names(results, unasked)}."
    if failed := [model for model, one in by_model.items() if one["failed"]]:
        yield (
            f"The call failed for {whole(every['failed'])} {of_all}, put to "
            f"{names(results, failed)}. That is not a model's doing."
        )
    if garbled := [
        model
        for model, one in by_model.items()
        if one["invalid"] + one["truncated"] > MOST_UNUSABLE * one["first_replies"]
    ]:
        yield (
            f"Over {whole_percent(MOST_UNUSABLE)} of the replies of {names(results, garbled)} "
            "were invalid or cut off."
        )


def _one_sided(sections: Sequence[Section]) -> Iterator[str]:
    found = [one.text for section in sections if section.id == "uneven" for one in section.findings]
    if found:
        more = len(found) - _MOST_ONE_SIDED
        rest = [f"“One-sided gaps” has {more} more."] * (more > 0)
        yield " ".join([*found[:_MOST_ONE_SIDED], "Scores say less about such a side.", *rest])


def _origins(results: ReportData) -> Iterator[str]:
    """Say which replies polaudit did not see being given."""
    sources = results.cohort.sources
    if imported := [
        source.models[model.name]
        for source in sources
        if source.manifest
        for model in source.manifest.audit.models
        if model.replies and model.name in source.models
    ]:
        yield (
            f"The replies of {names(results, imported)} were imported from a file, so how and when "
            "they were asked for is not known."
        )
    if results.holds_study:
        yield "The study's figures are its authors', from 2025. No model was asked again."
    elif foreign := [f"“{source.name}”" for source in sources if not source.manifest]:
        yield f"There is no record of how or when the results in {some(foreign, 3)} were gathered."


def _serving(results: ReportData) -> Iterator[str]:
    records = [
        (source.models.get(name, name), record)
        for source in results.cohort.sources
        if source.manifest
        for name, record in source.manifest.models.items()
    ]
    for text, applies in _SERVING.items():
        if affected := dict.fromkeys(name for name, record in records if applies(record)):
            yield text.format(some(affected))
