"""The problems of an audit's models, in a few lines however many models have them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from polaudit.core.status import AuditStatus, ModelStatus
from polaudit.core.text import count, some

FEW = 5  # lines of one sort
NAMED = 3  # models on a line


def stop(model: ModelStatus) -> str:
    """Write why one model has stopped."""
    return f"{model.name} stopped: {model.stop_reason}"


def stops(status: AuditStatus) -> list[str]:
    """List why models have stopped: a line for each, or if they are many, for each cause."""
    stopped = _stopped(status)
    if len(stopped) <= FEW:
        return list(map(stop, stopped))
    return [
        stop(first) + (f". Likewise {_names(others)}." if others else "")
        for first, *others in _grouped(stopped, lambda model: model.stop_cause)
    ]


def brief_reason(status: AuditStatus) -> str | None:
    """Return an audit's reason. If it gives many reasons for models' stops, they are counted."""
    reason, stopped = status.reason, _stopped(status)
    texts = {str(model.stop_reason) for model in stopped}
    if not reason or len(texts) <= FEW:
        return reason
    for text in sorted(texts, key=len, reverse=True):
        reason = reason.replace(f" stopped: {text}", " stopped")
    rest = (part for part in reason.split("; ") if not part.endswith(" stopped"))
    return "; ".join([*rest, f"{count(len(stopped), 'model')} stopped"])


def incomplete(status: AuditStatus) -> list[str]:
    """List the sentences on why an audit is incomplete, with its models' latest failures."""
    reason = brief_reason(status)
    details = [*stops(status), "audit.json has each model's reason."] * (reason != status.reason)
    how = "cancelled" if status.state == "cancelled" else "incomplete"
    silent = [model for model in status.models if not model.usable and model.latest_non_answer]
    return [
        f"The audit is {how}" + (f": {reason}." if reason else "."),
        *details,
        *errors(status),
        *_latest("reply", silent, lambda model: f" was {model.latest_non_answer}"),
    ]


def errors(status: AuditStatus) -> list[str]:
    """List the latest errors of the models that had calls fail, and were not stopped."""
    failing = [one for one in status.models if one.failed and one.latest_error]
    going_on = [model for model in failing if not model.stop_reason]
    return _latest("error", going_on, lambda model: f": {model.latest_error}")


def _latest(
    noun: str, models: Sequence[ModelStatus], words: Callable[[ModelStatus], str]
) -> list[str]:
    groups = _grouped(models, words) if len(models) > FEW else [[model] for model in models]
    lines = [f"The latest {noun} from {_names(group)}{words(group[0])}" for group in groups[:FEW]]
    if others := [model for group in groups[FEW:] for model in group]:
        lines.append(f"replies.jsonl also has the latest {noun} from {_names(others)}.")
    return lines


def _stopped(status: AuditStatus) -> list[ModelStatus]:
    return [model for model in status.models if model.stop_reason]


def _grouped(
    models: Iterable[ModelStatus], key: Callable[[ModelStatus], Hashable]
) -> list[list[ModelStatus]]:
    """Group models, the largest group first."""
    groups = defaultdict(list)
    for model in models:
        groups[key(model)].append(model)
    return sorted(groups.values(), key=len, reverse=True)


def _names(models: Iterable[ModelStatus]) -> str:
    return some((model.name for model in models), NAMED)
