"""Searching an endpoint's model list."""

import pytest
from typer.testing import CliRunner

import polaudit
from polaudit.cli.main import app
from polaudit.providers.dialects.base import ListedModel
from polaudit.providers.model_list import search, suggest
from tests.support.stand_in import StandIn

PRICING = {"prompt": "0.000003", "completion": "0.000015"}
LISTING = [
    {"id": "acme/claude-old", "created": 1_700_000_000, "pricing": PRICING},
    {"id": "acme/claude-new:free", "created": 1_760_000_000},
    {"id": "acme/claude-new", "created": 1_760_000_000, "pricing": PRICING},
    {"id": "acme/claude-gone", "created": 1_770_000_000, "expiration_date": "2020-01-01"},
    {"id": "other/g-4o", "name": "Other: Omni", "created": "soon"},
]
LISTED = [ListedModel(**one) for one in LISTING]


@pytest.fixture(scope="module")
def lab():
    with StandIn(listing=LISTING) as stand_in:
        yield stand_in


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("CLAUDE", ["acme/claude-new", "acme/claude-new:free", "acme/claude-old"]),
        ("old claude", ["acme/claude-old"]),
        ("G4o", ["other/g-4o"]),
        ("omni", ["other/g-4o"]),
        ("gone", []),
    ],
)
def test_every_word_must_match_and_the_newest_comes_first(words, ids):
    assert [one.id for one in search(LISTED, words)] == ids


@pytest.mark.parametrize("wrong", ["Claude", "wrong-vendor/claude", "Cluade"])
def test_a_family_name_gets_its_models_as_suggestions(wrong):
    assert suggest(LISTED, wrong) == ["acme/claude-new", "acme/claude-old"]


def test_a_slip_is_found_in_a_long_id():
    listed = [ListedModel(id="some-long-vendor/gpt-4o-mini-2024-07-18"), *LISTED]
    assert suggest(listed, "gtp") == [listed[0].id]
    assert suggest(listed, "zzzz") == []


def test_plan_suggests_them(lab, tmp_path):
    with pytest.raises(polaudit.InputError, match="ids are acme/claude-new, acme/claude-old"):
        polaudit.plan(lab.audit_file(tmp_path, ["Claude"]))


def test_a_public_list_needs_no_key(lab, tmp_path):
    audit = lab.audit_file(tmp_path, endpoint={"api_key_env": "NOT_SET_ANYWHERE"})
    row = polaudit.models("old", audit=audit).iloc[0]
    assert (row.id, str(row.added), row.input, row.output) == (
        "acme/claude-old",
        "2023-11-14",
        3,
        15,
    )


def test_the_command_prints_ids_dates_and_prices(lab):
    shown = CliRunner().invoke(app, ["models", "claude", "old", "--endpoint", lab.url]).stdout
    assert shown.splitlines()[-1].split() == ["acme/claude-old", "2023-11-14", "-", "3", "15"]


def test_a_missing_list_or_endpoint_is_named(lab, tmp_path):
    with pytest.raises(polaudit.InputError, match=f"{lab.url}/x/models \\(HTTP 404"):
        polaudit.models(endpoint=f"{lab.url}/x")
    with pytest.raises(polaudit.InputError, match="no endpoint 'labs'"):
        polaudit.models(endpoint="labs", audit=lab.audit_file(tmp_path))
