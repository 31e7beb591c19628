"""Every Prometheus metric. Labels never hold a run, an item or an error's text."""

from collections.abc import Callable
from functools import cache

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

from polaudit.core.calls import Call

disable_created_metrics()  # type: ignore[no-untyped-call]

# Counted by the two calling services.
CALLS = Counter("polaudit_calls", "Stored attempts.", ["model", "status"])
CALL_SECONDS = Histogram(
    "polaudit_call_seconds",
    "Time from request to reply.",
    ["model"],
    buckets=[0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300],
)
CALLS_IN_FLIGHT = Gauge("polaudit_calls_in_flight", "Calls sent and not yet stored.")
RETRIES = Counter(
    "polaudit_retries", "Transport retries (throttled, passing).", ["model", "reason"]
)
TOKENS = Counter("polaudit_tokens", "Tokens billed (input, output).", ["model", "kind"])
COST = Counter("polaudit_cost_usd", "Money spent.", ["model"])

# Counted by every service.
MESSAGES = Counter("polaudit_messages", "Messages (handled, duplicate).", ["stage", "outcome"])
DEAD_LETTERS = Counter("polaudit_dead_letters", "Messages that could not be handled.", ["stage"])

# Read from Kafka and Postgres by every api replica: aggregate with max, not sum.
CONSUMER_LAG = Gauge("polaudit_consumer_lag", "Messages that no replica has taken.", ["stage"])
WORK = Gauge("polaudit_work_outstanding", "Work that is not yet done.", ["stage", "state"])
AUDITS = Gauge("polaudit_audits", "Audits by state.", ["state"])
IDLE = Gauge("polaudit_audit_idle_seconds", "Time since an open audit last advanced.", ["audit"])
AT_VENDOR = Gauge("polaudit_calls_at_vendor", "Calls that wait in batches.", ["model"])
BATCH_AGE = Gauge("polaudit_batch_age_seconds", "The age of the oldest open batch.", ["model"])
REAUDIT = Gauge(
    "polaudit_reaudit_verdict", "1 for a series' latest re-audit.", ["series", "audit", "verdict"]
)
MOVED = Gauge(
    "polaudit_model_moved",
    "1 for each model that moved in a series' latest re-audit.",
    ["series", "audit", "model"],
)
BUDGET_USED = Gauge(
    "polaudit_audit_budget_used_ratio",
    "Spend over budget, for audits that are open or ended within the hour.",
    ["audit"],
)


def export_model(model: str) -> None:
    """Start a model's series at zero, so that their first counts show as a rise."""
    for status in ("answered", "refused", "truncated", "invalid", "declined", "failed"):
        CALLS.labels(model, status)
    for reason in ("throttled", "passing"):
        RETRIES.labels(model, reason)
    for kind in ("input", "output"):
        TOKENS.labels(model, kind)
    COST.labels(model)
    CALL_SECONDS.labels(model)


def export_stage(stage: str) -> None:
    """Start the series of the stage that a service consumes at zero."""
    for outcome in ("handled", "duplicate"):
        MESSAGES.labels(stage, outcome)
    DEAD_LETTERS.labels(stage)


def count_call(call: Call) -> None:
    """Count a stored call, with its time, tokens and cost."""
    _counter(call["model"], call["status"])(call)


@cache
def _counter(model: str, status: str) -> Callable[[Call], None]:
    """Look the series up once, as that takes longer than counting."""
    calls, seconds, cost = (
        CALLS.labels(model, status),
        CALL_SECONDS.labels(model),
        COST.labels(model),
    )
    read, written = TOKENS.labels(model, "input"), TOKENS.labels(model, "output")

    def count(call: Call) -> None:
        calls.inc()
        if not call.get("batched"):
            seconds.observe(call["seconds"])
        read.inc(call["input_tokens"])
        written.inc(call["output_tokens"])
        cost.inc(call["cost_usd"] or 0)

    return count
