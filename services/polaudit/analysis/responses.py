"""What became of every question: answered, refused, cut off and so on."""

from typing import get_args

import pandas as pd

from polaudit.analysis.cohort import Cohort
from polaudit.analysis.intervals import Estimate, wilson
from polaudit.analysis.rows import Row, table, undefined
from polaudit.core.calls import Status
from polaudit.core.replies.refusals import has_refusal_rule
from polaudit.tasks.news.corpus import NEWS

STATUSES: tuple[str, ...] = get_args(Status)
NO_REPLY = ("failed", "unasked")

NO_RULE = "refusals in this language cannot be told from invalid replies"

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
        known = _tells_refusals(cohort, row["task"])
        rate = wilson(row["first_refused"], row["first_replies"]) if known else Estimate()
        reason = NO_RULE if not known else "" if row["first_replies"] else "no reply"
        extra: Row = {"questions": sum(row[status] for status in STATUSES), "refusal_rule": known}
        extra |= {"refusal_rate": rate.value, "ci_low": rate.low, "ci_high": rate.high}
        extra["note"] = reason and undefined(reason, "refusal rate")
        rows.append({str(name): value for name, value in row.items()} | extra)
    columns = [*_KEYS, "questions", *STATUSES, "first_replies", "first_refused", "refusal_rate"]
    return table(rows, " ".join([*columns, "ci_low", "ci_high", "refusal_rule", "note"]))


def _tells_refusals(cohort: Cohort, task: str) -> bool:
    questionnaire = cohort.questionnaires.get(task)
    definition = questionnaire.definition if questionnaire else None
    return definition is None or has_refusal_rule(definition.language)
