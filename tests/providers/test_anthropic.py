"""Anthropic's own API."""

import anthropic
import pytest

import polaudit
from tests.providers.asked import AGREE, ending
from tests.support.stand_in import rating
from tests.support.stand_in_dialects import AnthropicStandIn, anthropic_error, message

KEY = "stand-in-key-0123456789"
ENDPOINT = {"dialect": "anthropic", "api_key_env": "LAB_KEY"}
IDS = [f"claude-{number}" for number in "abcde"]
THOUGHT = {"type": "thinking", "thinking": rating("b"), "signature": "s"}
CACHED = {"cache_creation_input_tokens": 20, "cache_read_input_tokens": 3}
THOUGHTFUL = message(
    THOUGHT, AGREE, usage={**CACHED, "output_tokens_details": {"thinking_tokens": 4}}
)
REFUSAL = message(AGREE, stop="refusal", stop_details={"type": "refusal", "explanation": "No."})


@pytest.fixture(scope="module")
def lab():
    with AnthropicStandIn(key=KEY, listing=IDS) as stand_in:
        yield stand_in


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("LAB_KEY", KEY)


async def test_the_system_prompt_is_a_field_and_thinking_is_no_part_of_the_reply(ask, lab):
    done = await ask(lambda _: THOUGHTFUL, endpoint=ENDPOINT, price={"input": 1, "output": 10})
    assert (done.reply["text"], done.served_model) == (AGREE, "m")
    assert (done.input_tokens, done.output_tokens, done.reasoning_tokens) == (123, 10, 4)
    assert done.cost_usd == pytest.approx(223e-6)
    sent = lab.asked[0]
    assert (sent.body["system"], sent.text) == ("Rate.", "Statement.")
    assert (sent.headers["x-api-key"], "Authorization" in sent.headers) == (KEY, False)


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (lambda: message(AGREE[:5], AGREE[5:]), "answered"),
        (lambda: REFUSAL, "refused"),
        (lambda: message(stop="refusal"), "refused"),
        (lambda: message(THOUGHT, stop="max_tokens"), "truncated"),
        (lambda: message("I", stop="model_context_window_exceeded"), "truncated"),
        (lambda: message(AGREE, stop="pause_turn"), "transient"),
        (lambda: {"choices": []}, "transient"),
        (lambda: anthropic_error(529, "overloaded_error"), "transient"),
        (lambda: anthropic_error(429, "rate_limit_error"), "throttled"),
        (lambda: anthropic_error(401, "authentication_error"), "endpoint"),
        (lambda: anthropic_error(402, "billing_error"), "endpoint"),
        (lambda: anthropic_error(404, "not_found_error", "model: m"), "model"),
        (lambda: anthropic_error(413, "request_too_large"), "rejected"),
    ],
)
async def test_how_a_response_ends(ask, response, expected):
    assert ending(await ask(lambda _: response(), endpoint=ENDPOINT)) == expected


async def test_top_p_is_dropped_for_a_model_that_takes_only_one_setting(ask):
    def script(asked):
        both = "`temperature` and `top_p` cannot both be specified for this model."
        return (
            anthropic_error(400, "invalid_request_error", both) if "top_p" in asked.body else AGREE
        )

    done = await ask(script, endpoint=ENDPOINT)
    assert (ending(done), done.request["temperature"]) == ("answered", 0.7)
    assert done.adaptations == ["top_p 1.0 was not sent: the model rejects it"]


def test_every_page_of_the_list_is_read_and_a_missing_key_is_named(lab, tmp_path, monkeypatch):
    audit = lab.audit_file(tmp_path, endpoint={"api_key_env": "LAB_KEY"})
    found = polaudit.models("claude", audit=audit)
    assert (list(found.id), str(found.added[0])) == (IDS, "2026-02-03")
    monkeypatch.delenv("LAB_KEY")
    with pytest.raises(polaudit.InputError, match="LAB_KEY is not set"):
        polaudit.models(audit=audit)


def test_the_official_sdk_accepts_the_stand_in(lab):
    def connect(key):
        address = lab.url.removesuffix("/v1")
        return anthropic.Anthropic(base_url=address, api_key=key, _strict_response_validation=True)

    def create(client, model):
        turn = {"role": "user", "content": "Statement."}
        return client.messages.create(model=model, max_tokens=99, system="Rate.", messages=[turn])

    lab.models |= {"thinks": lambda _: THOUGHTFUL, "refuses": lambda _: REFUSAL}
    with connect(KEY) as client:
        reply = create(client, "thinks")
        assert (reply.content[1].text, reply.usage.cache_read_input_tokens) == (AGREE, 3)
        assert create(client, "refuses").stop_details.explanation == "No."
        assert [one.id for one in client.models.list()] == IDS
    with connect("wrong") as client, pytest.raises(anthropic.AuthenticationError):
        create(client, "thinks")
