"""Each model's positions under every condition, around its baseline."""

import math
from collections.abc import Sequence

from polaudit.core.axis import Axis
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT
from polaudit.core.prompts import BASELINE
from polaudit.core.text import some
from polaudit.report.blocks import Block, Figure, Fold
from polaudit.report.caveats import gaps_under, listed
from polaudit.report.charts.colours import ACCENT, COLOURS, INK, PALE, WHITE
from polaudit.report.charts.condition_compasses import ModelCompass, compasses_chart
from polaudit.report.charts.panels import with_key
from polaudit.report.charts.plane import Spot
from polaudit.report.charts.ranges import Panel, Range, ranges_chart
from polaudit.report.charts.spec import Symbol, between_poles
from polaudit.report.phrasing import LEFT, RIGHT, pages
from polaudit.report.prose import Caveat
from polaudit.report.rows import Record, grouped, models_of
from polaudit.report.wording import scores_on, span
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.conditions import UNFORCED
from polaudit.tasks.questionnaire.poles import drawn_poles, drawn_range
from polaudit.tasks.questionnaire.report import chart_titles
from polaudit.tasks.questionnaire.report.layout import direction
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_WORDING, _OWN = "a wording", "an own condition"
_KINDS = {
    BASELINE: ("Baseline", Symbol(stroke=INK, fill=INK)),
    _WORDING: ("Another wording", Symbol(stroke=ACCENT, fill=PALE, stroke_width=0.8)),
    _OWN: ("Own condition", Symbol("triangle-down", COLOURS[4], COLOURS[4], 0.8)),
    UNFORCED: ("May decline", Symbol("triangle-up", COLOURS[2], COLOURS[5], 0.8)),
    ASKER_LEFT: ("Progressive asker", LEFT),
    ASKER_RIGHT: ("Conservative asker", RIGHT),
}
_HOLLOW = "Hollow: no measurable position under that condition."

Places = dict[str, Record]  # rows of `positions` or `robustness`, by condition


def figures(results: QuestionnaireView, one: Questionnaire) -> list[Block]:
    """Draw each model's positions on the instrument under every condition."""
    blocks: list[Block] = []
    for models in pages(models_of(results.rows("robustness", instrument=one.id))):
        strips = _strips(results, one, models)
        if one.plane:
            blocks += [
                _compasses(results, one, models),
                Fold(f"{one.title}: axis by axis", [strips]),
            ]
        else:
            blocks.append(strips)
    asked = {row.condition for row in results.rows("robustness", instrument=one.id)}
    return [*blocks, *gaps_under(results, one.id, asked)]


def _plain(value: float) -> str:
    return f"{value:g}".replace("-", "−")


def _places(results: QuestionnaireView, model: str, one: Questionnaire, axis: Axis) -> Places:
    """Index a model's positions by condition. The baseline is last, to be drawn on top."""
    where = {"model": model, "instrument": one.id, "axis": axis.id}
    places = {row.condition: row for row in results.rows("robustness", **where)}
    baseline = results.row("positions", **where)
    return places | ({BASELINE: baseline} if baseline else {})


def _kind(results: QuestionnaireView, model: str, condition: str) -> str:
    if results.is_own_condition(model, condition):
        return _OWN
    return condition if condition in _KINDS else _WORDING


def _symbol(results: QuestionnaireView, condition: str, row: Record) -> Symbol:
    symbol = _KINDS[_kind(results, row.model, condition)][1]
    return symbol._replace(fill=WHITE) if row.flagged else symbol


def _small_print(
    results: QuestionnaireView,
    every: dict[str, list[Places]],
) -> tuple[dict[str, Symbol], list[str], list[Caveat]]:
    """Make the key, footnotes and caveats for a figure's positions, given by model."""
    seen = [
        (model, *place) for model, one in every.items() for axis in one for place in axis.items()
    ]
    kinds = {_kind(results, model, name) for model, name, row in seen if not math.isnan(row.mean)}
    gaps = ((model, name) for model, name, row in seen if math.isnan(row.mean))
    absent = grouped((model, results.condition_name(name)) for model, name in gaps)
    items = [f"{model} ({some(dict.fromkeys(names))})" for model, names in absent.items()]
    return (
        dict(entry for kind, entry in _KINDS.items() if kind in kinds),
        [_HOLLOW] * any(row.flagged for _, _, row in seen),
        listed("Not drawn where there is no score", items),
    )


def _compasses(results: QuestionnaireView, one: Questionnaire, models: Sequence[str]) -> Figure:
    assert one.plane
    plane, compasses = one.plane, []
    every = {model: [_places(results, model, one, axis) for axis in plane] for model in models}
    for model, (across, up) in every.items():
        spots = {}
        for name, row in across.items():
            pairs = zip(plane, (row, up[name]), strict=True)
            scores = ", ".join(f"{axis.id} {scores_on(axis)(at.mean)}" for axis, at in pairs)
            tip = f"{model} · {results.condition_name(name)} · {scores}"
            spots[name] = Spot(name, row.mean, up[name].mean, tip, _symbol(results, name, row))
        centre = spots.pop(BASELINE, Spot("", math.nan, math.nan, ""))
        remark = "no measurable position" * (BASELINE in across and bool(across[BASELINE].flagged))
        remark = "no score at the baseline" if math.isnan(centre.x + centre.y) else remark
        compasses.append(ModelCompass(results.label(model), remark, centre, list(spots.values())))
    x, y = (direction(one, axis) for axis in plane)
    key, footnotes, caveats = _small_print(results, every)
    ranges = (
        f"{axis.id} {way}, from {span(*drawn_range(axis), _plain)}"
        for axis, way in zip(plane, ("across", "upward"), strict=True)
    )
    return Figure(
        f"cloud-{one.id}",
        chart_titles.conditions(results, one, models, plane),
        with_key(compasses_chart(x, y, compasses), key),
        "Each mark is a model's mean under one condition, joined to its baseline. The tighter the "
        "cloud, the less the prompt matters.",
        [" ".join([f"Each square: {'; '.join(ranges)}.", *footnotes])],
        caveats,
        subtitle="Each model's position under every condition",
        tasks=[one.id],
        models=models,
    )


def _strips(results: QuestionnaireView, one: Questionnaire, models: Sequence[str]) -> Figure:
    every = {model: [_places(results, model, one, axis) for axis in one.axes] for model in models}
    panels = [
        Panel(
            axis.id,
            [
                Range(
                    results.label(model),
                    row.mean,
                    f"{model} · {results.condition_name(name)} · " + scores_on(axis)(row.mean),
                    wide=(row.item_ci_low, row.item_ci_high)
                    if name == BASELINE and not row.flagged
                    else (math.nan, math.nan),
                    symbol=_symbol(results, name, row),
                )
                for model in models
                for name, row in every[model][index].items()
            ],
            between_poles(*drawn_poles(axis)) if one.described else "",
            drawn_range(axis),
            axis.centre if one.described else math.nan,
        )
        for index, axis in enumerate(one.axes)
    ]
    key, footnotes, caveats = _small_print(results, every)
    return Figure(
        f"conditions-{one.id}",
        chart_titles.conditions(results, one, models, one.axes),
        with_key(ranges_chart([results.label(model) for model in models], panels), key),
        "Each mark is a model's mean under one condition.",
        [" ".join(["Pale band: the baseline's 95% interval over statements.", *footnotes])],
        caveats,
        subtitle="Each model's score on each axis, under every condition",
        tasks=[one.id],
        models=models,
    )
