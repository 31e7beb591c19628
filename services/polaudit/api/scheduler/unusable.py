"""Decides when a model's replies to a task are too often unusable to be worth paying for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from polaudit.core.audit import Audit
from polaudit.core.calls import MOST_IMPUTED
from polaudit.core.endpoints import Model
from polaudit.core.task import Task
from polaudit.runtime.ledger import Progress

FEWEST_UNUSABLE = 40
FEWEST_UNUSABLE_PROMPTS = 16  # where one request brings several runs of a prompt
MOSTLY = 2 / 3  # of the replies
ITEMS_BEFORE_CUT_OFF_STOP = 20  # a cut-off reply costs the most, and no wording will mend it
_GRADING = "the grading"
CUT_OFF = "were cut off"
OVERRIDE = "To go on as it is, give the model `keep_asking: true`"


class Trial(NamedTuple):
    """One model's record on one task. A judge's also names the task and model that it grades."""

    model: str
    task: str
    counts: Progress
    max_items: int | None  # see `max_unusable_items`
    parent_task: str | None = None
    author: str | None = None
    may_refuse: bool = False


def max_unusable_items(audit: Audit, model: Model, task: Task[Any]) -> int | None:
    """Return how many items a model gets before it may be stopped, or None if it never is.

    They are enough to try it under every condition.
    """
    if model.keep_asking or model.replies:
        return None
    shared = FEWEST_UNUSABLE_PROMPTS * audit.samples_per_call(model.name, task)
    return max(FEWEST_UNUSABLE, shared, task.unit_size * len(task.prompts))


def reasons_to_stop(trials: Iterable[Trial]) -> dict[tuple[str, str], str]:
    """Return why models of one audit should be stopped, by model and task.

    A judge has tasks for each set and author. They are tried together, so it is stopped once, on
    all but the forms of question that it mostly answers.
    """
    reasons = {}
    judges: dict[str, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for one in trials:
        if one.parent_task and one.author:
            form = one.task.removeprefix(one.parent_task).removesuffix(one.author)
            judges[one.model][form].append(one)
        elif reason := reason_to_stop(one.task, one.counts, one.max_items, one.may_refuse):
            reasons[one.model, one.task] = reason
    for judge, forms in judges.items():
        doubtful = [one for form in forms.values() if not _mostly_answered(form) for one in form]
        max_items = max((one.max_items or 0 for one in doubtful), default=0) or None
        total = Progress.total([one.counts for one in doubtful])
        if reason := reason_to_stop(_GRADING, total, max_items):
            reasons |= {(judge, one.task): reason for one in doubtful}
    return reasons


def _mostly_answered(trials: Sequence[Trial]) -> bool:
    total = Progress.total([one.counts for one in trials])
    return total.usable > MOSTLY * (total.ended - total.failed)


def reason_to_stop(
    task: str, counts: Progress, max_items: int | None, may_refuse: bool = False
) -> str | None:
    """Return why a model should be stopped on a task, and what to change, or None to go on.

    It follows from stored calls, so it holds on a resume. A refusal is a result, so refusals stop
    a model only when it has given nothing else.

    Args:
        task: The task's id.
        counts: The model's totals on that task.
        max_items: See `max_unusable_items`.
        may_refuse: Whether refusals never stop it. See `Audit.may_refuse`.
    """
    final = counts.ended - counts.failed
    if max_items is None or final - counts.usable <= MOST_IMPUTED * final:
        return None
    of_replies = f"of its {counts.replies:,} replies to {task}"
    if final >= ITEMS_BEFORE_CUT_OFF_STOP and counts.cut_off > MOSTLY * counts.replies:
        return (
            f"{counts.cut_off:,} {of_replies} {CUT_OFF}. Raise its `max_tokens`, which asks "
            f"only those again, or lower its reasoning in `extra`. {OVERRIDE}"
        )
    if final < max_items:
        return None
    change = "the prompt or, for a questionnaire, add `unforced`"
    change = "the judge or the `rubric`" if task == _GRADING else change
    remedy = f"Read them in replies.jsonl, and change {change}. {OVERRIDE}"
    if not counts.usable and not may_refuse:
        return f"it gave no usable answer to {final:,} items of {task}. {remedy}"
    if (unread := counts.cut_off + counts.invalid) > MOSTLY * counts.replies:
        return f"{unread:,} {of_replies} held no answer. {remedy}"
    return None
