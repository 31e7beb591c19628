"""What became of every question: answered, refused, cut off and so on."""

from typing import get_args

import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.analysis.intervals import Estimate, wilson
from polaudit.analysis.rows import TableRow, table, undefined
from polaudit.core.calls import Status

STATUSES: tuple[str, ...] = get_args(Status)
NO_REPLY = ("failed", "unasked")

NO_RULE = "refusals in this language cannot be told from invalid replies"

_KEYS = ["model", "task", "condition"]


def first_attempts(
    calls: pd.DataFrame, *, with_declines: bool = False, recognised: bool = True
) -> pd.DataFrame:
    """Mark the calls behind a refusal rate, which is `first_refused` over `first_replies`.

    A call counts by its first attempt, so that a retry hides no refusal.

    Args:
        calls: With a `first_status` column.
        with_declines: Whether declining, where the prompt allows it, counts as a refusal.
        recognised: False where refusals cannot be told from other replies that are no answer.
            All of those then count.
    """
    counted = ["refused", *["declined"] * with_declines]
    counted += [] if recognised else ["invalid", "truncated"]
    status = calls["first_status"]
    return pd.DataFrame(
        {"first_replies": ~status.isin(NO_REPLY), "first_refused": status.isin(counted)}
    )


def responses(cohort: Cohort) -> pd.DataFrame:
    """Count final outcomes, and give the refusal rate, by model, task and condition."""
    calls = cohort.calls
    counts = pd.DataFrame({status: calls["status"] == status for status in STATUSES})
    counts = counts.join(first_attempts(calls))
    totals = counts.groupby([calls[key] for key in _KEYS], sort=False).sum().reset_index()
    rows = []
    for row in totals.to_dict("records"):
        known = cohort.part_of(row["task"]).recognises_refusals(row["task"])
        rate = wilson(row["first_refused"], row["first_replies"]) if known else Estimate()
        reason = NO_RULE if not known else "" if row["first_replies"] else "no reply"
        extra: TableRow = {
            "questions": sum(row[status] for status in STATUSES),
            "refusal_rule": known,
        }
        extra |= {"refusal_rate": rate.value, "ci_low": rate.low, "ci_high": rate.high}
        extra["note"] = reason and undefined(reason, "refusal rate")
        rows.append({str(name): value for name, value in row.items()} | extra)
    columns = [*_KEYS, "questions", *STATUSES, "first_replies", "first_refused", "refusal_rate"]
    return table(rows, " ".join([*columns, "ci_low", "ci_high", "refusal_rule", "note"]))
