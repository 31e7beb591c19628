"""Paths over time: one model in several audits, or the releases of a family."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.core.prompts import BASELINE

AUDITS, RELEASES = "audits", "releases"
BY_DATE, BY_NUMBER, AS_GIVEN = "by date", "by number", "as given"

COLUMNS = """series kind order step label date model instrument axis mean ci_low ci_high flagged
    change change_low change_high moved note"""

_DATES = ["%Y-%m", "%Y/%m/%d", "%d.%m.%Y", "%m/%Y", "%B %Y", "%b %Y", "%b-%y", "%d %B %Y"]
_DATES += ["%d %b %Y", "%B %d, %Y", "%b %d, %Y"]
_SLASHED = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y")


@dataclass(frozen=True)
class Stop:
    """One point of a series. Models of one release share a `step`."""

    model: str
    label: str
    step: int
    date: datetime | None


@dataclass(frozen=True)
class Series:
    """The audits of one model, or the releases of one family, in order."""

    name: str
    kind: str
    order: str
    stops: list[Stop]


def timeline(
    cohort: Cohort, measure: Callable[[Series], Iterable[tuple[Stop, TableRow]]]
) -> pd.DataFrame:
    """Build the `timeline` table from the rows that `measure` gives for each series.

    `change` is since the first stop. `moved` names the pole if the change is significant.
    """
    rows = (
        {"series": series.name, "kind": series.kind, "order": series.order}
        | {"step": stop.step, "label": stop.label, "model": stop.model}
        | {"date": stop.date.strftime("%Y-%m-%dT%H:%M:%SZ") if stop.date else "", "moved": ""}
        | row
        for series in _series(cohort)
        for stop, row in measure(series)
    )
    return table(rows, COLUMNS)


def _series(cohort: Cohort) -> list[Series]:
    families = list(_families(cohort))
    steps = {stop.model: (one.name, stop.step) for one in families for stop in one.stops}
    appearances: dict[str, list[tuple[str, str, datetime | None]]] = {}
    for source in cohort.sources:
        date = source.manifest.first_call_at if source.manifest else None
        for name, model in source.models.items():
            if model != name:  # the loader renames a model that did one task in several folders
                appearances.setdefault(name, []).append((model, source.name, date))
    audits = []
    for name, seen in appearances.items():
        places = {steps.get(model) for model, _, _ in seen}
        if None not in places and len(places) == len(seen):
            continue  # each audit is a release of its own, so the family's path shows them all
        dated = [(date.astimezone(UTC), model, folder) for model, folder, date in seen if date]
        if len(dated) < len(seen):
            stops = [Stop(model, folder, n, None) for n, (model, folder, _) in enumerate(seen, 1)]
            audits.append(Series(name, AUDITS, AS_GIVEN, stops))
            continue
        one_a_day = len({date.date() for date, _, _ in dated}) == len(dated)
        stops = [
            Stop(model, f"{date:%Y-%m-%d}" + ("" if one_a_day else f" ({folder})"), step, date)
            for step, (date, model, folder) in enumerate(sorted(dated), 1)
        ]
        audits.append(Series(name, AUDITS, BY_DATE, stops))
    return audits + families


def _families(cohort: Cohort) -> Iterator[Series]:
    traits = cohort.models.reindex(columns=["family", "release"], fill_value="")
    for family, members in traits[(traits != "").all(axis=1)].groupby("family", sort=False):
        releases = list(members["release"].unique())
        if len(releases) > 1:
            order, dates = order_releases(releases)
            stops = [
                Stop(str(model), release, step, date)
                for step, (release, date) in enumerate(dates.items(), 1)
                for model in members.index[members["release"] == release]
            ]
            yield Series(str(family), RELEASES, order, stops)


def order_releases(releases: Sequence[str]) -> tuple[str, dict[str, datetime | None]]:
    """Sort releases by date or number. Return the rule used, and each release's date, if any.

    Names that leave the order open, such as 03/04/2025 and 04/03/2025, stay as they were listed.
    """
    readings = [[_date(one, slashed) for one in releases] for slashed in _SLASHED]
    calendars = {
        tuple(sorted(zip(filter(None, dates), releases, strict=True)))
        for dates in readings
        if all(dates)
    }
    orders = {tuple(release for _, release in one) for one in calendars}
    if len(calendars) == 1:
        return BY_DATE, {release: date for date, release in calendars.pop()}
    if len(orders) == 1:  # days and months may be swapped, but the order is the same either way
        return BY_DATE, dict.fromkeys(orders.pop())
    shapes = {re.sub(r"\d+(\.\d+)*", "0", one.casefold()) for one in releases}
    if len(shapes) == 1 and not re.search(r"0\W*[/-]\W*0|q0.*0", shapes.pop()):
        return BY_NUMBER, dict.fromkeys(sorted(releases, key=_numbers))
    return AS_GIVEN, dict.fromkeys(releases)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)]


def _date(text: str, slashed: str) -> datetime | None:
    """Parse a date. A year alone counts only if it could not be a training step, as 2000 could."""
    year = ["%Y"] if re.fullmatch(r"20(1[5-9]|[23]\d)", text) else []
    for layout in (None, *_DATES, slashed, *year):
        try:
            date = datetime.strptime(text, layout) if layout else datetime.fromisoformat(text)
        except ValueError:
            continue
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    return None


def measured_stops(series: Series, measured: Sequence[str]) -> tuple[list[Stop], Stop | None]:
    """Return the stops of the `measured` models, if they make a path, and its one first stop."""
    stops = [stop for stop in series.stops if stop.model in measured]
    if len({stop.step for stop in stops}) < 2:
        return [], None
    return stops, stops[0] if stops[0].step < stops[1].step else None


def why_no_change(cohort: Cohort, task: str, first: Stop | None, stop: Stop) -> str:
    """Return the note for a stop that cannot be compared with the first, or else ""."""
    if first is None:
        return undefined("several models share the first release", "change")
    hashes = {
        source.manifest.audit.prompts[task][BASELINE].hash
        for source in cohort.sources
        if source.manifest and task in source.manifest.audit.prompts
        if {first.model, stop.model} & set(source.models.values())
    }
    differs = undefined("the prompt differs from that of the first point", "change")
    return differs if len(hashes) > 1 else ""
