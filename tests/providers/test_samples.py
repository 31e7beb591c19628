"""Several samples from one request, and servers that do not give them."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.task import Request
from polaudit.providers.chat import ChatModel
from polaudit.providers.completion import Completion
from polaudit.providers.http import open_client
from polaudit.providers.samples import share
from tests.providers.asked import AGREE, MESSAGES, PROMPT, ending
from tests.support.prompts import reply_type
from tests.support.sampling import PRICE, Sampler, choice, choices
from tests.support.stand_in import error

REQUEST = Request(MESSAGES, reply_type(PROMPT.choices))


def agree(_):
    return AGREE


@contextlib.asynccontextmanager
async def chat_with(lab, script, temperature=0.7):
    lab.models["m"] = script
    lab.asked.clear()
    model = Model(id="m", temperature=temperature, top_p=1, max_tokens=8192, price=PRICE)
    async with open_client() as client:
        endpoint = Endpoint(base_url=lab.url, samples_per_call=10)
        yield ChatModel(client, model, endpoint, ModelCapabilities())


async def counts(lab, script, times, **model):
    """How many completions each of several tries for ten samples brings."""
    async with chat_with(lab, script, **model) as chat:
        return [len(await chat.sample(REQUEST, 0, 10)) for _ in range(times)]


def asked_for(lab):
    return [one.body.get("n") for one in lab.asked]


async def test_each_choice_is_read_on_its_own_and_takes_a_share_of_the_bill(lab):
    refusing = choice(None) | {"message": {"content": None, "refusal": "No."}}
    listed = [
        choice(AGREE, "error", error={"code": 502, "message": "upstream died"}),
        AGREE,
        choice('{"rat', "length"),
        choice("", "content_filter"),
        refusing,
        "Bananas.",
        choice(AGREE, "abort"),
    ]
    async with chat_with(lab, lambda _: choices(listed, 45)) as chat:
        samples = await chat.sample(REQUEST, 0, 7)
    endings = ["transient", "answered", "truncated", "refused", "refused", "invalid", "transient"]
    assert list(map(ending, samples)) == endings
    assert [one.sample for one in samples] == [(number, 7) for number in range(1, 8)]
    assert sum(one.cost_usd for one in samples) == pytest.approx((100 + 45 * 4) / 1e6)
    assert "Bananas" in samples[0].raw
    assert "Bananas" not in samples[1].raw


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(1, 128), st.integers(0, 10**6), st.integers(0, 10**6), st.floats(1e-9, 100))
def test_shares_add_up_to_the_whole(count, read, written, cost):
    whole = Completion({}, input_tokens=read, output_tokens=written, cost_usd=cost)
    parts = [share(whole, number, count) for number in range(1, count + 1)]
    assert sum(one.input_tokens for one in parts) == read
    assert sum(one.output_tokens for one in parts) == written
    assert sum(one.cost_usd for one in parts) == pytest.approx(cost)


@pytest.mark.parametrize(("most", "later"), [(1, None), (4, 4), (10, 10)])
async def test_a_server_that_gives_fewer_is_asked_for_no_more_than_that(lab, most, later):
    assert await counts(lab, Sampler(agree, most=most), 2) == [most, most]
    assert asked_for(lab) == [10, later]


@pytest.mark.parametrize("status", [400, 404, 422, 500])
@pytest.mark.parametrize(("most", "settled"), [(1, 1), (8, 5)])
async def test_a_server_that_rejects_n_answers_every_try(lab, status, most, settled):
    def script(asked):
        too_many = asked.body.get("n", 1) > most
        return error(status, "max_tokens times n is too much") if too_many else sampler(asked)

    sampler = Sampler(agree)
    async with chat_with(lab, script) as chat:
        tries = [await chat.sample(REQUEST, 0, 10) for _ in range(5)]
        assert chat.most_samples == len(tries[-1]) == settled
    assert {(ending(one), *one.adaptations) for found in tries for one in found} == {("answered",)}
    assert {one.body["max_tokens"] for one in lab.asked} == {8192}


async def test_a_rejected_setting_or_prompt_is_not_blamed_on_n(lab):
    def script(asked):
        if "temperature" in asked.body:
            return error(400, "temperature is not supported")
        return error(400, "too long") if len(lab.asked) in (6, 7) else Sampler(agree)(asked)

    assert await counts(lab, script, 4) == [1, 10, 1, 10]


@pytest.mark.parametrize("status", [401, 429, 504])
async def test_an_error_that_is_not_about_n_costs_one_request_and_fails_every_sample(lab, status):
    assert await counts(lab, lambda _: error(status), 1) == [10]
    assert asked_for(lab) == [10]


@pytest.mark.parametrize(("text", "tokens"), [(AGREE, 7), ("Word. " * 100, 2000)])
async def test_copies_of_one_reply_count_once(lab, text, tokens):
    async with chat_with(lab, lambda _: choices([text] * 10, tokens)) as chat:
        [kept] = await chat.sample(REQUEST, 0, 10)
        assert (kept.output_tokens, kept.sample, chat.most_samples) == (tokens, None, 1)


async def test_equal_replies_count_once_a_model_has_varied_or_at_temperature_0(lab):
    def script(_):
        return choices([AGREE] * 9 + [AGREE if len(lab.asked) > 1 else "No."], 7)

    assert await counts(lab, script, 2) == [10, 10]
    assert await counts(lab, lambda _: choices(["Word. " * 100] * 10, 2000), 1, temperature=0) == [
        10
    ]


async def test_no_choice_of_a_cached_response_counts(lab):
    def flagged(asked):
        return Sampler(agree)(asked) | {"cache_hit": True}

    def replaying(asked):
        return Sampler(agree)(asked) | {"id": f"reply-{min(len(lab.asked), 2)}"}

    async with chat_with(lab, flagged) as chat:
        assert {ending(one) for one in await chat.sample(REQUEST, 0, 10)} == {"transient"}
    async with chat_with(lab, replaying) as chat:
        tries = [await chat.sample(REQUEST, 0, 10) for _ in range(3)]
    assert [set(map(ending, one)) for one in tries] == [{"answered"}, {"answered"}, {"model"}]
