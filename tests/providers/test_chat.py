"""One call at a time, over HTTP, to an endpoint that misbehaves as real ones do."""

import asyncio
import gc
import json
import time
from email.utils import formatdate

import pytest
from aiohttp import ClientResponse, web

from polaudit.core.audit import ModelCapabilities
from polaudit.providers.chat import MAX_REPLY_BYTES
from tests.providers.asked import AGREE, ending
from tests.support.stand_in import completion, error


def beside_error(**fields):
    body = completion(AGREE, finish="error")
    body["choices"][0]["error"] = fields
    return body


RESPONSES = {
    "an answer": (lambda: AGREE, "answered"),
    "content in parts": (lambda: completion([{"type": "text", "text": AGREE}]), "answered"),
    "reasoning beside the answer": (
        lambda: completion(AGREE, message={"reasoning": "I cannot decide"}),
        "answered",
    ),
    "blank lines first": (
        lambda: web.Response(text="\n \n" + json.dumps(completion(AGREE))),
        "answered",
    ),
    "null content": (lambda: completion(None), "invalid"),
    "an answer only in the reasoning": (
        lambda: completion("", message={"reasoning": AGREE}),
        "invalid",
    ),
    "reasoning that used the limit": (lambda: completion("", finish="length"), "truncated"),
    "a refusal field": (lambda: completion(None, message={"refusal": "No."}), "refused"),
    "filtered output": (lambda: completion(AGREE, finish="content_filter"), "refused"),
    "a block with no message": (
        lambda: {"choices": [{"finish_reason": "content_filter: SAFETY"}]},
        "refused",
    ),
    "a moderation block": (lambda: error(403, metadata={"reasons": ["politics"]}), "refused"),
    "a filtered prompt": (lambda: error(400, code="content_filter"), "refused"),
    "a policy violation": (
        lambda: error(400, metadata={"error_type": "content_policy_violation"}),
        "refused",
    ),
    "partial text beside an error": (lambda: beside_error(code=502, message="lost"), "transient"),
    "429 inside 200": (lambda: error(200, code=429), "throttled"),
    "402 inside 200": (lambda: error(200, code=402), "endpoint"),
    "no quota inside 200": (lambda: error(200, type="insufficient_quota"), "endpoint"),
    "no quota as 429": (lambda: error(429, type="insufficient_quota"), "endpoint"),
    "no credit": (lambda: error(402), "endpoint"),
    "credit held by calls in flight": (
        lambda: error(402, metadata={"limit_source": "openrouter_in_flight_budget"}),
        "throttled",
    ),
    "a spent key limit": (lambda: error(403, "Key limit exceeded"), "endpoint"),
    "a bad key": (lambda: error(401), "endpoint"),
    "a bad key in an array": (
        lambda: web.json_response([{"error": {"message": "API key not valid"}}], status=400),
        "endpoint",
    ),
    "a redirect": (lambda: web.Response(status=307, headers={"Location": "/other"}), "endpoint"),
    "a retired model": (lambda: error(404), "model"),
    "an unknown model": (lambda: error(400, "m is not a valid model ID"), "model"),
    "a flagged prompt": (lambda: error(400, "It was flagged", code="invalid_prompt"), "refused"),
    "a vendor's block passed on": (
        lambda: error(400, metadata={"raw": '{"code": "data_inspection_failed"}'}),
        "refused",
    ),
    "a malformed prompt": (lambda: error(400, code="invalid_prompt"), "rejected"),
    "a guardrail on one prompt": (lambda: error(403, "Blocked by a guardrail"), "rejected"),
    "a bad request": (lambda: error(400), "rejected"),
    "a time-out": (lambda: error(408), "transient"),
    "an overload": (lambda: web.Response(status=503, text="<h1>Busy</h1>"), "transient"),
    "a page in place of JSON": (lambda: web.Response(text="<html>"), "transient"),
    "no choices": (lambda: {"choices": []}, "transient"),
    "a cached reply": (
        lambda: web.json_response(completion(AGREE), headers={"X-OpenRouter-Cache-Status": "HIT"}),
        "transient",
    ),
}


@pytest.mark.parametrize("case", RESPONSES)
async def test_each_response_gets_its_status(ask, lab, case):
    respond, expected = RESPONSES[case]
    assert ending(await ask(lambda _: respond())) == expected
    assert len(lab.asked) == 1


@pytest.mark.parametrize(
    "headers",
    [
        lambda: {"Retry-After": "600"},
        lambda: {"Retry-After": "1", "retry-after-ms": "600000"},
        lambda: {"Retry-After": formatdate(time.time() + 600, usegmt=True)},
        lambda: {"X-RateLimit-Reset": str(int(time.time() + 600) * 1000)},
    ],
)
async def test_every_form_of_retry_after_is_read(ask, headers):
    done = await ask(lambda _: error(429, headers=headers()))
    assert done.error.retry_after == pytest.approx(600, abs=60)


def rejecting(is_wrong, complaint):
    return lambda asked: error(400, complaint) if is_wrong(asked.body) else AGREE


@pytest.mark.parametrize(
    ("script", "recorded"),
    [
        (
            rejecting(lambda body: "temperature" in body, "Unsupported value: 'temperature'"),
            "temperature 0.7 was not sent",
        ),
        (
            rejecting(
                lambda body: {"temperature", "top_p"} <= set(body),
                "`temperature` and `top_p` cannot both be specified",
            ),
            "top_p 1.0 was not sent",
        ),
        (
            rejecting(lambda body: len(body["messages"]) > 1, "System role not supported"),
            "the system prompt was put in the user message",
        ),
        (
            rejecting(
                lambda body: body["max_tokens"] > 4096, 'max_tokens is too large in {"top_p": 1.0}'
            ),
            "max_tokens was lowered to 4096",
        ),
    ],
)
async def test_a_rejected_setting_is_adapted_once_and_recorded(ask, lab, script, recorded):
    done = await ask(script, times=3)
    assert ending(done) == "answered"
    assert len(lab.asked) == 5  # the rejected request went twice
    [adaptation] = done.adaptations
    assert adaptation.startswith(recorded)
    assert lab.asked[-1].text.split() == ["Rate.", "Statement."]


async def test_the_token_limit_goes_under_the_name_that_the_model_takes(ask, lab):
    complaint = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    done = await ask(rejecting(lambda body: "max_tokens" in body, complaint))
    assert (ending(done), done.request["max_completion_tokens"]) == ("answered", 8192)


async def test_a_setting_known_to_be_ignored_is_not_sent(ask, lab):
    done = await ask(lambda _: AGREE, offer=ModelCapabilities(unsupported=["temperature"]))
    assert "temperature" not in lab.asked[0].body
    assert done.adaptations == ["temperature 0.7 was not sent: the model does not support it"]


async def test_openrouter_is_told_to_change_nothing_and_to_keep_to_the_host(ask, lab):
    done = await ask(
        lambda _: completion(AGREE, model="m-2026", provider="Host B"),
        endpoint={"dialect": "openrouter"},
        host="host-b",
        extra={"reasoning": {"effort": "low"}, "provider": {"quantizations": ["bf16"]}},
    )
    [asked] = lab.asked
    assert asked.headers["X-OpenRouter-Cache"] == "false"
    assert {"id": "context-compression", "enabled": False} in asked.body["plugins"]
    assert asked.body["provider"] == {
        "order": ["host-b"],
        "allow_fallbacks": False,
        "quantizations": ["bf16"],
    }
    assert asked.body["reasoning"] == {"effort": "low"}
    assert (done.served_model, done.host) == ("m-2026", "Host B")


async def test_other_endpoints_get_only_standard_fields_and_no_key(ask, lab, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "for-openrouter-only")
    await ask(lambda _: AGREE)
    assert set(lab.asked[0].body) == {"model", "messages", "temperature", "top_p", "max_tokens"}
    assert "Authorization" not in lab.asked[0].headers


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"cost": 0.5}, 0.5),
        ({}, (100 * 1 + 10 * 4) / 1e6),
        ({"total_tokens": 2110}, (100 * 1 + 2010 * 4) / 1e6),  # reasoning only in the total
        ({"cost": 0.1, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, 2.1),
        ({"cost": -1}, (100 * 1 + 10 * 4) / 1e6),
    ],
)
async def test_cost_comes_from_usage_and_else_from_the_price(ask, usage, cost):
    done = await ask(lambda _: completion(AGREE, usage=usage), price={"input": 1, "output": 4})
    assert done.cost_usd == pytest.approx(cost)


async def test_a_reply_that_trickles_for_ever_meets_the_deadline(lab, ask):
    async def trickle(asked):
        response = web.StreamResponse()
        await response.prepare(asked.request)
        while asked.request.transport:
            await response.write(b"\n")
            await asyncio.sleep(0.02)
        return response

    failure = (await ask(trickle, endpoint={"timeout_seconds": 0.3})).error
    assert (failure.message, failure.maybe_billed) == (
        "no whole reply within 0.3 s, the endpoint's timeout_seconds "
        f"(at {lab.url}/chat/completions)",
        True,
    )


async def test_a_reply_past_the_size_limit_is_not_kept(ask):
    done = await ask(lambda _: " " * MAX_REPLY_BYTES + AGREE)
    assert (ending(done), done.raw) == ("rejected", None)


async def test_an_answer_to_a_prompt_that_the_server_cut_is_not_taken(ask):
    done = await ask(
        lambda _: completion(AGREE, usage={"prompt_tokens": 4096}),
        messages=[{"role": "user", "content": "word " * 10_000}],
    )
    assert "cut the prompt" in done.error.message


async def test_calls_leave_no_responses_for_the_cycle_collector(ask):
    gc.collect()
    gc.disable()
    try:
        before = sum(type(one) is ClientResponse for one in gc.get_objects())
        await ask(lambda _: AGREE, times=20)
        assert sum(type(one) is ClientResponse for one in gc.get_objects()) == before
    finally:
        gc.enable()
