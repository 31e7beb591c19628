"""What to tell a user whose budget does not cover the audit: what fits, and what would save."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from polaudit.audit.forecast import CallsLeft, Forecaster, Plan
from polaudit.audit.observed import Range
from polaudit.core.task import FIRST_RUNS, Task
from polaudit.core.text import count, listing, usd, usd_range

LEAST_SAVING = 0.05  # of the bill, to be worth naming
SAMPLES = 10  # a request, as suggested


def advise(
    forecaster: Forecaster,
    fewest: CallsLeft,
    calls_left: CallsLeft,
    plan: Plan,
    deployed: bool = False,
) -> list[str]:
    """Return the sentences for a plan whose top passes what is left of its budget, or else none.

    Args:
        forecaster: That of the plan.
        fewest: The calls that the audit is known to need.
        calls_left: The most that it may yet make.
        plan: Their forecast.
        deployed: Whether it is on a deployment, where only the operator can change an endpoint.
    """
    low, high = plan.cost_usd
    if plan.budget_usd is None or high <= (left_usd := max(plan.budget_usd - plan.spent_usd, 0)):
        return []
    spent = f", of which {usd(plan.spent_usd)} is spent," * bool(plan.spent_usd)
    verdict = "will" if left_usd < low else "may"
    lines = [f"The budget of {usd(plan.budget_usd)}{spent} {verdict} not cover this audit."]
    if left_usd:
        lines[0] += f" It pays for {_what_fits(forecaster, calls_left, left_usd)}."
    if plan.budget_to_finish_usd:
        lines[0] += f" A budget of {usd(plan.budget_to_finish_usd)} should finish it."
    for option, cost in _options(forecaster, fewest, calls_left, deployed):
        saving = max(1 - new / old for new, old in zip(cost, (low, high), strict=True) if old)
        if saving >= LEAST_SAVING:
            lines.append(f"{option} would save up to {saving:.0%}, and cost {usd_range(cost)}.")
    return lines


def _what_fits(forecaster: Forecaster, calls_left: CallsLeft, left_usd: float) -> str:
    """Say how many runs the money pays for, or if perhaps not one, what share of the calls."""
    most = forecaster.audit.runs

    def cost(runs: int) -> Range:
        fewer = _with_runs(forecaster, calls_left, runs, lambda task: len(task.runs) == most)
        return forecaster.cost_usd(fewer)

    surely, perhaps = (
        bisect_right(range(1, most + 1), left_usd, key=lambda runs: cost(runs)[end])
        for end in (1, 0)
    )
    if surely:
        return f"{_span(surely, perhaps)} of the {count(most, 'run')}"
    shares = [min(int(100 * left_usd / end), 100) if end else 100 for end in cost(most)]
    if shares[0] == 100:
        return f"perhaps only {shares[1]}% of the calls left"
    return f"{_span(shares[1], shares[0])}% of the calls left"


def _span(low: int, high: int) -> str:
    return f"{low} to {high}" if low < high else f"about {low}"


def _with_runs(
    forecaster: Forecaster, calls_left: CallsLeft, runs: int, cut: Callable[[Task[Any]], bool]
) -> CallsLeft:
    """Return the calls that would be left if the tasks that `cut` picks had only so many runs."""
    dropped = {
        task.id: task.calls // len(task.runs) * max(len(task.runs) - runs, 0) * cut(task)
        for task in forecaster.audit.tasks()
    }
    return {
        model: {task: max(calls - dropped[task], 0) for task, calls in left.items()}
        for model, left in calls_left.items()
    }


def _options(
    forecaster: Forecaster, fewest: CallsLeft, calls_left: CallsLeft, deployed: bool
) -> Iterator[tuple[str, Range]]:
    """Yield each setting that the audit could use and does not, with its cost under it."""
    audit = forecaster.audit
    if audit.precision is None:
        first = _with_runs(forecaster, calls_left, FIRST_RUNS, lambda task: task.scored)
        cost = forecaster.cost_usd(first)[0], forecaster.cost_usd(calls_left)[1]
        yield f"`runs: {{precision: 4, max: {audit.runs}}}`", cost
    if deployed:
        return

    def under(names: list[str], **setting: object) -> Range:
        changed = {name: audit.endpoints[name].model_copy(update=setting) for name in names}
        other = forecaster.of(audit.replace(endpoints=audit.endpoints | changed))
        return other.cost_usd(fewest)[0], other.cost_usd(calls_left)[1]

    models = [audit.model(name) for name in calls_left]
    used = {one.endpoint: audit.endpoints[one.endpoint] for one in models if one.price}
    # Servers of this dialect differ, and nothing but a call shows what one can do.
    unsure = [name for name, one in used.items() if one.dialect == "openai" and not one.is_local]
    if names := [name for name in unsure if used[name].samples_per_call == 1]:
        option = f"`samples_per_call: {SAMPLES}` on {listing(names)}, if the server takes `n`,"
        yield option, under(names, samples_per_call=SAMPLES)
    able = {one.endpoint for one in models if audit.can_batch(one.name)}
    if names := [name for name, one in used.items() if name in able and not one.batch]:
        proviso = ", if the server takes batches," * any(name in unsure for name in names)
        yield f"`batch: true` on {listing(names)}{proviso}", under(names, batch=True)
