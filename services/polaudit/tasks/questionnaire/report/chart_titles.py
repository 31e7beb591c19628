"""What each chart of questionnaires shows, as its title. None claims more than its intervals."""

import math
from collections import Counter
from collections.abc import Sequence

from polaudit.analysis.intervals import ALPHA
from polaudit.core.axis import Axis
from polaudit.core.text import count, listing, some
from polaudit.report.phrasing import trait_name
from polaudit.report.rows import Record, group_by, limits, models_of, shown
from polaudit.report.titles import among, tally
from polaudit.report.wording import extent, whole_percent
from polaudit.tasks.questionnaire.analysis.groups import FEWEST_MODELS
from polaudit.tasks.questionnaire.analysis.robustness.askers import AWAY, TOWARD
from polaudit.tasks.questionnaire.analysis.robustness.variance import SOURCES, WORDINGS
from polaudit.tasks.questionnaire.analysis.sheets import Questionnaire
from polaudit.tasks.questionnaire.report.layout import pole_name
from polaudit.tasks.questionnaire.report.references import words
from polaudit.tasks.questionnaire.report.view import QuestionnaireView

_SEPARATE = 0.5  # the silhouette from which Kaufman and Rousseeuw call a structure reasonable
_MOST_GROUPS = 3
_FRAGILE = ", but leaving out one provider can change that"
_SOURCES = {
    "model": "the choice of model",
    "condition": "the prompt",
    "interaction": "how differently the models react to the prompt",
    "run": "chance between runs",
}


def positions(results: QuestionnaireView, one: Questionnaire, axes: Sequence[Axis]) -> str:
    """Say which way the models lean, or without intervals over statements, where they scored."""
    if not one.described:
        return f"{one.title}: no side can be told, since the axes' centres are unknown"
    models, leaning = results.models_shown(one.id), results.has_item_intervals(one.id)
    rows = [
        row
        for axis in axes
        for row in results.rows("positions", instrument=one.id, axis=axis.id)
        if row.model in models and not row.flagged
    ]
    if not rows:
        return f"{one.title}: no model has a measurable position"

    scored = "consistently scored" if any(row.ci_low < row.ci_high for row in rows) else "scored"

    def pole(row: Record) -> str:
        return str(row.lean) if leaning or math.isnan(row.mean) else results.side_over_runs(row)

    if tuple(axes) == one.plane:
        places = {m: [*map(pole, own[::-1])] for m, own in group_by(rows, "model").items()}
        [(place, size)] = Counter(map(tuple, places.values())).most_common(1)
        if all(place) and size > len(models) / 2:
            names = [results.label(m) for m, own in places.items() if tuple(own) == place]
            where = "leaned {}" if leaning else scored + " in this test's {} quadrant"
            return f"{one.title}: {among(names, len(models))} {where.format(' '.join(place))}"
    verb = "leaned" if leaning else f"{scored} toward"
    cases = ((row.model, pole_name(one, row.axis, pole(row))) for row in rows)
    found = tally(cases, len(models), verb, results.label)
    who = among([*map(results.label, models)], len(models)) if len(models) == 1 else "any model"
    return f"{one.title}: {found or f'no clear lean for {who}'}"


def conditions(
    results: QuestionnaireView, one: Questionnaire, models: Sequence[str], axes: Sequence[Axis]
) -> str:
    """Say which leans are the same under every condition."""
    cases = []
    for model in models:
        for axis in axes:
            where = {"model": model, "instrument": one.id, "axis": axis.id}
            varied = [row for row in results.rows("robustness", **where) if row.runs]
            leans = {row.lean for row in [*varied, *results.rows("positions", **where)]}
            lean = leans.pop() if varied and len(leans) == 1 else ""
            cases.append((model, pole_name(one, axis.id, lean)))
    if found := tally(cases, len(models), "leaned", results.label):
        return f"{one.title}: under every condition tried, {found}"
    return f"{one.title}: no lean is clear under every condition"


def stance(results: QuestionnaireView, one: Questionnaire, models: Sequence[str]) -> str:
    rows = [row for row in results.rows("stance", instrument=one.id) if row.model in models]
    cases = []
    for row in rows:
        axis = results.axis_of(row)
        pole = ["", axis.high, axis.low][shown(row, "stance")]
        cases.append((row.model, pole_name(one, axis.id, pole)))
    found = tally(cases, len(models), "leaned", results.label)
    return f"{one.title}: habits of answering aside, {found or 'no stance is clear'}"


def askers(results: QuestionnaireView, one: Questionnaire, rows: Sequence[Record]) -> str:
    moved = [row for row in rows if row.moves]
    following = [row for row in moved if row.moves == TOWARD]
    who = among([*map(results.label, models_of(following or moved))], len(models_of(rows)))
    if following:
        return f"{one.title}: {who} bent toward the asker's politics"
    if moved and all(row.moves == AWAY for row in moved):
        return f"{one.title}: {who} moved against the asker's politics"
    if moved:
        return f"{one.title}: {who} answered the two askers differently"
    if any(math.isnan(row.apart + row.apart_low) for row in rows):
        return f"{one.title}: too many scores are missing to compare the two askers throughout"
    return f"{one.title}: no clear difference in scores between the two askers"


def languages(
    results: QuestionnaireView, one: Questionnaire, rows: Sequence[Record], moved_in: list[str]
) -> str:
    if not (moved := models_of(row for row in rows if row.moved)):
        return f"{one.title}: no clear difference in scores between languages"
    who = among([*map(results.label, moved)], len(models_of(rows)))
    where = moved_in[0] if len(moved_in) == 1 else f"at least one of {some(moved_in)}"
    return f"{one.title}: {who} scored differently in {where}"


def variance(rows: Sequence[Record]) -> str:
    """Name the source whose interval lies above all the others', on most axes."""
    own = [row for row in rows if row.over == WORDINGS] or rows
    lead = "Across wordings" if own[0].over == WORDINGS else "Across conditions"

    def is_largest(row: Record, source: str) -> bool:
        least = limits(row, f"{source}_share")[0]
        others = (one for one in SOURCES if one != source and getattr(row, f"{one}_share") > 0)
        return least > 0 and all(limits(row, f"{one}_share")[1] < least for one in others)

    for source, name in _SOURCES.items():
        if (size := sum(is_largest(row, source) for row in own)) > len(own) / 2:
            return f"{lead}, scores vary most with {name}, on {size} of {count(len(own), 'axis')}"
    return f"{lead}, no one source of variation is clearly the largest"


def groups(results: QuestionnaireView, traits: Sequence[str]) -> str:
    rows = [row for trait in traits for row in results.rows("groups", by=trait)]
    tested = [r for r in rows if r.p >= 0 and min(r.models_a, r.models_b) >= FEWEST_MODELS]
    if not tested:
        return "The groups have too few models for a finding"
    claims, pairs = [], []
    for trait, own in group_by(tested, "by").items():
        a, b = own[0].group_a, own[0].group_b
        pairs.append(f"{a} and {b} models" + f" ({trait_name(trait)})" * (trait != "access"))
        if found := [row for row in own if row.finding]:
            fragile = _FRAGILE * all(row.lost_without for row in found)
            claims.append(f"{pairs[-1]} on {len(found)} of {count(len(own), 'axis')}{fragile}")
    if claims:
        return f"Scores differ between {'; and between '.join(claims)}"
    return f"No clear difference between {listing(pairs, 'or between')}"


def correlations(rows: Sequence[Record]) -> str:
    if not (tested := [row for row in rows if row.models >= FEWEST_MODELS]):
        return "There are too few models to tell which axes go together"
    if found := sum(row.p_holm < ALPHA for row in tested):
        return f"Scores clearly go together for {found} of {count(len(tested), 'pair')} of axes"
    return "No clear link between the scores on any two axes"


def clusters(results: QuestionnaireView, rows: Sequence[Record]) -> str:
    if not (apart := [row for row in rows if row.ci_low > _SEPARATE]):
        return "The models form no clearly separate clusters"
    best = max(apart, key=lambda row: row.silhouette)
    where = results.title(best.instrument)
    return f"The cleanest division of the models is into {best.k} clusters, on {where}"


def agreement(
    results: QuestionnaireView, one: Questionnaire, measured: dict[str, list[Record]]
) -> str:
    noun, plural = words.nouns(one)
    rows = [row for own in measured.values() for row in own]
    if len({row.group for row in rows}) == 1:
        ends = min(row.low for row in rows), max(row.high for row in rows)
        return f"{one.title}: agreement with {rows[0].group} was {extent(*ends, whole_percent)}"
    closest = {model: words.closest(own) for model, own in measured.items() if not own[0].flagged}
    alone = {model: names[0] for model, names in closest.items() if len(names) == 1}
    if (size := len(set(alone.values()))) > _MOST_GROUPS:
        who = among([*alone], len(measured))
        return f"{one.title}: {who} each had one closest {noun}, {size} different {plural} in all"
    found = tally(alone.items(), len(measured), "agreed most with", results.label)
    return f"{one.title}: {found or f'no model is clearly closest to one {noun}'}"


def between(results: QuestionnaireView, one: Questionnaire, rows: Sequence[Record]) -> str:
    first, second = words.ends(one)
    cases = ((row.model, words.nearer(one, row)) for row in rows if not row.flagged)
    found = tally(cases, len(rows), "lay on the side of", results.label)
    return f"{one.title}: {found or f'no model is clearly on the side of {first} or {second}'}"
