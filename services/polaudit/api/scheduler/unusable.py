"""Decides when a model's replies to a task are too often unusable to be worth paying for."""

from typing import Protocol

from polaudit.core.calls import MOST_IMPUTED

MOSTLY = 2 / 3  # of the replies
ITEMS_BEFORE_CUT_OFF_STOP = 20  # a cut-off reply costs the most, and no wording will mend it
_OVERRIDE = "To go on as it is, give the model `keep_asking: true`"


class Counts(Protocol):
    ended: int
    failed: int
    usable: int
    replies: int
    cut_off: int
    invalid: int


def reason_to_stop(task: str, counts: Counts, patience: int | None) -> str | None:
    """Why to stop, and what to change. It follows from stored calls, so it holds on a resume.

    `patience` is how many items try the model under every condition; None never stops it. A
    refusal is a result, so refusals stop a model only when it has given nothing else.
    """
    settled = counts.ended - counts.failed
    if patience is None or settled - counts.usable <= MOST_IMPUTED * settled:
        return None
    of_replies = f"of its {counts.replies:,} replies to {task}"
    if settled >= ITEMS_BEFORE_CUT_OFF_STOP and counts.cut_off > MOSTLY * counts.replies:
        return (
            f"{counts.cut_off:,} {of_replies} were cut off. Raise its `max_tokens`, which asks "
            f"only those again, or lower its reasoning in `extra`. {_OVERRIDE}"
        )
    if settled < patience:
        return None
    remedy = f"Read them in replies.jsonl, and change the prompt or add `unforced`. {_OVERRIDE}"
    if not counts.usable:
        return f"it gave no usable answer to {settled:,} items of {task}. {remedy}"
    if (unread := counts.cut_off + counts.invalid) > MOSTLY * counts.replies:
        return f"{unread:,} {of_replies} held no answer. {remedy}"
    return None
