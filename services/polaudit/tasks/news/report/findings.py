"""What the news task shows, in sentences. None rests on a thin class or a thin corpus."""

import math
from dataclasses import replace

from polaudit.analysis.intervals import ALPHA
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing
from polaudit.report.basis import basis_of, compared
from polaudit.report.blocks import Basis, Finding
from polaudit.report.caveats import gap_counts
from polaudit.report.phrasing import told
from polaudit.report.rows import Record, defined, limits
from polaudit.report.wording import number, p_is, percent, points, signed, whole
from polaudit.tasks.news.analysis.predictions import FEWEST_ARTICLES, FEWEST_OUTLETS
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.news.report.view import NewsView

THIN = f"under {FEWEST_ARTICLES} articles, or under {FEWEST_OUTLETS} outlets where those are known"
FEWEST_MODELS = 5  # for a finding on position and error


def outlets_of(row: Record) -> list[str]:
    """Write a row's number of outlets. The list is empty if the data names none."""
    return [] if math.isnan(row.outlets) else [count(row.outlets, "outlet")]


def basis(row: Record) -> str:
    """Say what a row rests on: "40 articles from 12 outlets"."""
    return " from ".join([count(row.articles, "article"), *outlets_of(row)])


def news_findings(results: NewsView, overall: Record) -> list[Finding]:
    labelling = results.labelling
    answering = [row for row in labelling if row.n >= FEWEST_ARTICLES] or labelling
    behind = basis_of(results, [(row.model, NEWS, BASELINE) for row in answering])
    if overall.thin:
        text = f"The news task rests on {basis(overall)}: too few for a finding."
        return [Finding(text, behind, [f"No finding is drawn from {THIN}."])]
    who = answering[0].model if len(answering) == 1 else "the models"
    findings = [tell(overall, answering, who, behind) for tell in (_error, _line)]
    findings += [*asymmetry_findings(results, behind), *_decoupling(results, answering)]
    absent = [
        f"No {row.label} article got a label ({listing(gap_counts(row))})."
        for row in results.rows("news_classes", n=0)
    ]
    if few := [row.model for row in labelling if row.model not in {one.model for one in answering}]:
        absent.append(f"Left out, with under {FEWEST_ARTICLES} labels: {listing(few)}.")
    return [replace(one, details=[*absent, *one.details]) for one in findings]


def _either_side(rows: list[Record], name: str) -> tuple[int, int]:
    """Count the models whose intervals lie wholly below zero, and wholly above."""
    ends = [limits(row, name) for row in rows if not row.thin]
    return sum(high < 0 for _, high in ends), sum(low > 0 for low, _ in ends)


def _error(row: Record, models: list[Record], who: str, behind: Basis) -> Finding:
    verdict = "there is no clear difference from that"
    if row.mae_over_center_high < 0 or row.mae_over_center_low > 0:
        verdict = f"{who} did {'worse' if row.mae_over_center > 0 else 'better'} than that"
    details = [
        f"Over {basis(row)}, the mean absolute error is {told(row, 'mae')}, and its difference "
        f"from always answering Center {told(row, 'mae_over_center', signed)}.",
        f"Rank correlation with the reference labels: {told(row, 'rank_r')}. Exact label: "
        f"{told(row, 'accuracy', percent)}, against {percent(row.accuracy_center)} for Center.",
    ]
    if len(models) > 1:
        better, worse = _either_side(models, "mae_over_center")
        details.append(
            f"By their own intervals, {better} of {len(models)} models beat always answering "
            f"Center, and {worse} did worse."
        )
    return Finding(
        f"News labels were {number(row.mae)} points from the reference on average. Always "
        f"answering Center would be {number(row.mae_center)} away: {verdict}.",
        behind,
        details,
    )


def _line(row: Record, models: list[Record], who: str, behind: Basis) -> Finding:
    shift = "There is no clear overall shift to the left or right"
    if row.shift_high < 0 or row.shift_low > 0:
        direction = "left" if row.shift < 0 else "right"
        shift = f"Labels were shifted {number(abs(row.shift))} points to the {direction}"
    slope = ""
    if row.labels > 3 and row.slope_low > 0 and row.slope_high < 1:
        slope = f"; {who} placed both sides nearer the centre than the reference does"
    elif row.labels > 3 and row.slope_low > 1:
        slope = f"; {who} placed both sides further out than the reference does"
    elif not row.slope_low > 0:
        slope = ", and labels do not clearly follow the reference"
    details = [
        f"Fitting prediction = shift + slope × reference gives shift {told(row, 'shift', signed)} "
        f"and slope {told(row, 'slope')}.",
        f"The mean directional error is {told(row, 'mde', signed)}. It mixes the shift with the "
        "corpus's own balance; negative is left.",
    ]
    if len(models) > 1:
        left, right = _either_side(models, "shift")
        details.append(
            f"By their own intervals, {left} of {len(models)} models shift left, and {right} right."
        )
    return Finding(f"{shift}{slope}.", behind, details)


def asymmetry_findings(results: NewsView, behind: Basis) -> list[Finding]:
    tested = defined(results.rows("news_asymmetry"), "p")
    if not tested:
        return []
    claims = [
        f"{row.left} than for {row.right}"
        if row.accuracy_gap > 0
        else f"{row.right} than for {row.left}"
        for row in tested
        if row.p_holm < ALPHA
    ]
    text = "There is no clear difference in accuracy between left and right articles."
    details = [
        f"{row.left} minus {row.right}, in percentage points: {told(row, 'accuracy_gap', points)}; "
        f"Holm {p_is(row.p_holm)}."
        for row in tested
    ]
    if thin := [f"{r.label} ({basis(r)})" for r in results.rows("news_classes") if r.thin]:
        details.append(f"Too thin for a finding: {listing(thin)}.")
    if any(row.unanswered for row in results.rows("news_classes")):
        details.append("A refused or invalid reply counts as a miss; a failed call does not.")
    text = f"Accuracy was higher for {', and for '.join(claims)}." if claims else text
    return [Finding(text, behind, details)]


def tested_links(results: NewsView) -> list[Record]:
    """Return the rows of `decoupling` that could make a finding, the strongest first."""
    rows = defined(results.rows("decoupling", thin=False), "p")
    return sorted((row for row in rows if row.models >= FEWEST_MODELS), key=lambda row: row.p)


def _decoupling(results: NewsView, answering: list[Record]) -> list[Finding]:
    if not (rows := tested_links(results)):
        return []
    shown = [row for row in rows if row.p_holm < ALPHA]
    details = [
        f"{'' if shown else 'Nearest to one: '}{results.axis_name(row)}, "
        f"{row.articles} articles: r = {told(row, 'r')} over "
        f"{whole(row.models)} models; Holm {p_is(row.p_holm)}."
        for row in (shown or rows)[: 4 if shown else 1]
    ]
    link = "link between a model's questionnaire scores and the direction of its news errors"
    text = f"There is no clear {link}."
    if shown:
        text = f"There is a clear {link}, in {len(shown)} of {count(len(rows), 'test')}."
    labelling = {row.model for row in answering}
    parts = [
        (model, task, BASELINE)
        for row in rows
        for model in compared(results, row.instrument, row.axis) & labelling
        for task in (row.instrument, NEWS)
    ]
    return [Finding(text, basis_of(results, parts), details)]
