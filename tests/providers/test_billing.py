"""Every try has its cost, or is marked as one that may have been billed."""

import asyncio
import signal
import subprocess
import sys

import pytest
from aiohttp import web
from pydantic import ValidationError

from polaudit.core.endpoints import Price
from polaudit.core.errors import InputError
from polaudit.providers.http import open_client
from tests.providers.asked import AGREE
from tests.support.stand_in import completion, error

PRICE = {"input": 1, "output": 4}
BY_PRICE = (100 * 1 + 10 * 4) / 1e6
LEAST = 16 / 7 / 1e6  # the prompt, packed as tightly as can be
USAGE = completion("")["usage"]


def hang_up(asked):
    asked.request.transport.abort()
    return web.Response()


def counting(**usage):
    return completion(AGREE) | {"usage": usage or None}


def with_header(cost):
    return web.json_response(completion(AGREE), headers={"x-litellm-response-cost": cost})


@pytest.mark.parametrize(
    ("respond", "cost"),
    [
        (lambda: completion(AGREE, usage={"cost": 0}), BY_PRICE),
        (lambda: completion(AGREE, usage={"cost": {"total_cost": 0.006}}), 0.006),
        (lambda: completion(AGREE, usage={"cost_in_usd_ticks": 25_000_000}), 0.0025),
        (lambda: with_header("0.03"), 0.03),
        (lambda: with_header("0.0"), BY_PRICE),
        (lambda: completion("", finish="error", usage={"cost": 0.5}), 0.5),
        (lambda: completion("", finish="error"), BY_PRICE),
        (lambda: {"choices": [], "usage": USAGE}, BY_PRICE),
        (lambda: counting(input_tokens=100, output_tokens=10), BY_PRICE),
        (lambda: counting(inputTokens=100, totalTokens=110), BY_PRICE),
    ],
)
async def test_a_known_cost_is_given_once(ask, respond, cost):
    done = await ask(lambda _: respond(), price=PRICE)
    assert done.cost_usd == pytest.approx(cost)
    assert not (done.error and done.error.maybe_billed)
    assert not done.estimated_usd


@pytest.mark.parametrize(
    ("respond", "cost", "fewest", "most"),
    [
        (counting, LEAST, len(AGREE), 30),
        (lambda: counting(prompt_tokens=0, completion_tokens=0), LEAST, len(AGREE), 30),
        (
            lambda: completion(
                AGREE, message={"reasoning": "word " * 900}, usage={"completion_tokens": None}
            ),
            100 / 1e6,
            4500,
            4550,
        ),
        (lambda: completion("word " * 9000) | {"usage": None}, LEAST, 8192, 8194),
        (lambda: error(400, "Try again with higher max_tokens"), LEAST, 8192, 8194),
    ],
)
async def test_uncounted_output_is_estimated_apart(ask, respond, cost, fewest, most):
    done = await ask(lambda _: respond(), price=PRICE)
    assert done.cost_usd == pytest.approx(cost)
    assert fewest <= done.estimated_usd * 1e6 / PRICE["output"] <= most


async def test_uncounted_output_is_free_with_no_key_and_no_price(ask):
    done = await ask(lambda _: counting())
    assert (done.cost_usd, done.estimated_usd) == (0, 0)


async def test_a_failed_call_that_openrouter_waives_is_free(ask):
    waived = completion("", finish="error", usage={"cost": 0})
    done = await ask(lambda _: waived, price=PRICE, endpoint={"dialect": "openrouter"})
    assert (done.cost_usd, done.error.maybe_billed) == (0, False)


@pytest.mark.parametrize(
    ("script", "maybe_billed"),
    [
        (lambda _: completion("", finish="error"), True),
        (lambda _: {"choices": []}, True),
        (lambda _: error(200, code=502), True),
        (lambda _: error(504), True),
        (lambda _: web.Response(status=524, text="<html>"), True),
        (hang_up, True),
        (lambda _: error(200, code=429), False),
        (lambda _: error(503), False),
        (lambda _: error(400), False),
    ],
)
async def test_a_try_of_unknown_cost_is_marked_if_the_model_may_have_run(ask, script, maybe_billed):
    done = await ask(script)
    assert (done.cost_usd, done.error.maybe_billed) == (None, maybe_billed)


async def test_a_request_that_never_left_is_not_billed(ask, closed_address):
    failure = (await ask(lambda _: AGREE, endpoint={"base_url": closed_address})).error
    assert (failure.kind, failure.maybe_billed) == ("transient", False)


ASK_ONCE = """
import asyncio, sys
from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model
from polaudit.providers.chat import ChatModel
from polaudit.providers.http import open_client
from polaudit.core.replies.types import NumberReply
from polaudit.core.task import Request

async def main():
    async with open_client() as client:
        endpoint = Endpoint(base_url=sys.argv[1], timeout_seconds=1.5)
        chat = ChatModel(client, Model(id="paused"), endpoint, ModelCapabilities())
        request = Request([{"role": "user", "content": "Hello."}], NumberReply())
        done = await chat.complete(request, 0)
        print(done.error or done.reply["text"])

asyncio.run(main())
"""


@pytest.mark.slow
def test_a_reply_that_came_while_the_process_was_suspended_is_read(lab):
    async def suspend_the_caller(_):
        caller.send_signal(signal.SIGSTOP)
        asyncio.get_running_loop().call_later(2, caller.send_signal, signal.SIGCONT)
        await asyncio.sleep(0.2)
        return AGREE

    lab.models["paused"] = suspend_the_caller
    command = [sys.executable, "-c", ASK_ONCE, lab.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as caller:
        assert caller.stdout.read().strip() == AGREE


def test_a_price_too_large_to_add_up_is_refused():
    with pytest.raises(ValidationError, match="less than or equal"):
        Price(input=1e308, output=1)


@pytest.mark.parametrize("content", [None, "no certificate"])
def test_an_unusable_certificate_file_is_bad_input(tmp_path, monkeypatch, content):
    path = tmp_path / "authority.pem"
    if content:
        path.write_text(content)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    with pytest.raises(InputError, match=r"SSL_CERT_FILE names .*authority\.pem"):
        open_client()
