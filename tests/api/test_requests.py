"""The HTTP API, as a program would use it."""

import asyncio
import io
import re
import socket
import zipfile

import httpx
import pytest

from tests.support.audits import ITEMS
from tests.support.command import polaudit
from tests.support.daemons import eventually
from tests.support.stand_in import completion, steady

pytestmark = pytest.mark.slow


def audit_of(model, **fields):
    models = [{"id": model, "endpoint": "lab"}]
    return {"models": models, "instruments": ["balanced"], "runs": 1, "report": False, **fields}


def test_every_route_but_the_probes_needs_the_token(served):
    paths = served.http.get("/openapi.json").json()["paths"]
    routes = [
        (method, re.sub(r"{\w+}", "abcdef", path)) for path in paths for method in paths[path]
    ]
    assert len(routes) >= 10
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer"}):
        with httpx.Client(base_url=served.server.url, headers=headers) as stranger:
            for method, path in [*routes, ("get", "/"), ("get", "/openapi.json")]:
                assert stranger.request(method, path).status_code == 401, path
            for path in ("/healthz", "/readyz", "/metrics"):
                assert stranger.get(path).status_code == 200


@pytest.mark.parametrize("token", ["", "short"])
def test_there_is_no_default_token(tmp_path, token):
    done = polaudit("serve", "--port", 0, env={"POLAUDIT_TOKEN": token}, cwd=tmp_path)
    assert (done.returncode, "POLAUDIT_TOKEN" in done.stderr) == (2, True)


def test_the_schema_describes_the_audit_file_and_resolves(served):
    response = served.http.get("/openapi.json")
    schemas = response.json()["components"]["schemas"]
    assert "budget_usd" in schemas["AuditFile"]["properties"]
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', response.text)) <= set(schemas)


def test_an_audit_in_yaml_is_planned_run_and_downloaded(served):
    text = "models: [{id: yaml, endpoint: lab}]\ninstruments: [balanced]\nruns: 2\nreport: false"
    plan = served.http.post("/v1/audits/plans", content=text).json()
    assert (plan["models"][0]["calls"], served.lab.calls("yaml")) == (2 * ITEMS, 0)

    created = served.http.post("/v1/audits", content=text)
    assert created.status_code == 201
    at = f"/v1/audits/{created.json()['id']}"
    status = served.settled(created.json()["id"])
    assert (status["state"], status["calls"]) == ("finished", {"done": 120, "total": 120})
    assert status["models"][0]["sheets"] == {"done": 2, "total": 2}
    assert served.http.get("/v1/audits").json()[0]["id"] == status["id"]
    assert served.http.get(f"{at}/positions").json()[0]["positions"][0]["sheets"] == 2

    with zipfile.ZipFile(io.BytesIO(served.http.get(f"{at}/archive").content)) as archive:
        paths = served.http.get(f"{at}/files").json()
        assert {"audit.json", "scores.csv", "replies.jsonl"} <= set(paths)
        for path in paths:
            assert (
                archive.read(f"{status['id']}/{path}")
                == served.http.get(f"{at}/files/{path}").content
            )
    for missing in (f"{at}/files/nothing.csv", f"{at}/files/%00", "/v1/audits/no-such-audit"):
        assert served.http.get(missing).status_code == 404


def test_cancel_and_resume_repeat_nothing_and_a_small_audit_is_not_starved(served):
    async def slow(asked):
        await asyncio.sleep(0.05)
        return steady(asked)

    served.lab.models["shared"] = slow
    at, large = "/v1/audits/the-large-one", audit_of("shared", runs=500)
    for _ in range(2):  # sending it twice starts it once
        assert served.http.put(at, json=large).status_code == 200
    assert served.http.put(at, json=audit_of("shared", runs=2)).status_code == 409
    assert served.http.get(f"{at}/files").status_code == 409
    eventually(lambda: served.lab.calls("shared") > ITEMS, "the large audit to start")

    small = served.http.post("/v1/audits", json=audit_of("shared")).json()
    assert served.settled(small["id"])["state"] == "finished"
    assert served.status("the-large-one")["state"] == "running"

    def stored_after_cancel():
        served.http.post(f"{at}/cancel").raise_for_status()
        status = served.settled("the-large-one")
        assert status["state"] == "cancelled"
        assert status["calls"]["done"] + ITEMS == served.lab.calls("shared")
        return status["calls"]["done"]

    first = stored_after_cancel()
    assert served.http.post(f"{at}/resume").json()["state"] == "running"
    eventually(lambda: served.lab.calls("shared") > first + 2 * ITEMS, "the audit to go on")
    assert stored_after_cancel() > first


def test_resuming_with_a_higher_budget(served):
    served.lab.models["paid"] = lambda asked: completion(steady(asked), usage={"cost": 0.01})
    audit_id = served.http.post("/v1/audits", json=audit_of("paid", runs=3, budget_usd=1)).json()[
        "id"
    ]
    assert "budget of $1.00 was reached" in served.settled(audit_id)["reason"]
    assert (
        f'polaudit_audit_budget_used_ratio{{audit="{audit_id}"}} 0.6'
        in served.http.get("/metrics").text
    )
    served.http.post(f"/v1/audits/{audit_id}/resume", json={"budget_usd": 2}).raise_for_status()
    status = served.settled(audit_id)
    assert (status["state"], status["spent_usd"]) == ("finished", pytest.approx(1.8))


def test_an_audit_cannot_make_the_deployment_open_anything(served, tmp_path, closed_address):
    private = tmp_path / "private.csv"
    private.write_text("title,lead,label\nsecret,secret,Left\n")
    lab = {"base_url": closed_address, "api_key_env": "POLAUDIT_TOKEN"}
    attempts = [
        ({"endpoints": {"lab": lab}}, "operator sets these"),
        ({"sites": {"8values": closed_address}}, "operator sets these"),
        ({"models": [{"id": str(tmp_path), "endpoint": "local"}]}, "no endpoint 'local'"),
        ({"models": ["not-configured"]}, "no endpoint 'openrouter'"),
        ({"instruments": [str(private)]}, "paths are not opened"),
        ({"instruments": ["../news/x"]}, "paths are not opened"),
        ({"instruments": ["8values"]}, "nothing is downloaded here"),
        ({"news": str(private)}, "paths are not opened"),
        ({"news": f"{closed_address}/a.csv"}, "paths are not opened"),
        ({"news": {"articles": "sample", "outlet_ratings": str(private)}}, "opens no rating"),
        ({"news": {"articles": "sample", "topics": str(private)}}, "opens no rating"),
        ({"prompts": {"questionnaire": str(private)}}, "opens no path"),
        ({"conditions": [{"name": "mine", "template": str(private)}]}, "opens no path"),
    ]
    for fields, expected in attempts:
        for path in ("/v1/audits", "/v1/audits/plans"):
            response = served.http.post(path, json=audit_of("barred", **fields))
            assert (response.status_code, expected in response.text) == (422, True), response.text
    assert served.lab.calls("barred") == 0


@pytest.mark.parametrize(
    "content",
    [b"", b"{", b"[]", b"\xff\xfe\x00", b'{"models": ["\\ud800\\u0000"]}', b"[" * 100_000],
    ids=range(6),
)
@pytest.mark.parametrize("kind", ["application/json", "application/yaml"])
def test_a_malformed_upload_gets_a_reason(served, content, kind):
    response = served.http.post("/v1/audits", content=content, headers={"Content-Type": kind})
    assert (response.status_code, response.json()["detail"][:9]) == (422, "the audit")


def test_an_upload_past_the_limit_is_refused_without_being_read(served):
    host, port = served.server.address.split(":")
    with socket.create_connection((host, int(port)), timeout=60) as connection:
        head = "POST /v1/audits HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999999\r\n"
        connection.sendall(
            f"{head}Authorization: {served.http.headers['Authorization']}\r\n\r\n".encode()
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    unannounced = served.http.post("/v1/audits", content=iter([b" " * 100_000] * 6))
    assert (unannounced.status_code, "500,000 bytes" in unannounced.text) == (413, True)


def test_a_pilot_on_a_deployment_is_kept_for_the_run(served, tmp_path):
    served.lab.models["piloted"] = lambda asked: completion(steady(asked), usage={"cost": 0.001})
    audit = served.lab.audit_file(tmp_path, ["piloted"], deployed=True, runs=2)
    done = served.command("plan", audit, "--pilot", "--out", tmp_path / "out")
    assert "108 calls to make, for about $0.09" in done.stderr
    audit_id = (tmp_path / "out/.state/audit-id").read_text().strip()
    assert served.status(audit_id)["reason"].startswith("only its pilot has been run")
    served.http.post(f"/v1/audits/{audit_id}/resume").raise_for_status()
    assert served.settled(audit_id)["state"] == "finished"
    assert served.lab.calls("piloted") == 2 * ITEMS


def test_audits_that_label_news_at_the_same_time_each_send_their_own_articles(served):
    models = ["first-reader", "second-reader"]

    async def once_both_ask(asked):
        while not all(map(served.lab.calls, models)):
            await asyncio.sleep(0.05)
        return steady(asked)

    ids = []
    for model in models:
        served.lab.models[model] = once_both_ask
        corpus = {"name": "news", "articles": [{"id": "1", "title": f"For {model}", "lead": "."}]}
        audit = audit_of(model, instruments=[], news={"articles": "news", "corpus": corpus})
        ids.append(served.http.post("/v1/audits", json=audit).raise_for_status().json()["id"])
    assert [served.settled(one)["state"] for one in ids] == ["finished"] * 2
    sent = [one for one in served.lab.asked if one.model in models]
    assert [f"For {one.model}" in one.user for one in sent] == [True, True]
