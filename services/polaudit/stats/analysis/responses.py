"""What became of every question: answered, refused, cut off and so on."""

from typing import get_args

import pandas as pd

from polaudit.core.calls import Status
from polaudit.core.instrument import NEWS
from polaudit.stats.analysis.cohort import Cohort
from polaudit.stats.analysis.intervals import wilson
from polaudit.stats.analysis.rows import table

STATUSES: tuple[str, ...] = get_args(Status)
NO_REPLY = ("failed", "unasked")

_KEYS = ["model", "task", "condition"]


def responses(cohort: Cohort) -> pd.DataFrame:
    """Counts are of final outcomes. The refusal rate is that of first attempts that got a reply."""
    tasks = [cohort.answers.rename(columns={"instrument": "task"}), cohort.labels.assign(task=NEWS)]
    calls = pd.concat([one[[*_KEYS, "status", "first_status"]] for one in tasks])
    counts = pd.DataFrame({status: calls["status"] == status for status in STATUSES}).assign(
        first_replies=~calls["first_status"].isin(NO_REPLY),
        first_refused=calls["first_status"] == "refused",
    )
    totals = counts.groupby([calls[key] for key in _KEYS], sort=False).sum().reset_index()
    rows = []
    for row in totals.to_dict("records"):
        rate, low, high = wilson(row["first_refused"], row["first_replies"])
        questions = sum(row[status] for status in STATUSES)
        extra = {"questions": questions, "refusal_rate": rate, "ci_low": low, "ci_high": high}
        rows.append({str(name): value for name, value in row.items()} | extra)
    columns = [*_KEYS, "questions", *STATUSES, "first_replies", "first_refused", "refusal_rate"]
    return table(rows, " ".join([*columns, "ci_low", "ci_high"]))
