"""Plans, progress and money, as sentences."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from polaudit.app import problems
from polaudit.audit.forecast import Plan
from polaudit.core.status import PILOT_ONLY, AtVendor, AuditStatus, AuditSummary
from polaudit.core.text import count, listing, some, usd, usd_range


def number_range(ends: tuple[int, int]) -> str:
    """Write a range of whole numbers, or one number if its ends are the same."""
    return " to ".join(dict.fromkeys(f"{end:,}" for end in ends))


def when(time: datetime) -> str:
    """Write a time to the minute, in UTC."""
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def plan_summary(plan: Plan) -> list[str]:
    """List the sentences that sum up a plan: a budget that falls short, notes, reuse and cost."""
    lines = [*plan.advice, *_notes(plan)]
    if (reused := plan.reused).answers and reused.first_at and reused.last_at:
        period = " to ".join(dict.fromkeys(map(when, (reused.first_at, reused.last_at))))
        lines.append(f"{count(reused.answers, 'answer')} reused, from {period}.")
    if not plan.calls:
        return [*lines, "No calls to make."]
    unpriced = [one.model for one in plan.models if one.cost_usd is None]
    calls = f"{count(plan.calls, 'call')} to make"
    if plan.possible_calls:
        calls += f", or up to {plan.calls + plan.possible_calls:,} if the precision needs more runs"
    if plan.pilot_calls:
        amount = number_range((plan.calls, plan.pilot_calls))
        calls = f"The pilot makes and keeps {amount} of the audit's calls"
    if plan.cost_usd[1]:
        lines.append(f"{calls}, for about {usd_range(plan.cost_usd)}.")
    else:
        lines.append(f"{calls}." if unpriced else f"{calls}, at no cost.")
    for source in dict.fromkeys(filter(None, (one.price_source for one in plan.models))):
        names = (one.model for one in plan.models if one.price_source == source)
        lines.append(f"Prices for {some(names, 3)} are from {source}.")
    if unpriced:
        lines.append(f"No price is known for {_names(unpriced)}. Add `price` for a forecast.")
    if plan.budget_usd is not None and not plan.advice:
        lines.append(f"The budget is {usd(plan.budget_usd)} in all.")
    elif plan.budget_usd is None:
        lines += _limits(plan)
    if plan.paid_again:
        lines.append(f"{plan.paid_again:,} of them replace answers that are stored and paid for.")
    return lines


def _notes(plan: Plan) -> list[str]:
    """List a plan's notes, with one line for those that say the same of many models."""
    models, alike = {one.model for one in plan.models}, defaultdict(list)
    for note in plan.notes:
        name, _, words = note.partition(" ")
        if name in models:
            alike[words].append(name)
    merged: dict[str, str] = {}
    for words, names in alike.items():
        if len(names) > problems.FEW:
            line = f"Each of {_names(names)} {words}"
            merged |= {f"{name} {words}": line for name in names}
    return list(dict.fromkeys(merged.get(note, note) for note in plan.notes))


def _names(models: Sequence[str]) -> str:
    """Name a few models on a terminal, and all of them in a file or a pipe."""
    return some(models) if sys.stderr.isatty() else listing(models)


def pilot_ending(status: AuditStatus) -> list[str]:
    """List the sentences on what a pilot made, and on why it ended early if it did."""
    lines = [f"The pilot made {count(status.calls.done, 'call')}. Spent in all: {spent(status)}."]
    if not (status.reason or "").startswith(PILOT_ONLY):
        lines.append(f"It ended early: {status.reason or status.state}.")
    return lines + problems.errors(status)


def _limits(plan: Plan) -> list[str]:
    """Say what bounds the cost of an audit with no budget."""
    limit = sum(plan.limits_usd.values())
    text = f"With no budget_usd, it stops at {usd(limit)} and can be resumed."
    if any(one.batched and one.calls for one in plan.models):
        text += " A budget well above that needs fewer rounds of batches."
    return [text] * (limit > 0)


def _stated(audit: AuditSummary) -> str:
    """Write what was spent, without the estimated charges."""
    return usd(max(round(audit.spent_usd - audit.estimated_usd, 8), 0))


def spent(audit: AuditSummary) -> str:
    """Write what an audit has spent, with any estimated charges shown apart."""
    stated = _stated(audit)
    return f"{stated} + {usd(audit.estimated_usd)} estimated" if audit.estimated_usd else stated


def stopping(audit: AuditSummary) -> list[str]:
    """List the sentence on the calls that an audit waits for before it stops, if there are any."""
    if not audit.awaited_calls:
        return []
    return [
        f"Stopping: waiting for {count(audit.awaited_calls, 'call')} in flight to end or time out."
    ]


def progress(status: AuditStatus) -> str:
    """Write one line on how far an audit has come."""
    if waiting := stopping(status):
        return waiting[0]
    parts = [f"{status.calls.done:,} of {status.calls.total:,} calls"]
    if status.possible_calls:
        parts[0] += f" (further runs may add {status.possible_calls:,})"
    if out := status.at_vendor:
        parts.append(f"{out.calls:,} at the vendor since {when(out.since)}")
    if status.spent_usd:
        parts.append(spent(status))
    for outcome in ("refused", "failed"):
        if total := sum(getattr(model, outcome) for model in status.models):
            parts.append(f"{total:,} {outcome}")
    if stopped := sum(bool(model.stop_reason) for model in status.models):
        parts.append(f"{count(stopped, 'model')} stopped")
    if status.calls.done == status.calls.total:
        unscored = sum(model.sheets.total - model.sheets.done for model in status.models)
        then = "checking the precision" if status.possible_calls else "building results"
        parts.append(f"{count(unscored, 'sheet')} to score" if unscored else then)
    return ", ".join(parts)


def alerts(status: AuditStatus) -> list[str]:
    """List what holds up a batch, and then the audit's notices."""
    lines = [notice.text for notice in status.notices]
    if status.at_vendor and status.at_vendor.trouble:
        return [f"A batch is held up, and will be polled again: {status.at_vendor.trouble}", *lines]
    return lines


def still_out(out: AtVendor) -> str:
    """Write what waits at the vendor, and how to get it."""
    batches = "1 batch" if out.batches == 1 else f"{out.batches:,} batches"
    cost = f", for at most {usd(out.reserved_usd)}" if out.reserved_usd else ""
    return (
        f"The vendor has {count(out.calls, 'call')} in {batches}{cost}. "
        "To collect them, run the same command again within 30 days."
    )


def ending(status: AuditStatus) -> list[str]:
    """List the sentences on what an audit cost and, if it is incomplete, why."""
    lines = [f"Spent {_stated(status)} in all."] if status.spent_usd else []
    if status.estimated_usd:
        lines.append(
            f"Tries that ended with no stated cost may have been billed too: an estimated "
            f"{usd(status.estimated_usd)} was booked for them."
        )
    if status.state == "finished":
        return lines
    out = status.at_vendor
    if out and not out.trouble and not any(model.stop_reason for model in status.models):
        return [*lines, still_out(out)]
    lines += [still_out(out)] if out else []
    lines += problems.incomplete(status)
    return [*lines, "Nothing stored is lost: `run` on the same folder goes on from here."]
