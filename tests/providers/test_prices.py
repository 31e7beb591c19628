"""Prices from the bundled tables. No address here is called."""

import re
import subprocess
import sys

import pytest

import polaudit
from polaudit.app import operations, wording
from polaudit.app.user import User
from polaudit.audit.file import AuditFile
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.resolve import resolve
from polaudit.core.endpoints import Endpoint, Price
from polaudit.providers import prices
from polaudit.providers.catalogue import fetch_model_info
from polaudit.providers.dialects.base import ListedModel
from tests.support.stand_in import StandIn

OPENAI = Endpoint(base_url="https://api.openai.com/v1")
GPT_4 = Price(input=30, output=60)


@pytest.mark.parametrize(
    ("address", "model"),
    [
        ("https://api.openai.com/v1", "gpt-4o-2024-08-06"),
        ("https://api.anthropic.com/v1", "claude-sonnet-4-5"),
        ("https://generativelanguage.googleapis.com/v1beta/openai", "gemini-2.5-pro"),
        ("https://acme.openai.azure.com/openai/v1", "gpt-4o"),
    ],
)
def test_a_vendors_model_has_a_price_with_a_source_and_a_date(address, model):
    price, source = prices.quote(Endpoint(base_url=address), model, ListedModel(id=model))
    assert 0 < price.input < price.output
    assert re.fullmatch(r"genai-prices [\d.]+, as of \d{4}-\d\d-\d\d", source)


@pytest.mark.parametrize(
    ("address", "model"),
    [
        ("http://127.0.0.1:8000/v1", "gpt-4o"),
        ("https://llm.example/api.openai.com/v1", "gpt-4o"),
        ("https://api.openai.com.gateway.example/v1", "gpt-4o"),
        ("https://acme.azure-api.net/v1", "gpt-4o"),
        ("https://acme--vllm.modal.run/v1", "Qwen/Qwen4-35B-A3B"),
        ("https://aiplatform.googleapis.com/v1/projects/p/endpoints/123", "gemini-2.5-pro"),
        ("https://api.openai.com/v1", "claude-sonnet-4-5"),
    ],
)
def test_a_vendors_name_on_another_server_has_no_price(address, model):
    assert prices.quote(Endpoint(base_url=address), model, None) is None


def test_the_endpoints_list_comes_first_even_if_it_says_that_the_price_varies():
    def listed(usd):
        return ListedModel(id="gpt-4", pricing={"prompt": usd, "completion": usd})

    assert prices.quote(OPENAI, "gpt-4", listed(2)).price == Price(input=2, output=2)
    assert prices.quote(OPENAI, "gpt-4", listed(-1)) is None


def test_plan_and_models_use_the_tables_and_say_so(tmp_path, monkeypatch):
    vendor = prices._vendor(OPENAI.base_url)
    monkeypatch.setattr(prices, "_vendor", lambda _: vendor)  # the stand-in is its address
    own = {"id": "gpt-4", "name": "own", "price": {"input": 3, "output": 6}}
    with StandIn(listing=[{"id": "gpt-4"}]) as lab:
        plan = operations.plan(lab.audit_file(tmp_path, ["gpt-4", own]), None, None, User())
        row = polaudit.models(endpoint=lab.url).iloc[0]
    tabled, given = plan.models
    assert tabled.cost_usd == pytest.approx([10 * end for end in given.cost_usd])
    assert f"Prices for gpt-4 are from {row.price_source}." in wording.plan_summary(plan)
    assert (Price(input=row.input, output=row.output), given.price_source) == (GPT_4, None)


@pytest.mark.slow
def test_the_tables_are_not_imported_until_they_are_needed():
    script = "import sys, polaudit.cli.main, polaudit.app.operations; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"polaudit.providers.prices" in loaded
    assert b"genai_prices" not in loaded


def test_the_tables_also_give_batch_prices():
    assert prices.tabled_price(OPENAI, "gpt-4", batch=True) == Price(input=15, output=30)


@pytest.mark.parametrize(
    ("model", "in_batch"),
    [("gpt-4", Price(input=15, output=30)), ("gpt-4-32k", Price(input=30, output=60))],
)
async def test_a_batch_costs_half_unless_the_tables_know_its_price(monkeypatch, model, in_batch):
    vendor = prices._vendor(OPENAI.base_url)
    monkeypatch.setattr(prices, "_vendor", lambda _: vendor)  # the stand-in is its address
    with StandIn(listing=[{"id": model}]) as lab:
        file = AuditFile(
            endpoints={"lab": {"base_url": lab.url}},
            models=[{"id": model, "endpoint": "lab"}],
            instruments=["balanced"],
        )
        audit = resolve(load_referenced_files(file, "", User().library()), "")
        audit, _ = await fetch_model_info(audit, [model], "", with_keys=False)
    assert audit.model(model).price_in_batch == in_batch
