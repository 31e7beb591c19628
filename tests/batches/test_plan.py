"""What `plan` says of batches, before anything is sent."""

import pytest

from polaudit.app import operations
from polaudit.app.user import User
from polaudit.core.errors import InputError
from tests.support.stand_in import StandIn
from tests.support.stand_in_batches import OpenRouterStandIn


def plan(audit):
    return operations.plan(audit, None, None, User(quiet=True))


def test_an_endpoint_without_a_batch_api_is_refused(tmp_path):
    with StandIn() as lab:
        with pytest.raises(InputError, match="dialect is openai or openrouter"):
            plan(lab.audit_file(tmp_path, endpoint={"batch": True, "dialect": "anthropic"}))
        with pytest.raises(InputError, match=r"endpoints\.lab: .* has no batch API"):
            plan(lab.audit_file(tmp_path, endpoint={"batch": True}))
    assert not lab.asked


def test_openrouter_models_are_batched_at_their_listed_price_where_that_gains(tmp_path):
    prices = {"usual": 4, "usual:batch": 1, "dear": 4, "dear:batch": 5, "unlisted": 4}
    listing = [
        {"id": name, "pricing": {"prompt": usd / 1e6, "completion": usd / 1e6}}
        for name, usd in prices.items()
    ]
    private = {"id": "usual", "name": "private", "extra": {"provider": {"zdr": True}}}
    with OpenRouterStandIn(listing=listing) as lab:
        found = plan(lab.audit_file(tmp_path, ["usual", "dear", "unlisted", private]))
    usual, *others = (model.cost_usd[0] for model in found.models)
    assert others == pytest.approx([4 * usual] * 3, rel=0.06)
    direct = [note.split()[0] for note in found.notes if "without batches" in note]
    assert direct == ["dear", "unlisted", "private"]
