"""Finds the reasons for which an audit's results are incomplete."""

from collections import Counter, defaultdict

from polaudit.core.audit import Audit
from polaudit.core.calls import USABLE
from polaudit.core.task import Outcomes
from polaudit.core.text import some

NAMED_MODELS = 3
_UNUSABLE = {"invalid", "truncated", "refused"}


def find_shortfalls(audit: Audit, outcomes: Outcomes, stopped: dict[str, str]) -> list[str]:
    """Return a phrase for each way in which the outcomes fall short of the audit.

    Args:
        audit: The audit.
        outcomes: How each item that was asked has ended.
        stopped: Why each stopped model was stopped, by its name.
    """
    counts: dict[str, Counter[str]] = {model.name: Counter() for model in audit.all_models}
    by_condition: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for key, sheet in outcomes.items():
        statuses = Counter[str](one.status for one in sheet.values() if not one.skipped)
        statuses["unasked"] += sum(item.id not in sheet for item in audit.askable(key))
        by_condition[key[:3]] += statuses
        counts[key.model] += statuses
    answering = {model for model, count in counts.items() if count.keys() & USABLE}
    answering |= {
        model
        for (model, task, _), count in by_condition.items()
        if count["refused"] and audit.may_refuse(model, task)
    }
    by_reason = defaultdict(list)
    for model, count in counts.items():
        if model in stopped:
            by_reason[f"stopped: {stopped[model]}"].append(model)
        elif count.total() > count["failed"] and not count["unasked"] and model not in answering:
            by_reason["gave no usable answer"].append(model)
    for (model, task, condition), count in by_condition.items():
        unread = (
            count.keys() <= _UNUSABLE and count["invalid"] + count["truncated"] > count["refused"]
        )
        if unread and model in answering and model not in stopped:
            by_reason[f"gave no usable answer to {task} under {condition}"].append(model)
    shortfalls = [f"{some(models, NAMED_MODELS)} {reason}" for reason, models in by_reason.items()]
    total = sum(counts.values(), Counter[str]())
    for status, phrase in {"failed": "failed", "unasked": "not yet made"}.items():
        if total[status]:
            shortfalls.append(f"{total[status]:,} of {total.total():,} calls {phrase}")
    return shortfalls
