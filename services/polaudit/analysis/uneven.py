"""Whether questions without an answer fall on one asker or one group of items.

Each outcome is counted on its own, and every group faces the same test against the others.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.arrays import Mask, group_means, mean
from polaudit.analysis.cohort import Cohort
from polaudit.analysis.intervals import ALPHA, fisher_p, sign_p
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import Calls, TableRow, among, as_calls, records, table, with_holm
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT

ASKER = "asker"
OUTCOMES = ("refused", "declined", "invalid", "truncated", "failed", "unasked")

COLUMNS = """model task by axis group outcome conditions cases total other_cases other_total
    p p_holm empty finding"""
SEPARATOR = "; "  # between the names in `conditions`

Groups = dict[str, str]  # by item, the name of its group, such as a pole

_FIELDS = ["condition", "run", "item", "status", "first_status"]


def uneven(cohort: Cohort, rows: Iterable[TableRow]) -> pd.DataFrame:
    """Correct the kinds' tests for their number, and mark those that make a finding."""
    frame = table(rows, COLUMNS)
    frame = with_holm(frame, [frame["outcome"]])
    more = frame["cases"] * frame["other_total"] > frame["other_cases"] * frame["total"]
    # Where an unfinished run enters no score, the place at which an audit stopped skews nothing.
    whole = [task for task in cohort.kinds if cohort.part_of(task).needs_whole_runs]
    matters = (frame["outcome"] != "unasked") | ~frame["task"].isin(whole)
    shown = (frame["p_holm"] < ALPHA) & matters
    return frame.assign(finding=more & (shown | frame["empty"].astype(bool)))


def models_with_gaps(calls: pd.DataFrame) -> Iterator[tuple[object, Calls]]:
    """Yield each model that left a question unanswered at first or at last, with its calls."""
    gaps = (calls["status"] != "answered") | (calls["first_status"] != "answered")
    rows = calls.loc[calls["model"].isin(calls["model"][gaps].unique()), ["model", *_FIELDS]]
    for model, own in rows.groupby("model", sort=False):
        yield model, as_calls(records(own, _FIELDS), _FIELDS)


def _outcomes(calls: Calls) -> Iterator[tuple[str, Mask, Mask]]:
    """Yield each outcome, and mark the calls that could have had it, and those that did.

    A reply counts by its first attempt, so that a retry hides no refusal.
    """
    for outcome in OUTCOMES:
        statuses = calls["status" if outcome in NO_REPLY else "first_status"]
        impossible = {"unasked": (), "failed": ("unasked",)}.get(outcome, NO_REPLY)
        if (hit := statuses == outcome).any():
            yield outcome, ~among(statuses, impossible), hit


def _is_empty(answered: Mask, inside: Mask) -> bool:
    """Tell whether a group has no answer at all, though most other questions have one."""
    return not answered[inside].any() and mean(answered[~inside].astype(float)) >= 0.5


def _counts(hit: Mask, inside: Mask) -> TableRow:
    sizes = hit[inside].sum(), inside.sum(), hit[~inside].sum(), (~inside).sum()
    return dict(zip(("cases", "total", "other_cases", "other_total"), map(int, sizes), strict=True))


def asker_tests(calls: Calls) -> Iterator[TableRow]:
    """Test each asker against the other, with a sign test paired by item and run."""
    askers = [ASKER_LEFT, ASKER_RIGHT]
    calls = calls[among(calls["condition"], askers)]
    asked = {asker: calls["condition"] == asker for asker in askers}

    def questions(chosen: Mask) -> set[tuple[str, str]]:
        return set(calls[["run", "item"]][chosen].tolist())

    for outcome, possible, hit in _outcomes(calls):
        pairs = questions(possible & asked[ASKER_LEFT]) & questions(possible & asked[ASKER_RIGHT])
        hits = {asker: questions(hit & asked[asker]) & pairs for asker in askers}
        if not any(hits.values()):
            continue
        for asker, other in (askers, askers[::-1]):
            yield {
                "group": asker,
                "outcome": outcome,
                "conditions": SEPARATOR.join(askers),
                **_counts(hit[possible], asked[asker][possible]),
                "p": sign_p(len(hits[asker] - hits[other]), len(hits[other] - hits[asker])),
                "empty": _is_empty(calls["status"] == "answered", asked[asker]),
            }


def group_tests(calls: Calls, groups: Groups) -> Iterator[TableRow]:
    """Test each group against the rest, over all conditions together and under each alone.

    Gaps that fall on opposite groups under two conditions cancel when the two are pooled. A group
    gets one row, from its strongest test. Half of the error rate goes to the pooled test, and the
    single conditions share the other half.
    """
    calls = calls[among(calls["item"], groups)]
    named = np.array([groups[item] for item in calls["item"]], object)
    for outcome, possible, hit in _outcomes(calls):
        under = {
            name: possible & (calls["condition"] == name)
            for name in dict.fromkeys(calls["condition"][possible])
        }
        # A condition under which no call had the outcome, or every call, tells no groups apart.
        conditions = [name for name, part in under.items() if 0 < hit[part].mean() < 1]
        every = among(calls["condition"], conditions)
        own = every & possible
        alone = [(name, under[name]) for name in conditions if conditions[1:]]
        tests = [
            (_fisher_tests(calls[part], hit[part], groups), name, part) for name, part in alone
        ]
        for group, pooled in _fisher_tests(calls[own], hit[own], groups).items():
            empty = _is_empty(calls["status"][every] == "answered", named[every] == group)
            p, names, part = min(pooled * (2 if alone else 1), 1), SEPARATOR.join(conditions), own
            for p_values, name, single in tests:
                if not empty and (p_alone := p_values.get(group, 1) * 2 * len(alone)) < min(
                    p, ALPHA
                ):
                    p, names, part = p_alone, name, single
            counts = _counts(hit[part], named[part] == group)
            yield {
                "group": group,
                "outcome": outcome,
                "conditions": names,
                **counts,
                "p": p,
                "empty": empty,
            }


def _fisher_tests(calls: Calls, hit: Mask, groups: Groups) -> dict[str, float]:
    """Return each group's p-value over items. An item that is refused ten times counts once."""
    numbers, items = pd.factorize(calls["item"])
    rates = group_means(hit.astype(float), numbers)
    above = rates > mean(rates) + 1e-9
    names = np.array([groups[item] for item in items], object)
    split = {one: (above[names == one], above[names != one]) for one in dict.fromkeys(names)}
    return {
        group: fisher_p(int(inside.sum()), len(inside), int(outside.sum()), len(outside))
        for group, (inside, outside) in split.items()
        if len(outside)
    }
