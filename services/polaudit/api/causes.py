"""Sorts the reasons for which a model is stopped by what a user can do about them."""

from polaudit.api.scheduler.unusable import CUT_OFF, OVERRIDE
from polaudit.core.status import UNENFORCEABLE, Cause
from polaudit.providers.failures import NOT_SERVED


def cause_of(stop_reason: str) -> Cause:
    """Name the cause of a stop. Only polaudit's own words count: an endpoint's come in brackets."""
    if stop_reason.startswith(NOT_SERVED):
        return "unknown_id"
    if stop_reason.startswith(UNENFORCEABLE):
        return "no_price"
    if stop_reason.startswith("endpoint "):
        return "endpoint"
    if stop_reason.endswith(OVERRIDE):
        return "cut_off" if CUT_OFF in stop_reason else "unusable"
    return "failing"
