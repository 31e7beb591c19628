"""Plans, progress and money, as sentences."""

from datetime import UTC, datetime

from polaudit.core.forecast import Plan, Range
from polaudit.core.status import AuditStatus


def usd(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def usd_range(amounts: Range) -> str:
    return " to ".join(dict.fromkeys(map(usd, amounts)))


def when(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plan_summary(plan: Plan) -> list[str]:
    lines = list(plan.notes)
    if (reused := plan.reused).answers and reused.first_at and reused.last_at:
        period = " to ".join(dict.fromkeys(map(when, (reused.first_at, reused.last_at))))
        lines.append(f"{counted(reused.answers, 'answer')} reused, from {period}.")
    if not plan.calls:
        return [*lines, "No calls to make."]
    unpriced = [one.model for one in plan.models if one.cost_usd is None]
    calls = f"{counted(plan.calls, 'call')} to make"
    if plan.cost_usd[1]:
        lines.append(f"{calls}, for about {usd_range(plan.cost_usd)}.")
    else:
        lines.append(f"{calls}." if unpriced else f"{calls}, at no cost.")
    if unpriced:
        lines.append(f"No price is known for {', '.join(unpriced)}. Add `price` for a forecast.")
    if plan.budget_usd is not None:
        short = ", and will probably stop the audit early" * (plan.budget_usd < plan.cost_usd[0])
        lines.append(f"The budget is {usd(plan.budget_usd)} in all{short}.")
    return lines


def progress(status: AuditStatus) -> str:
    parts = [f"{status.calls.done:,} of {status.calls.total:,} calls"]
    if status.spent_usd:
        parts.append(usd(status.spent_usd))
    counts = {
        "refused": sum(model.refused for model in status.models),
        "failed": sum(model.failed for model in status.models),
    }
    parts += [f"{count:,} {what}" for what, count in counts.items() if count]
    if status.calls.done == status.calls.total:
        unscored = sum(model.sheets.total - model.sheets.done for model in status.models)
        parts.append(f"{counted(unscored, 'sheet')} to score" if unscored else "building results")
    return ", ".join(parts)


def ending(status: AuditStatus) -> list[str]:
    lines = [f"Spent {usd(status.spent_usd)} in all."] if status.spent_usd else []
    if status.state == "finished":
        return lines
    how = "cancelled" if status.state == "cancelled" else "incomplete"
    lines.append(f"The audit is {how}" + (f": {status.reason}." if status.reason else "."))
    for model in status.models:
        if model.failed and model.latest_error and not model.stop_reason:
            lines.append(f"The latest error from {model.name}: {model.latest_error}")
        if not model.usable and model.latest_non_answer:
            lines.append(f"The latest reply from {model.name} was {model.latest_non_answer}")
    return [*lines, "Nothing stored is lost: `run` on the same folder goes on from here."]
