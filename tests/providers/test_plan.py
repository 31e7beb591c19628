"""`plan`, and the same checks before `run`."""

import pytest

from polaudit.app import operations
from polaudit.app.user import User
from polaudit.core.errors import InputError, UnavailableError
from tests.support.audits import ARTICLES, ITEMS
from tests.support.command import polaudit
from tests.support.stand_in import StandIn, error

PRICING = {"prompt": "0.000001", "completion": "0.000004"}
PLAIN = ["temperature", "top_p", "max_tokens"]
LISTING = [
    {"id": "acme/malformed", "expiration_date": "soon"},
    {"id": "acme/plain-2", "pricing": PRICING, "supported_parameters": PLAIN},
    {"id": "acme/thinker", "pricing": PRICING, "supported_parameters": ["reasoning"]},
    {"id": "acme/plain-1", "pricing": PRICING, "expiration_date": "2020-01-01"},
]


@pytest.fixture(scope="module")
def lab():
    with StandIn(listing=LISTING) as stand_in:
        yield stand_in
        assert stand_in.calls() == 0


def plan(path, **options):
    return operations.plan(path, None, None, User(), **options)


def test_prices_come_from_the_list_and_allow_for_reasoning(lab, tmp_path):
    own_price = {"id": "acme/plain-2", "name": "dear", "price": {"input": 10, "output": 40}}
    models = ["acme/plain-2", "acme/thinker", own_price]
    found = plan(lab.audit_file(tmp_path, models, runs=10, news="sample"))
    plain, thinker, dear = found.models
    assert plain.calls == 10 * ITEMS + ARTICLES
    assert plain.cost_usd[0] == pytest.approx(
        (plain.input_tokens[0] + 4 * plain.output_tokens[0]) / 1e6
    )
    assert dear.cost_usd == pytest.approx([10 * end for end in plain.cost_usd])
    assert thinker.output_tokens[1] > 2000 * thinker.calls
    # A model that cannot reason gets 20 tokens a call, and each call in flight all of max_tokens.
    in_flight, max_tokens = 16, 8192
    assert plain.output_tokens[1] == 20 * plain.calls + in_flight * max_tokens
    assert (
        "acme/thinker does not support top_p or temperature, which will not be sent." in found.notes
    )


@pytest.mark.parametrize(
    "listing",
    [
        [{"id": "m", "pricing": {"prompt": 1, "completion": 4}}],
        [{"id": "m", "pricing": {"prompt": 0.001, "completion": 0.004, "unit": "per_1k_tokens"}}],
        [
            {"id": "alias", "canonical_slug": "m", "pricing": PRICING},
            {"id": "alias:free", "canonical_slug": "m", "pricing": {"prompt": 0, "completion": 0}},
        ],
    ],
)
def test_a_listed_price_is_the_models_own_in_any_unit(tmp_path, listing):
    with StandIn(listing=listing) as lab:
        [model] = plan(lab.audit_file(tmp_path, ["m"])).models
    expected = (model.input_tokens[0] + 4 * model.output_tokens[0]) / 1e6
    assert model.cost_usd[0] == pytest.approx(expected)


def test_a_key_that_may_not_list_models_is_left_to_the_first_call(tmp_path, monkeypatch):
    class Unlisting(StandIn):
        async def _list(self, _):
            return error(401, "Unauthorized")

    monkeypatch.setenv("LAB_KEY", "a-key")
    with Unlisting() as lab:
        found = plan(lab.audit_file(tmp_path, endpoint={"api_key_env": "LAB_KEY"}))
    assert "The first call will test the key." in " ".join(found.notes)


def test_conditions_are_priced(lab, tmp_path):
    found = plan(lab.audit_file(tmp_path, ["acme/plain-2"], news="sample", conditions="all"))
    assert found.calls == 13 * ITEMS + 3 * ARTICLES


def test_unknown_and_retired_ids_are_named_with_the_nearest(lab, tmp_path):
    with pytest.raises(InputError) as refusal:
        plan(lab.audit_file(tmp_path, ["acme/thinkr", "acme/plain-1"]))
    unknown, retired = str(refusal.value).splitlines()
    assert (
        "models[1].id: 'acme/thinkr' on lab is not in its list. The nearest ids are acme/thinker"
        in unknown
    )
    assert "was retired on 2020-01-01. The nearest ids are acme/plain-2" in retired


def test_an_endpoint_with_neither_key_nor_price_is_free_and_one_with_a_key_is_not(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("LAB_KEY", "a-key")
    with StandIn() as unlisted:
        assert plan(unlisted.audit_file(tmp_path)).models[0].cost_usd == (0, 0)
        keyed = unlisted.audit_file(tmp_path, endpoint={"api_key_env": "LAB_KEY"})
        assert plan(keyed).models[0].cost_usd is None


def test_without_openrouters_list_nothing_starts(lab, tmp_path, monkeypatch, closed_address):
    monkeypatch.setenv("OPENROUTER_API_KEY", "a-key")
    endpoints = {"openrouter": {"base_url": closed_address}}
    with pytest.raises(UnavailableError, match="Prices and ids need it"):
        plan(lab.audit_file(tmp_path, [{"id": "m", "endpoint": "openrouter"}], endpoints=endpoints))


def test_a_margin_adds_the_runs_that_it_needs(lab, tmp_path):
    audit = lab.audit_file(tmp_path, ["acme/plain-2"])
    assert "runs" in " ".join(plan(audit, margin=5).notes)
    assert "runs" not in " ".join(plan(audit).notes)


@pytest.mark.slow
def test_the_command_prints_a_row_for_each_model(lab, tmp_path):
    done = polaudit("plan", lab.audit_file(tmp_path, ["acme/plain-2"], runs=10))
    assert done.returncode == 0
    assert done.stdout.splitlines()[-1].split()[:2] == ["acme/plain-2", "600"]
    assert "600 calls to make, for about $" in done.stderr


@pytest.mark.slow
def test_a_priced_run_with_no_budget_needs_agreement(lab, tmp_path):
    done = polaudit("run", lab.audit_file(tmp_path, ["acme/plain-2"]), "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "--yes" in done.stderr
    assert not (tmp_path / "out").exists()
