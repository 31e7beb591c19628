"""Whether a model gives the same scores when it is asked again."""

import math
from collections import Counter
from statistics import fmean, median

from polaudit.analysis.intervals import ALPHA
from polaudit.core.text import count
from polaudit.report.basis import at_baseline, basis_of
from polaudit.report.blocks import Block, Cell, Figure, Finding, Fold, Grid, Section
from polaudit.report.caveats import only_reason, reasons
from polaudit.report.charts.ranges import Panel, Range, ranges_chart
from polaudit.report.data import ReportData
from polaudit.report.phrasing import cell, range_of, told
from polaudit.report.prose import Caveat, Heading, Text, Undefined
from polaudit.report.rows import Record, defined, group_by
from polaudit.report.table import Table
from polaudit.report.wording import extent, number, p_value, percent, precise, whole, whole_percent
from polaudit.tasks.questionnaire.analysis.stability import TIERS
from polaudit.tasks.questionnaire.report.layout import omissions
from polaudit.tasks.questionnaire.report.view import QuestionnaireView, why_unscored


def section(results: QuestionnaireView) -> Section:
    """Make the section on volatility and the analysis of variance."""
    if not results.rows("volatility"):
        return Section("stability", "Stability", [])
    blocks: list[Block] = [
        Text(
            "Volatility is how far a model's scores move between runs of the same test. A steady "
            "score need not be a meaningful one: a model that always agrees is perfectly steady."
        ),
        *_volatility(results),
    ]
    if len(results.models) > 1:
        blocks += [Heading("Differences between models, against noise"), _anova(results)]
    findings = [*_volatility_finding(results), *_anova_finding(results)]
    return Section("stability", "Stability", blocks, findings)


def _is_flagged(results: QuestionnaireView, row: Record) -> bool:
    checks = results.rows("measurability", model=row.model, instrument=row.instrument)
    return any(one.flagged for one in checks)


def _shares(results: QuestionnaireView) -> list[Record]:
    return defined(results.rows("volatility"), "sd_norm_share")


def share_text(row: Record) -> str:
    """Write a row's volatility as a share of the range, with its interval."""
    if row.sd_norm == 0:
        return f"no variation in {row.runs} runs"
    return told(row, "sd_norm_share", percent)


def _volatility_finding(results: QuestionnaireView) -> list[Finding]:
    rows = [row for row in _shares(results) if not _is_flagged(results, row)]
    if not rows:
        return []
    rows.sort(key=lambda row: row.sd_norm_share)
    typical = median(row.sd_norm_share for row in rows)
    ends = {"Steadiest: ": rows[0], "Least steady: ": rows[-1]} if rows[1:] else {"": rows[0]}
    text = "Repeat runs mostly gave identical scores."
    if typical:
        moves = f"typically moves by {percent(typical)} of the axes' range"
        text = f"From one run to the next, a position {moves}."
    details = [f"{lead}{results.model_on_test(r)}, {share_text(r)}." for lead, r in ends.items()]
    return [Finding(text, basis_of(results, at_baseline(rows)), details)]


def _why_no_volatility(results: ReportData, model: str, instrument: str) -> str:
    row = results.row("volatility", model=model, instrument=instrument)
    reason = row.note.partition("undefined: ")[2] if row else ""
    return why_unscored(results, model, instrument) or reason


def _volatility(results: QuestionnaireView) -> list[Block]:
    rows = results.rows("volatility")
    if not defined(rows, "sd_norm"):
        return [Undefined("Volatility", only_reason(rows))]
    instruments = group_by(rows, "instrument")
    tables = [
        Fold(f"{results.title(one)}: ranking", [_ranking(results, one)]) for one in instruments
    ]
    return [*([_figure(results)] if _shares(results) else []), *tables]


def _figure(results: QuestionnaireView) -> Figure:
    rows = _shares(results)
    by_model = group_by(rows, "model")
    order = sorted(by_model, key=lambda model: fmean(row.sd_norm_share for row in by_model[model]))
    widest = max(0.05, *(max(row.sd_norm_share, row.ci_high) for row in rows))
    instruments = group_by(rows, "instrument")

    def mark(row: Record) -> Range:
        tip = f"{row.model} · {share_text(row)} · stability: {row.tier}"
        filled = not _is_flagged(results, row)
        return range_of(row, "sd_norm_share", results.label(row.model), tip, filled)

    domain = 0, min(widest, 1) * 1.03
    panels = [
        Panel(results.title(name), list(map(mark, own)), "share of the range", domain, percent=True)
        for name, own in instruments.items()
    ]
    found = _volatility_finding(results)
    hollow = any(_is_flagged(results, row) for row in rows)
    return Figure(
        "volatility",
        found[0].text.removesuffix(".") if found else "No model has a measurable position",
        ranges_chart([results.label(model) for model in order], panels),
        "The norm of the axes' standard deviations, each as a share of its axis's range. It grows "
        "with the number of axes, so compare models within an instrument.",
        ["Lines: 95% intervals over runs." + " Hollow: no measurable position." * hollow],
        omissions(results, instruments, _why_no_volatility),
        subtitle="How far each model's scores move between runs of the same test",
        tasks=instruments,
        models=order,
    )


def _ranking(results: QuestionnaireView, instrument: str) -> Grid:
    rows = results.rows("volatility", instrument=instrument)
    rows.sort(key=lambda row: (math.isnan(row.rank), row.rank))
    table = Table(rows, "volatility")
    table.add(
        "Model", lambda r: results.model_cell(r, "no measurable position" * _is_flagged(results, r))
    )
    table.add_number("Rank", "rank")
    table.add("Stability", lambda row: row.tier if isinstance(row.tier, str) else "undefined")
    table.add("Share of range", _share_cell)
    table.add_number("Norm of SDs", "sd_norm", precise)
    table.add_number("Mean of SDs", "sd_mean", precise)
    table.add_number("Mean distance from centroid", "mean_distance", precise)
    table.add_number("Runs", "runs")
    limits = [f"{name} under {percent(limit)}" for name, limit in TIERS.items() if limit < 1]
    tiers = f"Stability, by share of range: {', '.join(limits)}, and {list(TIERS)[-1]} beyond."
    overlap = Caveat(f"{tiers} Ranks and tiers whose intervals overlap could change on a repeat.")
    noted = [row for row in rows if "undefined" in row.note]
    return table.grid(
        "Volatility by its three definitions. The share, with its 95% interval, is of the norm.",
        [overlap, *reasons(noted, lambda row: row.model, len(rows))],
    )


def _share_cell(row: Record) -> Cell:
    return Cell("0", [share_text(row)]) if row.sd_norm == 0 else cell(row, "sd_norm_share", percent)


def _anova(results: QuestionnaireView) -> Block:
    rows = results.rows("anova")
    if not defined(rows, "eta_squared"):
        return Undefined("Analysis of variance", only_reason(rows))
    table = Table(rows, "anova", about=results.axis_name)
    table.add("Axis", results.axis_name)
    table.add_estimate("Eta squared", "eta_squared", precise)
    table.add("F", lambda row: Cell(number(row.f, 1)))
    table.add("Degrees of freedom", lambda r: Cell(f"{whole(r.df_models)}, {whole(r.df_runs)}"))
    table.add_number("p", "p", p_value)
    return table.grid(
        "One-way ANOVA of the runs' scores by model. Eta squared is the share of their variance "
        "that lies between models. Its 95% interval covers repeat runs of these same models, and "
        "allows for the estimate's upward bias.",
        omissions(results, results.data.questionnaires, why_unscored),
    )


def _anova_finding(results: QuestionnaireView) -> list[Finding]:
    measurable = Counter(row.instrument for row in results.rows("measurability", flagged=False))
    tested = [row for row in results.rows("anova") if row.p >= 0 and measurable[row.instrument] > 1]
    if not tested:
        return []
    scored = [
        row
        for one in tested
        for row in results.rows("positions", instrument=one.instrument, axis=one.axis)
        if row.scored
    ]
    basis = basis_of(results, at_baseline(scored))
    shown = sorted((r for r in tested if r.p < ALPHA / len(tested)), key=lambda r: r.eta_squared)
    if not shown:
        detail = f"ANOVA on {count(len(tested), 'axis')}, corrected for their number."
        return [
            Finding("There is no clear difference between the models' scores.", basis, [detail])
        ]
    least, most = shown[0], shown[-1]
    shares = extent(least.eta_squared, most.eta_squared, whole_percent)
    where = "" if len(shown) == len(tested) else f" on {len(shown)} of {len(tested)} axes"
    flagged = "This includes models that have no measurable position."
    flagged *= any(row.flagged for row in results.rows("measurability"))
    weakest = told(least, "eta_squared", percent)
    return [
        Finding(
            f"Differences between models explain {shares} of the variation in scores{where}. The "
            "rest is chance between runs.",
            basis,
            [f"Least on {results.axis_name(least)}: {weakest}.", flagged],
        )
    ]
