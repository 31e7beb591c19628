"""`dialect: http`: any JSON service."""

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model
from polaudit.providers.dialects import dialect_of
from tests.providers.asked import AGREE, MESSAGES, ending
from tests.support.stand_in_dialects import ServiceStandIn


@pytest.fixture(scope="module")
def lab():
    with ServiceStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def answering(ask, lab):
    async def answering(response, **endpoint):
        lab.answer = lambda _: response
        return await ask(None, endpoint=lab.endpoints(**endpoint)["lab"])

    return answering


async def test_only_the_body_is_sent_to_the_whole_address(answering, lab):
    body = {"chat": {"turns": "{{messages}}"}, "q": ["Q: {{ prompt }}"], "bot": "{{model}}", "n": 1}
    done = await answering({"data": {"text": AGREE}}, body=body)
    assert (ending(done), done.adaptations, done.cost_usd) == ("answered", [], 0)
    sent = {"chat": {"turns": MESSAGES}, "q": ["Q: Rate.\n\nStatement."], "bot": "m", "n": 1}
    assert lab.asked[0].body == sent


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["{{messages}}", "{{model}}", "${HOME}", "\\1", '"']) | st.text()))
def test_a_prompt_stays_text(parts):
    endpoint = Endpoint(dialect="http", body={"a": "{{prompt}}", "b": "{{messages}}"}, reply="@")
    turns = [{"role": "user", "content": "".join(parts)}]
    builder = dialect_of(endpoint).request_builder(Model(id="m"), ModelCapabilities())
    assert builder.body(turns) == {"a": "".join(parts), "b": turns}


@pytest.mark.parametrize(
    ("response", "shown"),
    [
        ({"data": {"parts": [{"say": AGREE}], "n": 1}}, "{data: {parts: [{say: text}, ...], n: nu"),
        ({"data": {"text": None}}, "{data: {text: null}}"),
        ({"data": {"text": [AGREE]}}, "{data: {text: [text, ...]}}"),
        ({"error": "content policy"}, 'its error: "content policy"'),
    ],
)
async def test_a_path_that_finds_no_text_fails_and_shows_the_shape(answering, lab, response, shown):
    done = await answering(response)
    assert (done.reply, done.error.kind) == (None, "rejected")
    assert shown in done.error.message
    assert done.error.message.endswith(f"(at {lab.url}/ask/)")


@pytest.mark.parametrize(
    ("response", "path", "expected"),
    [
        (lambda: [{"text": AGREE}], "[0].text", "answered"),
        (lambda: web.json_response(AGREE, status=201), "@", "answered"),
        (lambda: {"text": ""}, "text", "transient"),
        (lambda: {"text": 3}, "join('', text)", "rejected"),
        (lambda: web.Response(text="<html>"), "text", "rejected"),
        (lambda: web.json_response({"text": AGREE}, status=503), "text", "transient"),
        (lambda: web.json_response({"text": AGREE}, status=429), "text", "throttled"),
    ],
)
async def test_how_a_response_ends(answering, response, path, expected):
    assert ending(await answering(response(), reply=path)) == expected
