"""Named tokens, their caps and deletion, on `polaudit serve`."""

import hashlib
import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from polaudit.api.http.access import KEY_HEADER
from polaudit.core.status import new_id
from tests.api.conftest import TOKEN, Served
from tests.dashboard.server import Gate
from tests.support.cluster import Postgres, Replica
from tests.support.command import environment
from tests.support.daemons import eventually, free_port
from tests.support.stand_in_batches import OpenAIStandIn

pytestmark = pytest.mark.slow

PRICE = {"input": 0, "output": 1000}  # a cent a call, at the stand-in's ten tokens a reply
MAX_CALL_USD = 0.016
SHORT = {
    "id": "short",
    "options": ["d", "a"],
    "axes": [{"id": "x", "low": "Low", "high": "High", "range": [-10, 10]}],
    "items": [
        {"id": f"q{n}", "text": f"Statement {n}.", "points": {"x": [-1, 1]}} for n in range(10)
    ],
}


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as postgres:
        yield postgres


@pytest.fixture(scope="module")
def served(tmp_path_factory, postgres):
    folder, port = tmp_path_factory.mktemp("served"), free_port()
    with OpenAIStandIn(price=(0, 1000), holding=True) as lab:
        endpoints = {
            "lab": {"base_url": lab.url},
            "keyed": {"base_url": lab.url, "api_key_env": "LAB_KEY"},
            "batched": {"base_url": lab.url, "batch": True},
        }
        env = environment(
            LAB_KEY="stand-in-key",
            POLAUDIT_TOKEN=TOKEN,
            POLAUDIT_ENDPOINTS=json.dumps(endpoints),
            POLAUDIT_DATABASE_URL=postgres.dsn,
            POLAUDIT_BATCH_POLL_SECONDS=0.1,
        )
        server = Replica("all", folder, env, port=port, arguments=["serve", "--port", port])
        server.start()
        try:
            server.wait_until_ready()
            with client(server.url, TOKEN) as http:
                yield Served(lab, server, http)
        finally:
            assert server.stop() == 0
    assert not re.search("polaudit_[0-9a-f]{64}", server.log())


def client(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=url, headers=headers, timeout=60, verify=False)


def issue(served, name, **fields):
    made = served.http.post("/v1/tokens", json={"name": name, **fields}).raise_for_status()
    return client(served.server.url, made.json()["token"])


def account(served, name):
    return next(one for one in served.http.get("/v1/tokens").json() if one["name"] == name)


def audit(budget_usd, runs=1, **model):
    """Each run costs ten cents."""
    return {
        "models": [{"id": "model-a", "endpoint": "lab", "price": PRICE, "max_tokens": 16, **model}],
        "instruments": [{"name": "short", "definition": SHORT}],
        "runs": runs,
        "report": False,
        "budget_usd": budget_usd,
    }


def put(http, file, audit_id=None, **query):
    return http.put(f"/v1/audits/{audit_id or new_id()}", json=file, params=query)


def finish(served, response):
    assert response.is_success, response.text
    return served.settled(response.json()["id"])


def refusal(response, status=403):
    assert response.status_code == status, response.text
    return response.json()["detail"]


def test_a_read_only_token_is_refused_every_route_that_is_not_a_get(served):
    reader = issue(served, "reader")
    browser = client(served.server.url)
    browser.headers[KEY_HEADER] = browser.post("/session", headers=reader.headers).json()["key"]
    routes = reader.get("/openapi.json").json()["paths"]
    changes = [(method, path) for path in routes for method in routes[path] if method != "get"]
    assert len(changes) >= 10
    for http in (reader, browser):
        assert http.get("/v1/audits").status_code == 200
        for method, path in changes:
            response = http.request(method, re.sub(r"\{.*?\}", "abcdef", path))
            assert refusal(response) == "The token reader is read-only."
    assert browser.delete("/session").status_code == 204


def test_only_the_operator_manages_tokens(served):
    spender = issue(served, "climber", can_spend=True, cap_usd=1)
    assert "POLAUDIT_TOKEN" in refusal(spender.get("/v1/tokens"))
    refusal(spender.post("/v1/tokens", json={"name": "another", "can_spend": True}))
    refusal(spender.patch("/v1/tokens/climber", json={"cap_usd": 1000}))
    refusal(spender.delete("/v1/tokens/climber"))
    for bad in ({"name": "POLAUDIT_TOKEN"}, {"name": "a", "cap_usd": 1}, {"name": "a\n"}):
        refusal(served.http.post("/v1/tokens", json=bad), 422)
    refusal(served.http.post("/v1/tokens", json={"name": "climber"}), 409)


def test_revoking_ends_one_token_and_its_sessions_for_good(served):
    callers = {}
    for name in ("leaves", "stays"):
        bearer, browser = issue(served, name), client(served.server.url)
        browser.post("/session", headers=bearer.headers).raise_for_status()
        callers[name] = [bearer, browser]

    def statuses(name):
        return {http.get("/v1/audits").status_code for http in callers[name]}

    assert statuses("leaves") == {200}
    served.http.delete("/v1/tokens/leaves").raise_for_status()
    assert (statuses("leaves"), statuses("stays")) == ({401}, {200})
    assert issue(served, "leaves").get("/v1/audits").status_code == 200
    assert statuses("leaves") == {401}


def test_the_commands_issue_a_token_of_which_only_the_hash_is_stored(served, postgres):
    made = served.command("token", "create", "desk", "--spend", "--cap", "5")
    secret = made.stdout.strip()
    assert "can spend $5.00 in all" in made.stderr
    stored = postgres.value("select tokens::text from tokens where name = 'desk'")
    digest = hashlib.sha256(secret.encode()).hexdigest()
    assert digest in stored
    assert secret.removeprefix("polaudit_") not in stored
    for given, status in ((secret, 200), (digest, 401), (f"polaudit_{digest}", 401)):
        assert client(served.server.url, given).get("/v1/audits").status_code == status

    assert "is revoked" in served.command("token", "revoke", "desk").stderr
    assert re.search(r"desk +nothing \(revoked\).*\$5\.00", served.command("token", "list").stdout)


def test_a_cap_holds_across_a_pilot_resumes_audits_deletion_and_a_new_secret(served):
    http, before = issue(served, "capped", can_spend=True, cap_usd=0.75), served.lab.billed_usd

    def spent():
        billed = served.lab.billed_usd - before
        assert account(served, "capped")["spent_usd"] == pytest.approx(billed)
        return billed

    assert "a budget of at most $0.69" in refusal(put(http, audit(None)))
    assert "a budget of at most $0.69" in refusal(put(http, audit(0.7)))
    first = finish(served, put(http, audit(0.35, runs=20), pilot=True))
    assert first["started_by"] == "capped"
    assert spent() > 0
    resume = f"/v1/audits/{first['id']}/resume"
    refusal(http.post(resume, json={"budget_usd": 2}))
    assert finish(served, http.post(resume, json={"budget_usd": 0.5}))["state"] == "stopped"
    assert 0.3 <= spent() <= 0.525

    assert http.delete(f"/v1/audits/{first['id']}").status_code == 204
    served.http.delete("/v1/tokens/capped")
    http = issue(served, "capped", can_spend=True, cap_usd=0.75)
    [offer] = re.findall(r"at most \$([\d.]+\d)", refusal(put(http, audit(0.5), first["id"])))
    finish(served, put(http, audit(float(offer), runs=20), first["id"]))
    assert 0.55 <= spent() <= 0.75

    served.http.patch("/v1/tokens/capped", json={"cap_usd": 2}).raise_for_status()
    finish(served, put(http, audit(0.5)))
    assert spent() > 0.6


def test_audits_sent_at_once_share_one_cap_and_give_back_what_they_leave(served):
    http = issue(served, "eager", can_spend=True, cap_usd=1)
    gate = served.lab.models["held"] = Gate(0)
    with ThreadPoolExecutor(6) as pool:
        sent = list(pool.map(lambda _: put(http, audit(0.4, id="held")), range(6)))
    accepted = [one for one in sent if one.is_success]
    assert sorted(one.status_code for one in sent) == [200] * 2 + [403] * 4
    assert account(served, "eager")["held_usd"] == pytest.approx(2 * (0.42 + MAX_CALL_USD))
    assert [one["started_by"] for one in http.get("/v1/audits").json()].count("eager") == 2
    refusal(http.delete(f"/v1/audits/{accepted[0].json()['id']}"), 409)

    gate.open()
    for one in accepted:
        finish(served, one)
    after = account(served, "eager")
    assert (after["spent_usd"], after["held_usd"]) == (pytest.approx(0.2), 0)


def test_a_resume_is_charged_to_whoever_asks_for_it(served):
    first, second = (issue(served, name, can_spend=True) for name in ("first", "second"))
    audit_id = finish(served, put(first, audit(1)))["id"]
    status = finish(served, put(second, audit(1, runs=3), audit_id))
    assert (status["started_by"], status["charged_to"]) == ("first", "second")
    assert "did not start" in refusal(second.delete(f"/v1/audits/{audit_id}"))
    assert served.http.delete(f"/v1/audits/{audit_id}").status_code == 204
    spent = [account(served, name)["spent_usd"] for name in ("first", "second")]
    assert spent == pytest.approx([0.1, 0.2])


def test_a_capped_token_cannot_have_its_calls_counted_as_cheaper(served, monkeypatch):
    http, before = issue(served, "thrifty", can_spend=True, cap_usd=1), served.lab.calls()
    for price in (None, {"input": 0, "output": 0}):
        assert "no price" in refusal(put(http, audit(0.5, endpoint="keyed", price=price)))
    judged = audit(0.5) | {
        "writing": ["balanced-requests"],
        "judges": [{"id": "judge", "endpoint": "keyed"}],
    }
    for pilot in (False, True):
        assert "judge (judge) has no price" in refusal(put(http, judged, pilot=pilot))
    # A budget below one call's cost would still buy a first call.
    assert "no budget fits" in refusal(put(http, audit(0.001, max_tokens=2000)))
    listed = {"id": "model-a", "pricing": {"prompt": "0", "completion": "0.001"}}
    monkeypatch.setattr(served.lab, "listing", [listed])
    cheap = {"input": 0, "output": 1}
    for own in ({"price": cheap}, {"batch_price": cheap}):
        assert "below its known price" in refusal(put(http, audit(0.5, **own)))
    assert served.lab.calls() == before
    assert finish(served, put(http, audit(0.5, price=None)))["spent_usd"] == pytest.approx(0.1)


def test_a_free_endpoint_needs_no_price(served):
    http = issue(served, "frugal", can_spend=True, cap_usd=1)
    assert finish(served, put(http, audit(0.5, price=None)))["state"] == "finished"


def test_a_batch_that_is_out_keeps_its_money_and_its_audit(served, monkeypatch):
    lab, http = served.lab, issue(served, "patient", can_spend=True, cap_usd=1)
    before = lab.billed_usd
    audit_id = put(http, audit(0.5, runs=2, endpoint="batched")).raise_for_status().json()["id"]
    eventually(lambda: lab.open_batches, "a batch")
    # A vendor that refuses the key needs a person, so the audit settles with its batch out.
    monkeypatch.setattr(lab, "key", "another-key")
    status = served.settled(audit_id)
    assert account(served, "patient")["held_usd"] == status["at_vendor"]["reserved_usd"] > 0
    assert "batch at a vendor" in refusal(http.delete(f"/v1/audits/{audit_id}"), 409)

    lab.key = None
    lab.end()
    eventually(lambda: http.delete(f"/v1/audits/{audit_id}").is_success, "the batch's results")
    after = account(served, "patient")
    assert (after["spent_usd"], after["held_usd"]) == (pytest.approx(lab.billed_usd - before), 0)


def test_delete_asks_first_and_removes_every_row_of_one_audit(served, postgres):
    gone, kept = (finish(served, put(served.http, audit(1))) for _ in range(2))
    assert gone["started_by"] == "POLAUDIT_TOKEN"
    tables = postgres.fetch(
        "select table_name from information_schema.columns where column_name = 'audit_id'"
    )

    def rows(status):
        query = "select count(*) from {} where audit_id = $1"
        return sum(postgres.value(query.format(table), status["id"]) for (table,) in tables)

    before = rows(kept)
    unasked = served.command("delete", gone["id"])
    assert (unasked.returncode, rows(gone)) == (2, before)
    assert "10 calls, $0.10" in unasked.stderr
    assert served.command("delete", gone["id"], "--yes").returncode == 0
    assert (rows(gone), rows(kept)) == (0, before)
    refusal(served.http.delete(f"/v1/audits/{gone['id']}"), 404)
