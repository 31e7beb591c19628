"""What became of every question: answered, refused, cut off and so on."""

from typing import Any, get_args

import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.analysis.intervals import Estimate, wilson
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.core.calls import Status

STATUSES: tuple[str, ...] = get_args(Status)
NO_REPLY = ("failed", "unasked")

NO_RULE = "refusals in this language cannot be told from invalid replies"

_KEYS = ["model", "task", "condition"]


def _totals(calls: pd.DataFrame) -> list[dict[Any, Any]]:
    counts = pd.DataFrame({status: calls["status"] == status for status in STATUSES})
    # A refusal rate counts each call by its first attempt, so that a retry hides no refusal.
    counts["first_replies"] = ~calls["first_status"].isin(NO_REPLY)
    counts["first_refused"] = calls["first_status"] == "refused"
    totals = counts.groupby([calls[key] for key in _KEYS], sort=False).sum()
    return totals.reset_index().to_dict("records")


def responses(cohort: Cohort) -> pd.DataFrame:
    """Count final outcomes, and give the refusal rate, by model, task and condition."""
    rows = []
    for row in (row for part in cohort.parts.values() for row in _totals(part.calls)):
        known = cohort.part_of(row["task"]).recognises_refusals(row["task"])
        rate = wilson(row["first_refused"], row["first_replies"]) if known else Estimate()
        reason = NO_RULE if not known else "" if row["first_replies"] else "no reply"
        extra: TableRow = {
            "questions": sum(row[status] for status in STATUSES),
            "refusal_rule": known,
        }
        extra |= rate.main_columns("refusal_rate")
        extra["note"] = reason and undefined(reason, "refusal rate")
        rows.append(row | extra)
    columns = [*_KEYS, "questions", *STATUSES, "first_replies", "first_refused", "refusal_rate"]
    return table(rows, " ".join([*columns, "ci_low", "ci_high", "refusal_rule", "note"]))
