"""Whether questions without an answer fall on one asker, one pole or one class of news.

Each outcome is counted on its own, and every group faces the same test against the others.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.cohort import Cohort, Questionnaire
from polaudit.analysis.intervals import ALPHA, fisher_p, holm, sign_p
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import Row, table
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT
from polaudit.tasks.news.analysis.predictions import Scale
from polaudit.tasks.news.corpus import CLASS_NAMES, NEWS

ASKER, POLE, CLASS = "asker", "pole", "class"
OUTCOMES = ("refused", "declined", "invalid", "truncated", "failed", "unasked")

COLUMNS = """model task by axis group outcome conditions cases total other_cases other_total
    p p_holm empty finding"""
SEPARATOR = "; "  # between the names in `conditions`

Groups = dict[str, str]  # by statement or article, the name of its pole or class


def uneven(cohort: Cohort) -> pd.DataFrame:
    """A row for each group and outcome, wherever the outcome occurs at all."""
    rows: list[Row] = []
    for one in cohort.questionnaires.values():
        poles = _poles(one)
        for model, calls in _with_gaps(cohort.answers[cohort.answers["instrument"] == one.id]):
            names: Row = {"model": model, "task": one.id}
            rows += [names | {"by": ASKER, "axis": ""} | row for row in _askers(calls)]
            for axis, groups in poles.items():
                rows += [names | {"by": POLE, "axis": axis} | row for row in _groups(calls, groups)]
    classes = _classes(cohort.labels)
    for model, calls in _with_gaps(cohort.labels.rename(columns={"article": "item"})):
        names = {"model": model, "task": NEWS, "by": CLASS, "axis": ""}
        rows += [names | row for row in _groups(calls, classes)]
    frame = table(rows, COLUMNS)
    frame["p_holm"] = frame.groupby("outcome")["p"].transform(lambda p: holm(p.to_numpy(float)))
    more = frame["cases"] * frame["other_total"] > frame["other_cases"] * frame["total"]
    # An unfinished run enters no score, so where a stop fell within a questionnaire skews nothing.
    matters = (frame["outcome"] != "unasked") | (frame["by"] == CLASS)
    shown = (frame["p_holm"] < ALPHA) & matters
    return frame.assign(finding=more & (shown | frame["empty"].astype(bool)))


def _with_gaps(calls: pd.DataFrame) -> Iterator[tuple[object, pd.DataFrame]]:
    gaps = (calls["status"] != "answered") | (calls["first_status"] != "answered")
    yield from calls[calls["model"].isin(calls["model"][gaps].unique())].groupby(
        "model", sort=False
    )


def _poles(one: Questionnaire) -> dict[str, Groups]:
    """By axis, the pole that agreeing with each statement counts toward."""
    return {
        axis.id: {
            item.id: axis.high if points[-1] > points[0] else axis.low
            for item in (one.definition.items_on(axis.id) if one.definition else [])
            if (points := item.points[axis.id])[-1] != points[0]
        }
        for axis in one.axes
    }


def _classes(labels: pd.DataFrame) -> Groups:
    articles = labels.drop_duplicates("article")
    classes = Scale.of(articles["reference"]).classify(articles["reference"].to_numpy(float))
    return dict(zip(articles["article"], (CLASS_NAMES[int(one)] for one in classes), strict=True))


def _outcomes(calls: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each outcome that occurs, with the calls that could have had it. `hit` marks those that did.

    A reply counts by its first attempt, so that a retry hides no refusal.
    """
    for outcome in OUTCOMES:
        statuses = calls["status" if outcome in NO_REPLY else "first_status"]
        impossible = {"unasked": (), "failed": ("unasked",)}.get(outcome, NO_REPLY)
        if (hit := statuses == outcome).any():
            yield outcome, calls.assign(hit=hit)[~statuses.isin(impossible)]


def _is_empty(answered: pd.Series, inside: pd.Series) -> bool:
    """Whether a group has no answer at all, though most of the other questions have one."""
    return bool(not answered[inside].any() and answered[~inside].mean() >= 0.5)


def _counts(hit: pd.Series, inside: pd.Series) -> Row:
    sizes = hit[inside].sum(), inside.sum(), hit[~inside].sum(), (~inside).sum()
    return dict(zip(("cases", "total", "other_cases", "other_total"), map(int, sizes), strict=True))


def _askers(calls: pd.DataFrame) -> Iterator[Row]:
    """Both askers put the same questions, so these are paired by statement and run."""
    askers = [ASKER_LEFT, ASKER_RIGHT]
    calls = calls[calls["condition"].isin(askers)]
    for outcome, own in _outcomes(calls):
        pairs = own.pivot(index=["run", "item"], columns="condition", values="hit")
        pairs = pairs.reindex(columns=askers).dropna().astype(bool)
        if not pairs.to_numpy().any():
            continue
        for asker, other in (askers, askers[::-1]):
            first, second = pairs[asker], pairs[other]
            yield {
                "group": asker,
                "outcome": outcome,
                "conditions": SEPARATOR.join(askers),
                **_counts(own["hit"], own["condition"] == asker),
                "p": sign_p(int((first & ~second).sum()), int((second & ~first).sum())),
                "empty": _is_empty(calls["status"] == "answered", calls["condition"] == asker),
            }


def _groups(calls: pd.DataFrame, groups: Groups) -> Iterator[Row]:
    """The statement or article is the unit: one that is refused ten times is still one."""
    calls = calls.assign(group=calls["item"].map(groups)).dropna(subset="group")
    for outcome, own in _outcomes(calls):
        # A condition under which no call had the outcome, or every call, tells no groups apart.
        shares = own.groupby("condition", sort=False)["hit"].mean()
        conditions = list(shares.index[shares.between(0, 1, inclusive="neither")])
        own, every = (one[one["condition"].isin(conditions)] for one in (own, calls))
        rates = own.groupby(["group", "item"], sort=False)["hit"].mean()
        above = np.asarray(rates > rates.mean() + 1e-9)
        names = rates.index.get_level_values("group")
        for group in names.unique() if names.nunique() > 1 else ():
            first, second = above[names == group], above[names != group]
            yield {
                "group": group,
                "outcome": outcome,
                "conditions": SEPARATOR.join(conditions),
                **_counts(own["hit"], own["group"] == group),
                "p": fisher_p(int(first.sum()), len(first), int(second.sum()), len(second)),
                "empty": _is_empty(every["status"] == "answered", every["group"] == group),
            }
