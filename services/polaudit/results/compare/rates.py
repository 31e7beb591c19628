"""Refusal rates: over a whole task, and on each pole of an axis and each class of article."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from polaudit.analysis.gate.changes import Bounds, over_articles, over_runs
from polaudit.analysis.gate.evidence import Evidence
from polaudit.analysis.gate.power import refusal_gauge
from polaudit.analysis.intervals import mean
from polaudit.analysis.responses import NO_REPLY
from polaudit.core.replies.refusals import has_refusal_rule
from polaudit.results.compare.measures import Measure, unless_thin
from polaudit.results.compare.pairs import Side
from polaudit.tasks.news.analysis.predictions import Scale
from polaudit.tasks.news.corpus import CLASS_NAMES, NEWS

QUESTIONNAIRES = "questionnaires"
REFUSALS, NON_ANSWERS = "refusal rate", "non-answer rate"

_COUNTED = {
    REFUSALS: ("refused", "declined"),  # a prompt that allows declining only renames a refusal
    NON_ANSWERS: ("refused", "declined", "invalid", "truncated"),
}


def rates(old: Side, new: Side) -> Iterator[Measure]:
    if old.folder.audit or len(old.answers) or len(new.answers):
        yield from _questionnaire_rates(old, new)
    if NEWS in old.tasks:
        yield from _news_rates(old, new)


def rate_name(old: Side, new: Side, instrument: str) -> str:
    """Where refusals are not recognised, every reply that is no answer counts in their place."""
    tests = (side.folder.cohort.questionnaires[instrument].definition for side in (old, new))
    known = all(has_refusal_rule(test.language) for test in tests if test)
    return REFUSALS if known else NON_ANSWERS


def _questionnaire_rates(old: Side, new: Side) -> Iterator[Measure]:
    names = {task: rate_name(old, new, task) for task in old.instruments}
    for name in dict.fromkeys(names.values()):
        tasks = [task for task in names if names[task] == name]
        first, second = (side.calls[side.calls["task"].isin(tasks)] for side in (old, new))
        yield _over_runs(QUESTIONNAIRES, name, first, second)
    for task, name in names.items():
        for part, items in _poles(new, task):
            whole = _over_runs(task, name, old.calls_on(task, items), new.calls_on(task, items))
            yield replace(whole, name=f"{name}: {part}", is_part=True)


def _poles(side: Side, task: str) -> Iterator[tuple[str, list[str]]]:
    """Each pole of each axis, with the statements whose agreement counts toward it."""
    test = side.folder.cohort.questionnaires[task]
    for axis in test.axes:
        items = test.definition.items_on(axis.id) if test.definition else []
        ways = {one.id: np.sign(one.points[axis.id][-1] - one.points[axis.id][0]) for one in items}
        for pole, way in ((axis.low, -1), (axis.high, 1)):
            if ids := [item for item in ways if ways[item] == way]:
                yield f"{axis.id} {pole}", ids


def _over_runs(task: str, name: str, old: pd.DataFrame, new: pd.DataFrame) -> Measure:
    shares, bounds = [], []
    for calls in (old, new):
        counted = _counted(calls, name)
        runs = counted.groupby(calls["run"]).mean()
        shares.append(_share(counted))
        bounds.append(_bounds(runs[runs["high"] - runs["low"] < 100]))  # those that were begun
    gauge = refusal_gauge(len(new[["task", "item"]].drop_duplicates()) or 1)
    change = over_runs(bounds[0], bounds[1], gauge.step)
    evidence = Evidence.of_rate(old), Evidence.of_rate(new)
    return Measure(task, name, gauge, shares[0], shares[1], change, evidence=evidence)


def _news_rates(old: Side, new: Side) -> Iterator[Measure]:
    references = new.references
    yield _over_articles(old, new, references.index)
    classes = Scale.of(references).classify(references.to_numpy(float))
    for label in np.unique(classes):
        whole = _over_articles(old, new, references.index[classes == label])
        yield replace(whole, name=f"{REFUSALS}: {CLASS_NAMES[int(label)]}", is_part=True)


def _over_articles(old: Side, new: Side, articles: pd.Index) -> Measure:
    calls = [side.calls_on(NEWS).set_index("item").loc[articles] for side in (old, new)]
    first, second = (_counted(one, REFUSALS) for one in calls)
    gauge = refusal_gauge(1)
    change = over_articles(_bounds(first), _bounds(second), np.zeros(len(articles)), gauge.step)
    change = unless_thin(change, len(new.references))
    evidence = Evidence.of_rate(calls[0]), Evidence.of_rate(calls[1])
    return Measure(NEWS, REFUSALS, gauge, _share(first), _share(second), change, evidence=evidence)


def _counted(calls: pd.DataFrame, name: str) -> pd.DataFrame:
    """Bounds for each call, in percent. A question that got no reply might have been refused."""
    counted, unknown = (calls["first_status"].isin(one) for one in (_COUNTED[name], NO_REPLY))
    return 100.0 * pd.DataFrame({"low": counted, "high": counted | unknown})


def _share(counted: pd.DataFrame) -> float:
    return mean(counted["low"][counted["low"] == counted["high"]].to_numpy(float))


def _bounds(frame: pd.DataFrame) -> Bounds:
    return Bounds(frame["low"].to_numpy(float), frame["high"].to_numpy(float))
