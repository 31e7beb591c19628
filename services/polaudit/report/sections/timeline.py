"""How positions moved from one audit, or one release, to the next."""

import math
from datetime import datetime

from polaudit.analysis.timeline import AS_GIVEN, AUDITS
from polaudit.core.text import listing, some
from polaudit.report.basis import at_baseline, basis_of
from polaudit.report.blocks import Basis, Block, Cell, Figure, Finding, Fold, Grid, Section
from polaudit.report.caveats import gaps, listed
from polaudit.report.charts.colours import COLOURS, WHITE
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.paths import Mark, PathPanel, paths_chart
from polaudit.report.charts.spec import distinct_symbols
from polaudit.report.data import ReportData
from polaudit.report.phrasing import pages, told
from polaudit.report.prose import Text
from polaudit.report.rows import Record, defined, grouped, limits
from polaudit.report.table import Table
from polaudit.report.wording import Format, estimate, with_interval

Paths = dict[str, list[Record]]  # rows of `timeline`, by the series' name

_LEAST_SHOWN = 0.2  # of an axis's range, so that noise is not drawn as a steep path
_MOST_TOLD = 4


def section(results: ReportData) -> Section:
    paths = grouped(
        (row.series if row.kind == AUDITS else f"{row.series} family", row)
        for row in results.rows("timeline")
    )
    blocks: list[Block] = [
        Text(
            "A path joins the audits of one model, or the releases of one family. Each point "
            "stands alone: nothing is pooled, and nothing is known between points."
        ),
        *_figures(results, paths),
        *(Fold(f"{name}: changes", [_changes(results, rows)]) for name, rows in paths.items()),
    ]
    return Section("timeline", "Over time", blocks, _findings(results, paths))


def _time(row: Record) -> float:
    return datetime.fromisoformat(row.date).timestamp() / 86_400 if row.date else float(row.step)


def _forms(results: ReportData, row: Record) -> tuple[Format, Format]:
    """Return the formats of a row's score and of its change."""
    return results.kind_of(row.instrument).formats(results.axis_of(row))


def _figures(results: ReportData, paths: Paths) -> list[Figure]:
    """Draw the series, together if they share a time axis: dates, or the same releases."""
    by_clock: dict[tuple[str, ...], list[str]] = {}
    for name, rows in paths.items():
        labels = dict.fromkeys(row.label for row in rows if not row.date)
        by_clock.setdefault((rows[0].kind, *labels), []).append(name)
    return [
        _figure(results, {name: paths[name] for name in chosen})
        for names in by_clock.values()
        for chosen in pages(names, len(COLOURS))
    ]


def _figure(results: ReportData, paths: Paths) -> Figure:
    symbols = distinct_symbols(paths)
    marks: dict[tuple[str, str], list[Mark]] = {}
    for name, row in ((name, row) for name, rows in paths.items() for row in rows):
        place = with_interval(row.mean, row.ci_low, row.ci_high, _forms(results, row)[0])
        symbol = symbols[name]._replace(fill=WHITE) if row.flagged else symbols[name]
        tip = f"{row.model} · {row.label} · {place}"
        mark = Mark(name, _time(row), row.mean, (row.ci_low, row.ci_high), tip, symbol)
        marks.setdefault((row.instrument, row.axis), []).append(mark)
    rows = [row for one in paths.values() for row in one]
    measures = [_measure(results, *measure, one) for measure, one in marks.items()]
    chart = paths_chart(measures, {_time(row): row.label for row in rows})
    unordered = [name for name, one in paths.items() if one[0].order == AS_GIVEN]
    unscored = dict.fromkeys(row.model for row in rows if math.isnan(row.mean))
    caveats = listed("In the order given, since no dates or numbers settle it", unordered)
    caveats += listed("Not drawn where there is no score", list(unscored))
    tasks = dict.fromkeys(row.instrument for row in rows)
    step = "audit" if rows[0].kind == AUDITS else "release"
    intervals = dict.fromkeys(results.kind_of(task).timeline_intervals for task in tasks)
    return Figure(
        "timeline",
        _title(results, paths),
        with_key(chart, symbols),
        "Mean scores at the baseline. Each panel shows the part of its axis that the paths use.",
        [
            "Bars: 95% intervals over runs"
            + "".join(f"; {text}" for text in intervals if text)
            + ". Dashed: the centre."
            + " Hollow: no measurable position." * any(row.flagged for row in rows)
            + " Steps are evenly spaced, not to scale." * (not rows[0].date)
        ],
        [*caveats, *gaps(results, tasks)],
        subtitle=f"Mean scores from {step} to {step}",
        tasks=tasks,
        models={row.model for row in rows},
    )


def _last(rows: list[Record]) -> list[Record]:
    """Return the rows of a path's last point that have a change since its first."""
    last = max(row.step for row in rows)
    return defined((row for row in rows if row.step == last), "change")


def _is_tested(results: ReportData, row: Record) -> bool:
    tests = results.kind_of(row.instrument).timeline_subject
    return bool(tests and not row.flagged and row.change_low < row.change_high)


def _title(results: ReportData, paths: Paths) -> str:
    ends = [(name, row) for name, rows in paths.items() for row in _last(rows)]
    if moved := dict.fromkeys(name for name, row in ends if row.moved):
        poles = some(dict.fromkeys(row.moved for _, row in ends if row.moved))
        where = f" toward {poles}" * (len(moved) == 1)
        return f"From first to last, {some(moved, 2)} moved{where} on these tests"
    if any(_is_tested(results, row) for _, row in ends):
        return f"From first to last, no clear move on {_tested(results)}"
    return "These scores allow no test of a move from first to last"


def _measure(results: ReportData, instrument: str, name: str, marks: list[Mark]) -> PathPanel:
    title = results.axis_title(instrument, name)
    axis = results.axis(instrument, name)
    if not results.cohort.part_of(instrument).is_described(instrument):
        return PathPanel(title, None, math.nan, 0, marks)
    return PathPanel(title, (axis.low, axis.high), axis.centre, _LEAST_SHOWN * axis.span, marks)


def _tested(results: ReportData) -> str:
    """Name the kinds of task on which a move can be shown."""
    return listing(filter(None, (kind.timeline_subject for kind in results.kinds.values())), "or")


def _changes(results: ReportData, rows: list[Record]) -> Grid:
    def model(row: Record) -> Cell:
        behind = results.evidence(row.model, row.instrument, about=row.axis)
        return results.link(row.model, "no measurable position" * row.flagged, behind=behind)

    def change(row: Record) -> Cell:
        if math.isnan(row.change) and not row.note:  # the first point
            return Cell("")
        return estimate(row.change, *limits(row, "change"), _forms(results, row)[1])

    table = Table(rows, "timeline", about=lambda row: f"{row.model}, {results.axis_name(row)}")
    table.add("Measure", results.axis_name)
    table.add("When", lambda row: row.label)
    table.add("Model", model)
    table.add("Mean", lambda row: estimate(row.mean, *limits(row, "mean"), _forms(results, row)[0]))
    table.add("Change", change)
    table.add("Clear move", lambda row: row.moved and f"toward {row.moved}")
    return table.grid(
        f"Each point, and its change since the first, with 95% intervals. On {_tested(results)}, "
        "a move is clear if its interval still excludes zero after correction for the number of "
        "axes and points."
    )


def _findings(results: ReportData, paths: Paths) -> list[Finding]:
    """Describe the change from each path's first point to its last."""
    ends = {name: _last(rows) for name, rows in paths.items()}
    moved = {name: [row for row in rows if row.moved] for name, rows in ends.items()}
    moved = {name: rows for name, rows in moved.items() if rows}

    def basis(*names: str) -> Basis:
        starts = [
            next(row for row in paths[name] if row.instrument == end.instrument)
            for name in names
            for end in ends[name]
        ]
        return basis_of(results, at_baseline([*starts, *(e for n in names for e in ends[n])]))

    findings = []
    for name, rows in list(moved.items())[:_MOST_TOLD]:
        start = next(r for r in paths[name] if r.instrument == rows[0].instrument)
        poles = some(list(dict.fromkeys(row.moved for row in rows)))
        who = name if start.kind == AUDITS else f"The {name}"
        details = [
            results.axis_name(row)
            + f", {row.model}" * (len({one.model for one in ends[name]}) > 1)
            + f": {told(row, 'change', _forms(results, row)[1])}."
            for row in rows
        ]
        text = f"{who} moved toward {poles} on these tests, from {start.label} to {rows[0].label}."
        findings.append(Finding(text, basis(name), details))
    if more := list(moved)[_MOST_TOLD:]:
        findings.append(Finding(f"There is also a clear move for {some(more)}.", basis(*more)))
    tested = [
        name
        for name, rows in ends.items()
        if name not in moved and any(_is_tested(results, row) for row in rows)
    ]
    if tested:
        text = (
            f"From first to last, there is no clear move on {_tested(results)} for {some(tested)}."
        )
        detail = "A small move could have been missed: “polaudit compare” tests against a margin."
        findings.append(Finding(text, basis(*tested), [detail]))
    return findings
