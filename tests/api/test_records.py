"""A client reads the answers of a later version of the API."""

import pytest

from polaudit.audit.forecast import ModelForecast, Plan
from polaudit.core.status import AuditStatus, ModelStatus, Notice, Phase

WHEN = "2026-01-01T00:00:00Z"
PHASES = dict.fromkeys(["questions", "articles", "sheets"], Phase(done=1, total=2))
MODEL = ModelStatus(
    name="m",
    **PHASES,
    **dict.fromkeys(["usable", "refused", "failed", "cost_usd"], 1),
    **dict.fromkeys(["stop_reason", "latest_error", "latest_non_answer"]),
)
STATUS = AuditStatus(
    id="an-audit",
    name="An audit",
    state="running",
    settled=False,
    submitted_at=WHEN,
    calls=Phase(),
    spent_usd=1,
    models=[MODEL],
    notices=[Notice(text="A notice.", shortfall=False, at=WHEN)],
    **dict.fromkeys(["reason", "settled_at", "budget_usd"]),
)
FORECAST = ModelForecast(
    model="m", endpoint="e", calls=1, input_tokens=(1, 2), output_tokens=(1, 2), cost_usd=None
)


def with_new_fields(value):
    if isinstance(value, list):
        return [with_new_fields(one) for one in value]
    if isinstance(value, dict) and value:
        return {key: with_new_fields(one) for key, one in value.items()} | {"added_later": 1}
    return value


@pytest.mark.parametrize("record", [STATUS, Plan(models=[FORECAST], budget_usd=None)])
def test_unknown_fields_are_ignored_at_every_level(record):
    assert type(record).model_validate(with_new_fields(record.model_dump(mode="json"))) == record
