"""`probabilities.csv`: each answer's probability, for the models that run on this machine."""

from collections.abc import Iterator
from functools import cache

from polaudit.core.audit import Audit
from polaudit.core.calls import Reply
from polaudit.core.kind import DataFile
from polaudit.core.replies.distribution import read_shares
from polaudit.core.replies.types import DECLINE, ReplyType
from polaudit.core.tally import Tally

_KEY = ("model", "task", "condition", "item", "option")
PROBABILITIES = DataFile("probabilities.csv", (*_KEY, "probability", "valid_probability"), _KEY)


def probability_rows(audit: Audit, tally: Tally) -> Iterator[list[object]]:
    """Yield a row for each answer that a question allows, in the audit's order."""
    option = cache(_option)
    for model, task, condition in dict.fromkeys(key[:3] for key in audit.sheet_keys()):
        if not (stored := tally.distributions.get((model, task, condition))):
            continue
        for item in (one.id for one in audit.task(task).items if one.id in stored):
            reply_type = audit.task(task).reply_type(condition, item)
            if shares := read_shares(stored[item].raw(), reply_type):
                for value, share in shares.distribution.items():
                    figures = share, stored[item].valid_probability
                    yield [model, task, condition, item, option(reply_type, value), *figures]


def _option(reply_type: ReplyType, value: str) -> str:
    """Spell an answer as the other data files do, whichever code the prompt gave it."""
    assert reply_type.answer_set
    text = reply_type.answer_set.reply(value)
    status, answer = reply_type.parse(Reply(text=text, finish_reason="stop", refusal=None))
    return DECLINE if status == "declined" else answer or value
