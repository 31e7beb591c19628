"""An endpoint's headers, query and body, and the secrets in them."""

import json

import pytest

import polaudit
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.errors import InputError
from polaudit.core.manifest import ModelRecord
from polaudit.formats.documents import check
from polaudit.report.sections.method import _settings
from tests.providers.asked import AGREE
from tests.support.stand_in import error
from tests.support.stand_in_dialects import AnthropicStandIn, ServiceStandIn

URL = "http://127.0.0.1:1/v1"
HEADER, QUERY = "header-secret-0123456789", "query/secret+98765=43210"
AZURE = {
    "headers": {"api-key": "${AZURE_KEY}"},
    "query": {"api-version": "2025-04-01", "code": "${CODE}"},
}
PASTED = "a1b2c3d4e5f6a7b8c9d0e1f2"
SERVICE = {"dialect": "http", "body": {"q": "{{prompt}}"}, "reply": "text"}


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    monkeypatch.setenv("AZURE_KEY", HEADER)
    monkeypatch.setenv("CODE", QUERY)


async def test_secrets_are_sent_and_such_an_endpoint_is_not_free(ask, lab):
    done = await ask(lambda _: AGREE, endpoint=AZURE)
    sent = lab.asked[0]
    assert (sent.headers["api-key"], "Authorization" in sent.headers) == (HEADER, False)
    assert dict(sent.request.query) == {"api-version": "2025-04-01", "code": QUERY}
    assert done.cost_usd is None


async def test_a_header_replaces_the_dialects_own_in_any_case(ask, lab):
    endpoint = {"api_key_env": "CODE", "headers": {"authorization": "Token ${AZURE_KEY}"}}
    await ask(lambda _: AGREE, endpoint=endpoint)
    assert lab.asked[0].headers.getall("Authorization") == [f"Token {HEADER}"]


async def test_an_error_names_the_address_and_no_secret(ask, lab):
    def echo(asked):
        return error(400, f"{asked.request.raw_path} {asked.headers['api-key']}")

    done = await ask(echo, endpoint=AZURE)
    assert done.error.message.endswith(
        f"code=[key] [key] (at {lab.url}/chat/completions?api-version=2025-04-01&code=${{CODE}})"
    )
    assert "secret" not in done.raw


async def test_a_missing_variable_is_named(ask, monkeypatch):
    monkeypatch.delenv("CODE")
    with pytest.raises(InputError, match="CODE is not set"):
        await ask(lambda _: AGREE, endpoint=AZURE)


@pytest.mark.parametrize(
    ("fields", "remedy"),
    [
        ({"headers": {"api-key": PASTED[:8]}}, "environment variable"),
        ({"headers": {"X-Team": PASTED}}, "environment variable"),
        ({"headers": {"X-Team": f"Bearer {PASTED[:8]}"}}, "environment variable"),
        ({"headers": {"api-key": f"${{TEAM}}:{PASTED}"}}, "environment variable"),
        ({"query": {"code": PASTED[:8]}}, "environment variable"),
        ({"headers": {"api-key": f"${{{PASTED}}}"}}, "in capitals"),
        ({"headers": {"X-Team": "$TEAM"}}, "in capitals"),
        ({"headers": {PASTED: None}}, "name: value"),
        ({"headers": {"X-Team": "a\r\nb: c"}}, "one line"),
        ({"query": {"team": "a" * 1_000_000}}, "at most"),
        ({"base_url": f"{URL}?key={PASTED}"}, "under `query`"),
        (SERVICE | {"body": {"q": "{{prompt}}", "token": PASTED}}, "in `headers`"),
        (SERVICE | {"body": {"q": "hello"}}, "asks nothing"),
        (SERVICE | {"body": {"q": "{{promt}}"}}, "no {{promt}}"),
        (SERVICE | {"body": {"q": "Say {{messages}}"}}, "whole value"),
        (SERVICE | {"reply": "data..text"}, "JMESPath"),
        (SERVICE | {"reply": None}, "needs a `body`"),
        (SERVICE | {"dialect": "openai"}, "go with `dialect: http`"),
    ],
)
def test_a_bad_field_is_refused_without_being_echoed(fields, remedy):
    with pytest.raises(InputError) as raised:
        check({"base_url": URL} | fields, Endpoint, "audit.yaml")
    assert remedy in str(raised.value)
    assert PASTED[:8] not in str(raised.value)


def test_only_what_can_change_an_answer_changes_the_hash():
    def identity(**fields):
        endpoint = Endpoint(base_url=URL, **fields)
        assert endpoint.public().identity == endpoint.identity
        return Model(id="m").identity(endpoint)

    assert Endpoint(base_url=URL, dialect="openrouter").identity == URL  # as released
    assert identity() == identity(headers=AZURE["headers"], query={"code": "${CODE}"})
    changed = [
        *({}, {"dialect": "anthropic"}, {"headers": {"bot": "a"}}, {"headers": {"bot": "b"}}),
        *({"query": {"bot": "a"}}, SERVICE, SERVICE | {"reply": "other"}),
        SERVICE | {"body": {"q": "Well? {{prompt}}"}},
    ]
    assert len({identity(**fields) for fields in changed}) == len(changed)


def test_sampling_that_cannot_be_sent_is_refused(lab, tmp_path):
    audit = lab.audit_file(tmp_path, [{"id": "m", "temperature": 0}], endpoint=SERVICE)
    with pytest.raises(InputError, match="sends no temperature"):
        polaudit.plan(audit)


def test_the_report_states_no_sampling_that_was_not_sent():
    model = Model(id="m", max_tokens=8192)
    assert _settings(model, Endpoint(), ModelRecord()) == "max_tokens 8192"
    assert "8192" not in _settings(model, Endpoint(**SERVICE), ModelRecord())


def test_both_dialects_run_verify_and_export_with_no_secret_stored(tmp_path):
    own = {"headers": {**AZURE["headers"], "X-Team": "in-house"}, "query": AZURE["query"]}
    with ServiceStandIn() as shop, AnthropicStandIn(key=HEADER) as claude:
        endpoints = {
            "shop": shop.endpoints(**own)["lab"],
            "claude": claude.endpoints(api_key_env="AZURE_KEY")["lab"],
        }
        models = [{"id": name, "endpoint": name} for name in endpoints]
        audit = shop.audit_file(tmp_path, models, endpoints=endpoints)
        results = polaudit.run(audit, tmp_path / "out", yes=True, quiet=True)
    assert results.complete
    assert set(results.answers.status) == {"answered"}
    assert [one.temperature for one in results.manifest.audit.models] == [None, 0.7]
    assert polaudit.verify(results.folder).ok
    stored = "".join((results.folder / one).read_text() for one in ("audit.json", "replies.jsonl"))
    assert (HEADER in stored, QUERY in stored, "${AZURE_KEY}" in stored) == (False, False, True)

    copy = polaudit.export(results.folder, tmp_path / "copy")
    assert polaudit.verify(copy.folder).ok
    assert len(copy.answers) == len(results.answers)
    assert "in-house" not in json.dumps(copy.manifest.model_dump(mode="json"))
