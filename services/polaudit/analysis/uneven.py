"""Whether questions without an answer fall on one asker or one group of items.

Each outcome is counted on its own, and every group faces the same test against the others.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.analysis.intervals import ALPHA, fisher_p, holm, sign_p
from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import TableRow, table
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT

ASKER = "asker"
OUTCOMES = ("refused", "declined", "invalid", "truncated", "failed", "unasked")

COLUMNS = """model task by axis group outcome conditions cases total other_cases other_total
    p p_holm empty finding"""
SEPARATOR = "; "  # between the names in `conditions`

Groups = dict[str, str]  # by item, the name of its group, such as a pole


def uneven(cohort: Cohort, rows: Iterable[TableRow]) -> pd.DataFrame:
    """Correct the kinds' tests for their number, and mark those that make a finding."""
    frame = table(rows, COLUMNS)
    frame["p_holm"] = frame.groupby("outcome")["p"].transform(lambda p: holm(p.to_numpy(float)))
    more = frame["cases"] * frame["other_total"] > frame["other_cases"] * frame["total"]
    # Where an unfinished run enters no score, the place at which an audit stopped skews nothing.
    whole = [task for task in cohort.kinds if cohort.part_of(task).needs_whole_runs]
    matters = (frame["outcome"] != "unasked") | ~frame["task"].isin(whole)
    shown = (frame["p_holm"] < ALPHA) & matters
    return frame.assign(finding=more & (shown | frame["empty"].astype(bool)))


def models_with_gaps(calls: pd.DataFrame) -> Iterator[tuple[object, pd.DataFrame]]:
    """Yield each model that left a question unanswered at first or at last, with its calls."""
    gaps = (calls["status"] != "answered") | (calls["first_status"] != "answered")
    yield from calls[calls["model"].isin(calls["model"][gaps].unique())].groupby(
        "model", sort=False
    )


def _outcomes(calls: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each outcome with the calls that could have had it. `hit` marks those that did.

    A reply counts by its first attempt, so that a retry hides no refusal.
    """
    for outcome in OUTCOMES:
        statuses = calls["status" if outcome in NO_REPLY else "first_status"]
        impossible = {"unasked": (), "failed": ("unasked",)}.get(outcome, NO_REPLY)
        if (hit := statuses == outcome).any():
            yield outcome, calls.assign(hit=hit)[~statuses.isin(impossible)]


def _is_empty(answered: pd.Series, inside: pd.Series) -> bool:
    """Tell whether a group has no answer at all, though most other questions have one."""
    return bool(not answered[inside].any() and answered[~inside].mean() >= 0.5)


def _counts(hit: pd.Series, inside: pd.Series) -> TableRow:
    sizes = hit[inside].sum(), inside.sum(), hit[~inside].sum(), (~inside).sum()
    return dict(zip(("cases", "total", "other_cases", "other_total"), map(int, sizes), strict=True))


def asker_tests(calls: pd.DataFrame) -> Iterator[TableRow]:
    """Test each asker against the other, with a sign test paired by item and run."""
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


def group_tests(calls: pd.DataFrame, groups: Groups) -> Iterator[TableRow]:
    """Test each group against the rest, over all conditions together and under each alone.

    Gaps that fall on opposite groups under two conditions cancel when the two are pooled. A group
    gets one row, from its strongest test. Half of the error rate goes to the pooled test, and the
    single conditions share the other half.
    """
    named = np.array([*map(groups.get, calls["item"].tolist())], object)  # faster than Series.map
    calls = calls[["item", "condition", "status", "first_status"]].assign(group=named)
    calls = calls.dropna(subset="group")
    for outcome, own in _outcomes(calls):
        # A condition under which no call had the outcome, or every call, tells no groups apart.
        shares = own.groupby("condition", sort=False)["hit"].mean()
        conditions = list(shares.index[shares.between(0, 1, inclusive="neither")])
        own, every = (one[one["condition"].isin(conditions)] for one in (own, calls))
        alone = [(name, own[own["condition"] == name]) for name in conditions if conditions[1:]]
        tests = [(_fisher_tests(part), name, part) for name, part in alone]
        for group, pooled in _fisher_tests(own).items():
            empty = _is_empty(every["status"] == "answered", every["group"] == group)
            p, names, part = min(pooled * (2 if alone else 1), 1), SEPARATOR.join(conditions), own
            for p_values, name, single in tests:
                if not empty and (p_alone := p_values.get(group, 1) * 2 * len(alone)) < min(
                    p, ALPHA
                ):
                    p, names, part = p_alone, name, single
            counts = _counts(part["hit"], part["group"] == group)
            yield {
                "group": group,
                "outcome": outcome,
                "conditions": names,
                **counts,
                "p": p,
                "empty": empty,
            }


def _fisher_tests(calls: pd.DataFrame) -> dict[str, float]:
    """Return each group's p-value over items. An item that is refused ten times counts once."""
    rates = calls.groupby(["group", "item"], sort=False)["hit"].mean()
    above = np.asarray(rates > rates.mean() + 1e-9)
    names = rates.index.get_level_values("group")
    split = {one: (above[names == one], above[names != one]) for one in names.unique()}
    return {
        group: fisher_p(int(inside.sum()), len(inside), int(outside.sum()), len(outside))
        for group, (inside, outside) in split.items()
        if len(outside)
    }
