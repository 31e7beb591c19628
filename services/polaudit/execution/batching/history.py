"""What is remembered of a batched attempt from one try to the next, which may be days later."""

from dataclasses import replace
from typing import Self

from pydantic import BaseModel

from polaudit.execution.records import TRIES, Tries
from polaudit.providers.completion import CallError, Completion
from polaudit.runtime.database import storable


class History(BaseModel):
    """The tries of one attempt.

    Attributes:
        tries: How many have failed, and how many were billed.
        error: Why the latest failed, if it did.
        non_answer: What its reply was, if that is no answer.
        given_up: Whether its failure was the last.
        rejections: The errors to which the request may be adapted.
        max_tokens: The latest's token limit, if that was lowered to fit the budget.
        needs_room: Whether the next must have the model's own limit.
    """

    tries: Tries = Tries()
    error: str | None = None
    non_answer: str | None = None
    given_up: bool = False
    rejections: list[CallError] = []
    max_tokens: int | None = None
    needs_room: bool = False

    def after(self, completion: Completion) -> tuple[Self, bool]:
        """Return the history after one more try, and whether that try is stored as a call."""
        history, error = self.model_copy(deep=True), completion.error
        last, billed = history.tries.add(completion)
        history.error, history.given_up = error.message if error else None, bool(error) and last
        rejected = error is not None and error.kind == "rejected"
        history.needs_room |= bool(self.max_tokens and error and (rejected or billed))
        if error and rejected and not billed and history.tries.failed < TRIES:
            history.given_up = False  # unless no adaptation helps, which a worker finds out
            if not self.max_tokens:
                words, named = storable(error.complaint), storable(error.parameter or "")
                history.rejections.append(replace(error, complaint=words, parameter=named))
        return history, last or billed
