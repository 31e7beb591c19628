"""Every Prometheus metric. Labels never hold a run, an item or an error's text."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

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
CONSUMER_LAG = Gauge("polaudit_consumer_lag", "Messages not yet read by this replica.", ["stage"])

# Read from Postgres by every api replica: aggregate with max, not sum.
WORK = Gauge("polaudit_work_outstanding", "Work waiting, published or leased.", ["stage", "state"])
AUDITS = Gauge("polaudit_audits", "Audits by state.", ["state"])
IDLE = Gauge("polaudit_audit_idle_seconds", "Time since an open audit last advanced.", ["audit"])
BUDGET_USED = Gauge(
    "polaudit_audit_budget_used_ratio",
    "Spend over budget, for audits that are open or ended within the hour.",
    ["audit"],
)
