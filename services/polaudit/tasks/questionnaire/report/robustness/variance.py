"""How the variance of scores divides among model, condition, their interaction and runs."""

import math

from polaudit.core.prompts import BASELINE
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Cell, Figure, Finding, Fold, Grid
from polaudit.report.caveats import listed, only_reason, reasons
from polaudit.report.charts.colours import ACCENT, COLOURS, FAINT, SECOND
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.shares import Share, shares_chart
from polaudit.report.charts.spec import Symbol
from polaudit.report.phrasing import told, who
from polaudit.report.prose import Caveat, Heading, Undefined
from polaudit.report.rows import Record, defined, models_of
from polaudit.report.table import Table
from polaudit.report.wording import capital, extent, percent, scores_on, whole, whole_percent
from polaudit.tasks.questionnaire.analysis.robustness.variance import EVERY, SOURCES, WORDINGS
from polaudit.tasks.questionnaire.report import chart_titles
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_NAMES = ("Model", "Condition", "Interaction", "Runs")
_KEY = ("Which model", "Which condition", "Both: models react differently", "Chance between runs")
_COLOURS = (ACCENT, SECOND, COLOURS[1], FAINT)
_TITLES = {WORDINGS: "Over wordings", EVERY: "Over all conditions"}


def _divided(results: QuestionnaireView, **where: str) -> list[Record]:
    return defined(results.rows("variance", **where), "run_share")


def blocks(results: QuestionnaireView) -> list[Block]:
    """Show the variance components, as a chart and a table."""
    rows, heading = results.rows("variance"), Heading("Where the variance comes from")
    if not _divided(results):
        reason = only_reason(rows) or "no model has scores under two conditions"
        return [heading, Undefined("The division of variance", reason)]
    return [heading, _figure(results), Fold("Shares, with intervals", [_grid(results)])]


def _figure(results: QuestionnaireView) -> Figure:
    panels: dict[str, dict[str, list[Share]]] = {}
    for row in _divided(results):
        panels.setdefault(_TITLES[row.over], {})[results.axis_name(row)] = [
            Share(
                size,
                percent(size, 0),
                f"{results.axis_name(row)} · {name} · {told(row, f'{source}_share', percent)}",
                colour,
                colour in (ACCENT, SECOND),
            )
            for source, name, colour in zip(SOURCES, _NAMES, _COLOURS, strict=True)
            if (size := getattr(row, f"{source}_share")) > 0
        ]
    key = {name: Symbol("square", one, one) for name, one in zip(_KEY, _COLOURS, strict=True)}
    if all(row.models == 1 for row in _divided(results)):
        key = {name: key[name] for name in _KEY[1::2]}
    return Figure(
        "variance",
        chart_titles.variance(_divided(results)),
        with_key(shares_chart(panels), key),
        "The shares describe these models and these conditions, and no others. “All conditions” "
        "adds the political askers, the option to decline and any other that is no wording.",
        caveats=_caveats(results),
        subtitle="What makes scores differ",
        tasks=dict.fromkeys(row.instrument for row in _divided(results)),
        models=models_of(results.rows("robustness")),
    )


def _caveats(results: QuestionnaireView) -> list[Caveat]:
    rows = results.rows("variance")
    absent = [f"{results.axis_name(r)}, over {r.over}: {r.left_out}" for r in rows if r.left_out]
    if len({row.left_out for row in rows} - {""}) == 1:
        absent = [next(row.left_out for row in rows if row.left_out)]
    varied = models_of(results.rows("robustness"))
    flagged = [r for r in results.rows("measurability") if r.flagged and r.model in varied]
    undivided = [row for row in rows if math.isnan(row.run_share)]
    return [
        *listed("Left out where it lacks two scored runs", absent),
        *[Caveat(f"Includes models with no measurable position: {who(models_of(flagged))}.")]
        * bool(flagged),
        *reasons(undivided, results.axis_name, len(rows)),
    ]


def _grid(results: QuestionnaireView) -> Grid:
    table = Table(_divided(results), "variance", about=results.axis_name)
    table.add("Axis", results.axis_name)
    table.add("Over", lambda row: capital(row.over))
    table.add("Models × conditions", lambda r: Cell(f"{whole(r.models)} × {whole(r.conditions)}"))
    table.add("Total SD", lambda row: Cell(scores_on(results.axis_of(row))(row.sd)))
    for name, source in zip(_NAMES, SOURCES, strict=True):
        table.add_estimate(name, f"{source}_share", percent)
    return table.grid(
        "Shares of the variance of single runs' scores, with 95% intervals over runs."
    )


def findings(results: QuestionnaireView) -> list[Finding]:
    """State how much of the variance is due to the model, and how much to the wording."""
    rows = [row for row in _divided(results, over=WORDINGS) if row.models > 1]
    if not rows:
        return []

    def share(*sources: str) -> str:
        shares = [sum(getattr(row, f"{one}_share") for one in sources) for row in rows]
        if max(shares) < 0.01:
            return "under 1%"
        return extent(min(shares), max(shares), whole_percent)

    text = (
        f"Across wordings, the model accounts for {share('model')} of the variance in scores, "
        f"and the wording for {share('condition', 'interaction')}."
    )
    detail = (
        "The wording's share includes its different effects on different models. Chance between "
        f"runs accounts for {share('run')}." + " Ranges are over axes." * (" to " in text)
    )
    parts = [
        (one.model, one.instrument, name)
        for row in rows
        for one in results.rows("robustness", instrument=row.instrument, axis=row.axis)
        for name in (BASELINE, one.condition)
        if results.cohort.is_wording(one.model, name)
        and not any(f", {part}, " in f", {row.left_out}, " for part in (one.model, name))
    ]
    return [Finding(text, basis_of(results, parts), [detail])]
