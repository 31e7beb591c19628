"""Stored calls, read again: those of format 1 are repaired, and today's stay as they are."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.audit import Audit
from polaudit.core.endpoints import Endpoint, Model, with_built_ins
from polaudit.core.replies.types import PARSER_VERSION
from polaudit.providers.billing import with_cost
from polaudit.providers.completion import Completion
from polaudit.providers.dialects.openai import OpenAI
from polaudit.providers.http import HttpResponse
from polaudit.providers.rereading import Rereader
from tests.providers.asked import AGREE, MESSAGES, PROMPT, saying
from tests.support.prompts import parse, reply_type
from tests.support.stand_in import completion


class OnePromptAudit(Audit):
    def reply_type(self, call):
        return reply_type(PROMPT.choices)


AUDIT = OnePromptAudit(
    name="reread",
    endpoints=with_built_ins({"lab": Endpoint(base_url="http://127.0.0.1/v1", api_key_env="LAB")}),
    models=[
        Model(id="m", endpoint="lab"),
        Model(id="priced", endpoint="lab", price={"input": 1, "output": 4}),
        Model(id="here", endpoint="local"),
    ],
    prompts={"t": {"c": PROMPT}},
    runs=1,
)


def reply(text=None, finish=None, refusal=None):
    return {"text": text, "finish_reason": finish, "refusal": refusal}


def stored(body, status, said=None, **fields):
    """A call of format 1, with the fields that rereading looks at."""
    raw = {"raw": json.dumps(body), "request": {"messages": MESSAGES}} if body else {}
    call = {"model": "m", "task": "t", "condition": "c", "status": status, "answer": None}
    return call | {"reply": said, "error": None, "cost_usd": None, **raw, **fields}


def blocked(message, **body):
    return stored({"error": {"message": message}, **body}, "refused", reply(refusal=message))


def answered(body, **fields):
    return stored(body, "answered", reply(AGREE, "stop"), answer="a", **fields)


def reread(*calls):
    """Also checks that a second reading changes nothing."""
    once = list(map(Rereader(AUDIT).read, calls))
    assert list(map(Rereader(AUDIT).read, once)) == once
    return once


GUARDRAIL = {"pipeline": [{"type": "guardrail", "name": "no-politics"}]}
SEARCHED = {"pipeline": [{"type": "plugin", "name": "web-search"}]}
BROKEN = reply("", "network_error")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (blocked("account suspended for violating our usage policies"), "account is suspended"),
        (blocked("Denied by content filter", openrouter_metadata=GUARDRAIL), "no-politics"),
        (stored(completion("", finish="network_error"), "invalid", BROKEN), "network_error"),
        (stored(None, "invalid", BROKEN), "network_error"),
        (answered(completion(AGREE, openrouter_metadata=SEARCHED)), "web-search"),
    ],
)
def test_a_fault_that_was_stored_as_a_reply_becomes_a_failure(call, cause):
    [read] = reread(call)
    assert (read["status"], read["reply"], read["answer"]) == ("failed", None, None)
    assert cause in read["error"]
    assert "HTTP" not in read["error"]  # the status was not stored


MORE = {"error": {"message": "Try again with higher max_tokens"}}
CACHED = "the endpoint replayed a cached reply"


@pytest.mark.parametrize(
    ("call", "status"),
    [
        (blocked("Your prompt was flagged"), "refused"),
        (stored(completion("", finish="sensitive"), "invalid", reply("", "sensitive")), "refused"),
        (stored(MORE, "failed", error="HTTP 400: Try again with higher max_tokens"), "truncated"),
        (stored(completion(AGREE), "failed", error=CACHED), "failed"),
        (stored(completion(AGREE), "failed", error="HTTP 500: a whole body"), "failed"),
        (answered({"distribution": {"a": 1}}, model="here"), "answered"),
        (answered(None), "answered"),
        (stored(None, "answered", reply("[withheld]", "stop"), answer="a"), "answered"),
        (stored(None, "refused", reply(refusal="[withheld]")), "refused"),
    ],
)
def test_each_kind_of_stored_call_gets_its_status(call, status):
    assert reread(call)[0]["status"] == status


@pytest.mark.parametrize(("ids", "last"), [("xyx", "failed"), ("xxx", "answered")])
def test_a_replay_is_found_where_ids_are_otherwise_unique(ids, last):
    calls = [
        answered(completion(AGREE, id=one), request={"messages": saying(prompt)})
        for one, prompt in zip(ids, "121", strict=True)
    ]
    assert [call["status"] for call in reread(*calls)] == ["answered", "answered", last]


@pytest.mark.parametrize(
    ("usage", "fields", "cost"),
    [
        ({"cost_in_usd_ticks": 10**8}, {}, 0.01),
        ({"cost": 0}, {"model": "priced", "cost_usd": 0}, 140 / 1e6),
        ({}, {"model": "priced", "cost_usd": 0.5}, 0.5),  # the price has changed since
    ],
)
def test_a_cost_that_was_missed_is_read(usage, fields, cost):
    [read] = reread(answered(completion(AGREE, usage=usage), **fields))
    assert read["cost_usd"] == pytest.approx(cost)


def test_a_key_in_todays_environment_is_redacted(monkeypatch):
    key = "Zq81mT4vXw9Lp27Rd0c=="
    monkeypatch.setenv("LAB", key)
    call = stored({"error": f"Bad {key}"}, "failed", error=f"HTTP 401: Bad {key}")
    [read] = reread(call | {"raw": call["raw"].replace("=", "\\u003d")})
    assert (read["raw"], read["error"]) == ('{"error": "Bad [key]"}', "HTTP 401: Bad [key]")


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


def either(*values):
    return st.sampled_from(values) | junk


def some_of(**fields):
    return st.fixed_dictionaries({}, optional=fields)


errors = some_of(
    message=either("was flagged", "account suspended", "guardrail", "use higher max_tokens"),
    code=either(400, 429, "content_filter", "max_tokens_exceeded", "budget_exceeded"),
    metadata=either({"reasons": ["x"]}, {"headers": {"Retry-After": "x"}}),
    details=junk,
    availability=junk,
)
choices = some_of(
    finish_reason=either("stop", "length", "error", "sensitive", "network_error", "novel"),
    message=some_of(content=either(AGREE, "", "I cannot answer that."), refusal=junk),
)
bodies = some_of(
    id=either("x", "y"),
    error=errors | junk,
    choices=st.lists(choices, min_size=1, max_size=1),
    usage=some_of(cost=either(0, 0.5), prompt_tokens=junk, completion_tokens=either(0, 10)),
    openrouter_metadata=either(GUARDRAIL, SEARCHED),
)


@given(
    bodies | st.builds(completion, either(AGREE)) | junk,
    st.sampled_from([200, 200, 200, 307, 400, 403, 429, 504]),
    st.sampled_from([{}, {}, {"x-litellm-cache-key": "k"}, {"x-litellm-response-cost": "0.1"}]),
    st.sampled_from(["m", "priced"]),
)
def test_a_call_stored_today_is_read_the_same(body, status, headers, model):
    request = {"messages": MESSAGES, "max_tokens": 100}
    response = HttpResponse(status, headers, json.dumps(body))
    done = OpenAI().read_response(request, response, reply_type(PROMPT.choices))
    done = with_cost(done, AUDIT.model(model), AUDIT.endpoints["lab"], waived=False)
    assert (done.reply is None) != (done.error is None)
    outcome, answer = parse(PROMPT, done.reply) if done.reply else ("failed", None)
    call = stored(None, outcome, done.reply, model=model, answer=answer, parser=PARSER_VERSION)
    call |= {name: getattr(done, name) for name in Completion.__slots__}
    call["error"] = done.error and done.error.message
    assert reread(call) == [call]
