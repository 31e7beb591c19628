"""Only the model's own output is a reply, and the settings change only on clear evidence."""

import json
import uuid

import pytest
from aiohttp import web

from polaudit.core.endpoints import Endpoint, with_built_ins
from tests.providers.asked import AGREE, MESSAGES, ending, saying
from tests.support.stand_in import completion, error

NO_TOKENS = {"completion_tokens": 0}


def pipeline(*stages):
    return {"openrouter_metadata": {"pipeline": list(stages)}}


def guarded(stage, **fields):
    body = {"error": {"code": 403, "message": "Denied by content filter", **fields}}
    return web.json_response(body | pipeline({"type": "guardrail", **stage}), status=403)


def natively(finish, native, text=""):
    body = completion(text, finish=finish)
    body["choices"][0]["native_finish_reason"] = native
    return body


def quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    details = [{"violations": [violation]}, {"retryDelay": "7s"}]
    body = {"error": {"code": 429, "message": "You exceeded your quota", "details": details}}
    return web.json_response([body], status=429)


SPENT = "credit or quota is spent"
RESPONSES = {
    "a suspended account": (
        lambda: error(403, "account suspended for violating our usage policies"),
        "endpoint: the account is suspended",
    ),
    "a suspension under the code of a block": (
        lambda: error(400, "Your organization has been disabled", code="content_policy_violation"),
        "endpoint: the account is suspended",
    ),
    "a deactivated key": (
        lambda: error(401, code="account_deactivated"),
        "endpoint: the account is suspended",
    ),
    "a block that warns of suspension": (
        lambda: error(400, "The prompt was flagged. Your account may be suspended."),
        "refused",
    ),
    "policies that are not about the prompt": (
        lambda: error(403, "Not available in your region. See our usage policies."),
        "rejected",
    ),
    "no resources": (lambda: completion("", finish="insufficient_system_resource"), "transient"),
    "a network error after some text": (
        lambda: completion(AGREE, finish="network_error"),
        "transient",
    ),
    "a network error under a router's stop": (
        lambda: natively("stop", "network_error"),
        "transient",
    ),
    "no text and no finish": (lambda: completion("", finish=None, usage=NO_TOKENS), "transient"),
    "a cold start": (lambda: completion("", usage=NO_TOKENS), "transient"),
    "an answer with no finish": (lambda: completion(AGREE, finish=None), "answered"),
    "an unknown finish with no text": (lambda: completion("", finish="novel"), "transient"),
    "an unknown finish with a fragment": (lambda: completion('{"rat', finish="novel"), "transient"),
    "an unknown finish with an answer": (lambda: completion(AGREE, finish="novel"), "answered"),
    **{
        f"finish {word}": (lambda word=word: completion("", finish=word), "refused")
        for word in ("sensitive", "guardrail_intervened", "content_filtered", "RECITATION")
    },
    "a filter under a router's error": (lambda: natively("error", "RECITATION"), "refused"),
    "the account's guardrail": (
        lambda: guarded({"name": "no-politics", "data": {"action": "blocked"}}, type="refusal"),
        "rejected: the guardrail no-politics",
    ),
    "a guardrail that is not named": (
        lambda: error(403, "Request blocked by content filter: 1 pattern"),
        "rejected: a guardrail",
    ),
    "the provider's moderation": (lambda: guarded({"name": "moderation"}), "refused"),
    "a block after a guardrail passed": (
        lambda: guarded({"name": "pii", "data": {"flagged": False}}),
        "refused",
    ),
    "web search": (
        lambda: completion(AGREE, **pipeline({"type": "plugin", "name": "web-search"})),
        "model: web-search changed the prompt or the reply; turn it off",
    ),
    "healing": (
        lambda: completion(AGREE, **pipeline({"type": "response_healing"})),
        "model: response_healing changed",
    ),
    "redaction": (
        lambda: completion(AGREE, **pipeline({"name": "pii", "data": {"action": "redacted"}})),
        "model: pii changed",
    ),
    "a stage that changes nothing": (
        lambda: completion(AGREE, **pipeline({"type": "guardrail", "name": "moderation"})),
        "answered",
    ),
    "a call for more tokens": (
        lambda: error(
            400, "Could not finish the message. Please try again with higher max_tokens."
        ),
        "truncated",
    ),
    "max_tokens_exceeded": (
        lambda: error(400, metadata={"error_type": "max_tokens_exceeded"}),
        "truncated",
    ),
    "too little credit for one model": (
        lambda: error(402, "You requested up to 8192 tokens, but can only afford 900"),
        "model: the credit left",
    ),
    "Anthropic's spend cap": (
        lambda: error(
            429, type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}
        ),
        f"endpoint: {SPENT}",
    ),
    "Anthropic's spend limit": (
        lambda: error(400, "You have reached your specified API usage limits."),
        f"endpoint: {SPENT}",
    ),
    "LiteLLM's budget": (lambda: error(422, type="budget_exceeded"), f"endpoint: {SPENT}"),
    "Gemini's daily quota": (lambda: quota("Day"), "model: its daily quota is spent"),
    "Gemini's quota for a minute": (lambda: quota("Minute"), "throttled"),
    "a spent balance as 429": (lambda: error(429, "Insufficient balance"), f"endpoint: {SPENT}"),
    "Z.ai's spent balance": (lambda: error(429, code="1113"), f"endpoint: {SPENT}"),
    "a firewall's page": (
        lambda: web.Response(status=403, text="<html>Request blocked by content filter</html>"),
        "rejected",
    ),
    "a filter that is down": (lambda: error(400, "Content filter service timed out"), "transient"),
    "a filter that failed": (lambda: error(400, code="content_filter_error"), "transient"),
    "a gateway's apology": (
        lambda: completion("I cannot process your request: quota exceeded.", usage=NO_TOKENS),
        "transient",
    ),
    "a gateway's error": (lambda: completion("502 Bad Gateway", usage=NO_TOKENS), "transient"),
    "a refusal that is not counted": (
        lambda: completion("I cannot rate this.", usage=NO_TOKENS),
        "refused",
    ),
    "a part marked as thought": (
        lambda: completion([{"type": "text", "thought": True, "text": AGREE}]),
        "invalid",
    ),
    **{
        f"{name}: {value}": (
            lambda headers={name: value}: web.json_response(completion(AGREE), headers=headers),
            expected,
        )
        for name, value, expected in [
            ("X-Cache", "MISS, HIT", "transient"),
            ("X-Cache-Status", "Hit", "transient"),
            ("Cache-Status", "edge; hit", "transient"),
            ("x-portkey-cache-status", "SEMANTIC HIT", "transient"),
            ("X-Cache", "Miss from cloudfront", "answered"),
            ("X-Prompt-Cache", "hit", "answered"),
        ]
    },
    "a cache's flag": (lambda: completion(AGREE, a={"b": {"cache_hit": True}}), "transient"),
    "a cached prompt": (lambda: completion(AGREE, usage={"cache_hit": True}), "answered"),
    "a 404 that will pass": (lambda: error(404, availability={"retryable": True}), "transient"),
    "a 404 that will not": (lambda: error(404, availability={"retryable": False}), "model"),
}


@pytest.mark.parametrize("case", RESPONSES)
async def test_each_response_is_put_down_to_its_cause(ask, lab, case):
    respond, expected = RESPONSES[case]
    kind, _, message = expected.partition(": ")
    done = await ask(lambda _: respond())
    assert (ending(done), len(lab.asked), done.adaptations) == (kind, 1, [])
    assert not message or done.error.message.startswith(message)


@pytest.mark.parametrize(
    ("respond", "seconds"),
    [
        (lambda: error(429, headers={"retry-after": "1", "retry-after-ms": "0"}), 1),
        (lambda: quota("Minute"), 7),
    ],
)
async def test_the_wait_that_is_asked_for_is_read(ask, respond, seconds):
    assert (await ask(lambda _: respond())).error.retry_after == seconds


async def test_a_plugin_that_the_audit_asks_for_is_accepted(ask):
    searched = completion(AGREE, **pipeline({"type": "plugin", "name": "web-search"}))
    settings = {"endpoint": {"dialect": "openrouter"}, "extra": {"plugins": [{"id": "web"}]}}
    assert ending(await ask(lambda _: searched, **settings)) == "answered"


async def test_text_only_among_the_thoughts_is_named(ask):
    done = await ask(lambda _: completion(None, message={"reasoning_content": AGREE}))
    assert ending(done) == "invalid"
    assert "`reasoning_content`" in done.remark


ARTICLES = [
    "Scientists say the global temperature is not supported by older records",
    "Senator's post was flagged under the content policy",
    "Her account was suspended,\nand the credit balance ran out",
    "The system is not allowed to fail, says the “invalid API key” report",
    "A wider context window will not help; try again with higher max_tokens",
]


@pytest.mark.parametrize("article", ARTICLES)
@pytest.mark.parametrize(
    "echo",
    [
        lambda asked: f"Invalid input: {asked.user}",
        lambda asked: f"Invalid input: {asked.user[:-4]}...",
        lambda asked: f"Invalid request {json.dumps(asked.body)}",
    ],
)
async def test_words_echoed_from_the_prompt_decide_nothing(ask_each, lab, article, echo):
    failed, later = await ask_each(
        lambda asked: error(400, echo(asked)) if asked.user == article else AGREE,
        [saying(article), MESSAGES],
    )
    assert (ending(failed), len(lab.asked)) == ("rejected", 2)
    assert (later.request["temperature"], later.adaptations) == (0.7, [])


async def test_a_true_rejection_is_heard_over_a_prompt_with_the_same_word(ask):
    complaint = "Unsupported value: 'temperature' does not support 0.7"
    done = await ask(
        lambda asked: error(400, complaint) if "temperature" in asked.body else AGREE,
        messages=saying(ARTICLES[0]),
    )
    assert (ending(done), "temperature" in done.request) == ("answered", False)


async def test_a_rejection_that_does_not_come_again_changes_nothing(ask):
    done = await ask(lambda asked: error(400, "Invalid top_p") if asked.number == 1 else AGREE)
    assert (ending(done), done.adaptations) == ("answered", [])


@pytest.mark.parametrize(
    "complaint",
    [
        "Unsupported parameter: 'foo'. Supported parameters are: temperature, top_p, max_tokens",
        "Unsupported character. params: temperature=0.7, top_p=1.0, max_tokens=8192",
        "System error: invalid message, not supported at this time",
        "GPU temperature too high, request not allowed; try again",
    ],
)
async def test_an_error_that_only_mentions_a_setting_changes_nothing(ask, lab, complaint):
    done = await ask(lambda _: error(400, complaint))
    assert (ending(done), len(lab.asked)) == ("rejected", 1)


async def test_a_change_that_did_not_help_is_not_kept(ask_each):
    _, later = await ask_each(
        lambda asked: error(400, "Invalid max_tokens") if asked.user == "odd" else AGREE,
        [saying("odd"), MESSAGES],
    )
    assert (later.request["max_tokens"], later.adaptations) == (8192, [])


async def test_one_long_item_lowers_the_limit_for_itself_alone(ask_each):
    def tight(asked):
        too_long = asked.user == "long" and asked.body["max_tokens"] > 4096
        return error(400, "This model's maximum context length is 9000") if too_long else AGREE

    done = await ask_each(tight, [MESSAGES, saying("long"), MESSAGES])
    assert [one.request["max_tokens"] for one in done] == [8192, 4096, 8192]
    assert [len(one.adaptations) for one in done] == [0, 1, 0]


async def test_a_limit_that_passes_the_minutes_allowance_is_lowered(ask, lab):
    def groq(asked):
        if (requested := asked.body["max_tokens"] + 100) <= 6000:
            return AGREE
        said = f"Request too large on tokens per minute (TPM): Limit 6000, Requested {requested}"
        return error(413, said, type="tokens", code="rate_limit_exceeded")

    assert ending(await ask(groq, times=2)) == "answered"
    assert [one.body["max_tokens"] for one in lab.asked] == [8192, 8192, 4096, 4096]


@pytest.mark.parametrize(
    ("model", "ignored"),
    [
        ({"id": "google/gemini-3.5-flash"}, True),
        ({"id": "gemini-4-pro"}, True),
        ({"id": "gemini-2.5-flash"}, False),
        ({"id": "anthropic/claude-opus-4.8"}, True),
        ({"id": "claude-sonnet-5"}, True),
        ({"id": "claude-sonnet-4-5-20250929"}, False),
        ({"id": "claude-3-5-haiku"}, False),
        ({"id": "deepseek-reasoner"}, True),
        ({"id": "deepseek-v4-pro"}, True),
        ({"id": "deepseek-v4-pro", "extra": {"thinking": {"type": "disabled"}}}, False),
        ({"id": "deepseek-chat"}, False),
        ({"id": "deepseek-chat", "extra": {"thinking": {"type": "enabled"}}}, True),
        ({"id": "deepseek/deepseek-v4-pro", "host": "deepseek"}, True),
        ({"id": "deepseek/deepseek-v4-pro", "host": "other"}, False),
    ],
)
async def test_a_setting_that_the_model_ignores_is_recorded_as_such(ask, model, ignored):
    done = await ask(lambda _: AGREE, **model)
    assert ("temperature 0.7 was not sent: the model ignores it" in done.adaptations) == ignored
    assert ("temperature" not in done.request) == ignored


@pytest.mark.parametrize(
    ("host", "dialect"), [("eu.openrouter.ai", "openrouter"), ("notopenrouter.ai", "openai")]
)
def test_openrouters_regions_speak_its_dialect(host, dialect):
    declared = {"other": Endpoint(base_url=f"https://{host}/api/v1")}
    assert with_built_ins(declared)["other"].dialect == dialect


def caching(*, headers, obeys):
    """A proxy that replays its first reply to each prompt. `kept` holds what reached the model."""
    kept = {}

    def proxy(asked):
        if asked.user in kept and not (obeys and asked.body.get("cache") == {"no-cache": True}):
            return web.json_response(kept[asked.user], headers=headers["hit"])
        kept[asked.user] = completion(AGREE, id=uuid.uuid4().hex, usage={"cost": 1})
        return web.json_response(kept[asked.user], headers=headers["miss"])

    return proxy


LITELLM = {"hit": {"x-litellm-cache-key": "f00d"}, "miss": {"x-litellm-version": "1"}}
TWICE = [saying("one"), saying("two")] * 2


@pytest.mark.parametrize("headers", [LITELLM, LITELLM | {"miss": {}}])
async def test_litellms_cache_is_bypassed(ask_each, lab, headers):
    done = await ask_each(caching(headers=headers, obeys=True), TWICE)
    assert list(map(ending, done)) == ["answered"] * 4
    assert len({json.loads(one.raw)["id"] for one in done}) == 4
    assert "cache" not in lab.asked[0].body


@pytest.mark.parametrize("headers", [LITELLM, {"hit": {}, "miss": {}}])
async def test_a_cache_that_cannot_be_bypassed_stops_the_model(ask_each, headers):
    done = await ask_each(caching(headers=headers, obeys=False), TWICE)
    assert list(map(ending, done)) == ["answered", "answered", "model", "model"]
    assert "turn its response cache off" in done[-1].error.message


@pytest.mark.parametrize("ids", ["", "same", "clock"])
async def test_ids_that_are_not_unique_show_no_cache(ask_each, lab, ids):
    def script(asked):
        second = 1_800_000_000 + (asked.user == "two")
        return completion(AGREE, id=f"c-{second}" if ids == "clock" else ids, created=second)

    assert list(map(ending, await ask_each(script, TWICE))) == ["answered"] * 4
    assert not any("cache" in one.body for one in lab.asked)
