import pytest

from polaudit.core.audit import ModelCapabilities
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.task import Request
from polaudit.providers.chat import ChatModel
from polaudit.providers.http import open_client
from tests.providers.asked import MESSAGES, PROMPT
from tests.support.prompts import reply_type
from tests.support.stand_in import StandIn


@pytest.fixture(scope="module")
def lab():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def ask_each(lab):
    """Asks one scripted model each list of messages in turn, and gives the completions."""

    async def ask_each(script, questions, *, endpoint=None, offer=None, **settings):
        defaults = {"id": "m", "temperature": 0.7, "top_p": 1, "max_tokens": 8192}
        model = Model(**defaults | settings)
        lab.models[model.id] = script
        lab.asked.clear()
        async with open_client() as client:
            where = Endpoint(**{"base_url": lab.url, **(endpoint or {})})
            chat = ChatModel(client, model, where, offer or ModelCapabilities())
            return [
                await chat.complete(Request(one, reply_type(PROMPT.choices)), 0)
                for one in questions
            ]

    return ask_each


@pytest.fixture
def ask(ask_each):
    async def ask(script, *, times=1, messages=MESSAGES, **settings):
        return (await ask_each(script, [messages] * times, **settings))[-1]

    return ask
