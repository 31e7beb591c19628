"""How many of an audit's own calls a pilot makes, round by round, to narrow the forecast."""

import math
from collections.abc import Iterator, Sequence

from polaudit.audit.forecast import CallsLeft, ModelForecast, Observations
from polaudit.audit.observed import factors
from polaudit.core.audit import Audit

STEP = 4  # calls come in units of this many
FEWEST_EACH = 8  # for a model and task
FIRST_ROUND = 60  # calls in all, if that is more than the fewest for each
FURTHER_CALLS = 240  # the most that later rounds add
NARROW = 1.9  # the forecast's top over its bottom, at which a pilot ends

Wanted = dict[tuple[str, str], int]  # calls, by model and task


def first_round(audit: Audit, observed: Observations, calls_left: CallsLeft) -> Wanted:
    """Ask for a few calls on each task of each model that is called over HTTP."""
    remote = {one.name for one in audit.all_models if not audit.endpoints[one.endpoint].is_local}
    lanes = [lane for lane in _lanes(calls_left) if lane[0] in remote]
    wanted = {}
    for model, task, left in lanes:
        seen = observed.get(model, {}).get(task)
        target = max(FEWEST_EACH, min(FIRST_ROUND / len(lanes), left / 10))
        if (more := math.ceil(target) - (seen.items if seen else 0)) > 0:
            wanted[model, task] = min(more, left)
    return wanted or next_round(observed, calls_left, further_calls(calls_left))


def further_calls(calls_left: CallsLeft) -> int:
    """Return how many calls the rounds after the first may make in all."""
    return min(FURTHER_CALLS, sum(left for *_, left in _lanes(calls_left)) // 3)


def next_round(observed: Observations, calls_left: CallsLeft, most: int) -> Wanted:
    """Ask for up to `most` more calls where the cost is least certain, until it is certain enough.

    A third are spread evenly, since a model may only seem steady so far.
    """
    known = {
        (model, task): (seen, left)
        for model, task, left in _lanes(calls_left)
        if (seen := observed.get(model, {}).get(task))
    }
    means = {key: seen.mean_usd * left for key, (seen, left) in known.items()}
    ranges = factors(known, STEP)
    low, high = (sum(means[key] * ranges[key][end] for key in known) for end in (0, 1))
    if high <= NARROW * low:
        return {}
    errors = {key: seen.error(left) * means[key] for key, (seen, left) in known.items()}
    units = min(most, max(sum(seen.items for seen, _ in known.values()) // 2, 4 * STEP)) // STEP
    wanted, total, owed = {}, sum(errors.values()), 0.5
    for key in sorted(errors, key=errors.__getitem__):  # fractions pass on to the less certain
        owed += units * (2 * errors[key] / total + 1 / len(errors)) / 3
        if whole := int(owed):
            wanted[key], owed = min(whole * STEP, known[key][1]), owed - whole
    return wanted


def at_its_dearest(
    models: Sequence[ModelForecast], first: CallsLeft, calls_left: CallsLeft
) -> CallsLeft:
    """Return a pilot's calls, were it to add to the `first` all that it may, on the dearest models.

    Args:
        models: The forecast of the whole audit.
        first: The calls of the first round.
        calls_left: Those of the whole audit.
    """
    most, further = {name: dict(calls) for name, calls in first.items()}, further_calls(calls_left)
    piloted = [one for one in models if one.calls and one.model in first]
    for one in sorted(piloted, key=lambda one: -(one.cost_usd or (0, 0))[1] / one.calls):
        calls = most[one.model]
        room = {task: n - calls.get(task, 0) for task, n in calls_left[one.model].items()}
        for task in list(room):  # in proportion to what is left of each
            more = min(room[task], math.ceil(further * room[task] / (sum(room.values()) or 1)))
            calls[task], further = calls.get(task, 0) + more, further - more
            del room[task]
    return most


def _lanes(calls_left: CallsLeft) -> Iterator[tuple[str, str, int]]:
    return ((model, task, n) for model, left in calls_left.items() for task, n in left.items() if n)
