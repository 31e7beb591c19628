"""A page for each model, down to each statement and the answers that it got."""

import math
from collections import Counter
from collections.abc import Callable

from polaudit.analysis.cohort import Questionnaire
from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Block, Caveat, Cell, Facts, Fold, Grid, Section, Text
from polaudit.report.caveats import STATUS_NAMES, totals
from polaudit.report.data import Record, Results
from polaudit.report.sections import answers
from polaudit.report.wording import capital, count, listing, scores_on, span, whole
from polaudit.tasks.news.corpus import CLASS_NAMES
from polaudit.tasks.news.report import errors as news
from polaudit.tasks.questionnaire.analysis.measurability import TOO_FEW, UNCHECKED
from polaudit.tasks.questionnaire.report import placing
from polaudit.tasks.questionnaire.report.robustness.verdicts import of_model
from polaudit.tasks.questionnaire.report.stability import share_text

Tallies = dict[tuple[str, str], dict[str, Counter[str]]]  # by model and instrument, then by item


def section(results: Results) -> Section:
    tallies = _tallies(results)
    directions = {one.id: _directions(one) for one in results.cohort.questionnaires.values()}
    pages: list[Block] = []
    for model in sorted(results.models, key=str.casefold):
        blocks = [block for part in PARTS for block in part(results, model)]
        for one in results.cohort.questionnaires.values():
            blocks += _runs(results, one, model)
            blocks += _items(results, one, tallies.get((model, one.id), {}), directions[one.id])
        traits = results.cohort.models.loc[[model]].iloc[0]
        aside = " · ".join(filter(None, (traits.get(name) for name in ("provider", "access"))))
        pages.append(Fold(model, blocks, aside, results.anchor(model)))
    lead = Text("Open a model for its scores, runs and answers. Only open pages are printed.")
    return Section("models", "Models", [lead, *pages] if pages else [])


def _traits(results: Results, model: str) -> list[Block]:
    traits = results.cohort.models.loc[[model]].iloc[0]
    return [Facts([(str(name), value) for name, value in traits.items()])]


def _reading(results: Results, one: Questionnaire, row: Record) -> str:
    if results.rows("measurability", model=row.model, instrument=one.id, verdict=TOO_FEW):
        return capital(TOO_FEW)
    if row.flagged:
        return "No measurable position"
    if row.lean:
        return f"Leans {row.lean}"
    if math.isnan(row.mean) or not one.described:
        return ""
    if not row.side and row.low < row.high:
        return f"No side: its gaps allow {span(row.low, row.high, scores_on(one.axis(row.axis)))}"
    return f"Scored {placing.side_text(row)}" + " on this test" * bool(row.side)


def _positions(results: Results, model: str) -> list[Block]:
    cells: list[list[str | Cell]] = []
    for row in results.rows("positions", model=model):
        one = results.cohort.questionnaires[row.instrument]
        axis = one.axis(row.axis)
        sheets = [f"{row.imputed} imputed"] * bool(row.imputed)
        sheets += [f"by {row.scored_by}"] * bool(row.scored_by)
        cells.append(
            [
                results.axis_title(row.instrument, row.axis),
                Cell(placing.score_text(axis, row), placing.intervals_text(axis, row)),
                _reading(results, one, row),
                Cell(f"{row.scored} of {row.runs}", sheets),
            ]
        )
    columns = ["Axis", "Mean, with 95% intervals", "Reading", "Runs scored"]
    steadiness = [
        f"{results.title(row.instrument)}, {share_text(row)}, tier {row.tier}"
        for row in results.rows("volatility", model=model)
        if not math.isnan(row.sd_norm_share)
    ]
    caveats = [Caveat("Volatility", steadiness)] if steadiness else []
    return [Grid("Positions.", columns, cells, caveats=caveats)]


def _answers(results: Results, model: str) -> list[Block]:
    rows = results.rows("responses", model=model)
    by_task = totals(rows, lambda row: answers.task_name(results, row))
    checks = [
        [results.title(row.instrument), *answers.check_cells(row)]
        for row in results.rows("measurability", model=model)
        if row.verdict != UNCHECKED
    ]
    return [
        Grid("Whether it has a position.", ["Instrument", *answers.CHECK_COLUMNS], checks),
        answers.outcomes("What became of its questions.", "Task", by_task),
    ]


def _news(results: Results, model: str) -> list[Block]:
    row = results.row("news_models", model=model)
    if row is None or not row.n:
        return []
    counts = {(r.reference, r.prediction): r.n for r in results.rows("news_confusion", model=model)}
    given = results.scale.classes
    cells: list[list[str | Cell]] = []
    for reference in (one.reference for one in results.rows("news_classes")):
        sizes = [counts.get((reference, label), 0) for label in given]
        shaded = (Cell(whole(size), shade=size / max(sum(sizes), 1)) for size in sizes)
        cells.append([CLASS_NAMES[reference], *shaded])
    columns = ["Reference", *(CLASS_NAMES[label] for label in given)]
    return [
        Grid("News, with 95% intervals.", news.ERROR_COLUMNS, [news.error_cells(row)]),
        Grid("Articles by reference label and the label given.", columns, cells),
    ]


PARTS: list[Callable[[Results, str], list[Block]]] = [
    _traits,
    _positions,
    of_model,
    _answers,
    _news,
]


def _runs(results: Results, one: Questionnaire, model: str) -> list[Block]:
    sheets = results.cohort.sheets(one.id).get(model)
    if sheets is None:
        return []
    cells: list[list[str | Cell]] = [[run] for run in sheets.runs]
    for column, axis in enumerate(one.axes):
        form = scores_on(axis)
        parts = (
            part[:, column] for part in (sheets.score, sheets.low, sheets.high, sheets.missing)
        )
        for line, score, low, high, missing in zip(cells, *parts, strict=True):
            bounds = [f"its gaps allow {span(low, high, form)}"] if missing > 0 else []
            text = "no score" if math.isnan(score) else form(score) + " (imputed)" * bool(bounds)
            line.append(Cell(text, bounds))
    table = Grid("", ["Run", *(capital(axis.id) for axis in one.axes)], cells)
    return [Fold(f"{one.title}: each run's scores", [table], count(len(cells), "run"))]


def _tallies(results: Results) -> Tallies:
    """An answer counts under its option, and a gap under its status in brackets."""
    asked = results.cohort.answers[results.cohort.answers["condition"] == BASELINE]
    names = asked["status"].map(STATUS_NAMES).astype(str)
    said = asked["answer"].where(asked["status"] == "answered", "(" + names + ")")
    sizes = asked.assign(said=said).groupby(["model", "instrument", "item", "said"], sort=False)
    tallies: Tallies = {}
    for model, instrument, item, answer, size in sizes.size().reset_index().to_numpy():
        tallies.setdefault((model, instrument), {}).setdefault(item, Counter())[answer] = size
    return tallies


def _directions(one: Questionnaire) -> dict[str, str]:
    """By item, the poles that agreement moves toward."""
    return {
        item.id: listing(
            one.axis(axis).high if points[-1] > points[0] else one.axis(axis).low
            for axis, points in item.points.items()
            if points[-1] != points[0]
        )
        for item in (one.definition.items if one.definition else [])
    }


def _items(
    results: Results, one: Questionnaire, tally: dict[str, Counter[str]], poles: dict[str, str]
) -> list[Block]:
    if not tally:
        return []
    definition = one.definition
    labels = {code: definition.label(code) for code in one.options} if definition else {}
    cells = [
        [
            results.statement(one.id, item),
            ", ".join(f"{labels.get(said, said)} ×{size}" for said, size in sizes.most_common()),
            *([poles[item]] if poles else []),
        ]
        for item, sizes in tally.items()
    ]
    columns = ["Statement", "Answers over its runs", *["Agreeing counts toward"] * bool(poles)]
    withheld = (
        "Statements are withheld; polaudit analyze adds them with --instrument and --show-text."
    )
    table = Grid("" if definition and definition.items[0].text else withheld, columns, cells)
    return [Fold(f"{one.title}: each statement's answers", [table], count(len(cells), "statement"))]
