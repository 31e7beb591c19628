"""The vendors' own SDKs work as clients of the stand-ins, and accept all that those send."""

import json

import openai
import pytest
from openrouter import OpenRouter, errors

from tests.support.stand_in import error
from tests.support.stand_in_batches import CHAT, OpenAIStandIn, OpenRouterStandIn

KEY = "sk-stand-in-0123456789"


def echo(asked):
    return error(400, "Too long") if asked.user == "bad" else asked.user.upper()


def requests(*texts):
    return [
        {"custom_id": text, "body": {"model": "m", "messages": [{"role": "user", "content": text}]}}
        for text in texts
    ]


def test_openai_sdk_uploads_creates_lists_reads_and_cancels():
    with (
        OpenAIStandIn({"m": echo}, key=KEY, holding=True) as lab,
        openai.OpenAI(base_url=lab.url, api_key=KEY, _strict_response_validation=True) as sdk,
    ):

        def create(*texts):
            lines = [json.dumps({**one, "method": "POST", "url": CHAT}) for one in requests(*texts)]
            file = sdk.files.create(file=("in.jsonl", "\n".join(lines).encode()), purpose="batch")
            return sdk.batches.create(
                input_file_id=file.id, endpoint=CHAT, completion_window="24h", metadata={"a": "b"}
            )

        def lines(file):
            rows = map(json.loads, sdk.files.content(file).text.splitlines())
            return {row["custom_id"]: row for row in rows}

        first = create("one", "bad", "late")
        assert (first.status, first.metadata) == ("validating", {"a": "b"})
        lab.end("expired", rows=2)
        ended = sdk.batches.retrieve(first.id)
        assert (ended.status, ended.request_counts.completed) == ("expired", 1)
        [reply] = (row["response"]["body"] for row in lines(ended.output_file_id).values())
        assert reply["choices"][0]["message"]["content"] == "ONE"
        failures = lines(ended.error_file_id)
        assert failures["bad"]["response"]["status_code"] == 400
        assert failures["late"]["error"]["code"] == "batch_expired"

        second = create("two", "three")
        assert list(lines(sdk.batches.cancel(second.id).output_file_id)) == ["two"]
        assert [one.id for one in sdk.batches.list(limit=1)] == [second.id, first.id]
        with pytest.raises(openai.NotFoundError):
            sdk.batches.retrieve("none")


def test_openrouter_sdk_creates_lists_pages_and_cancels():
    with (
        OpenRouterStandIn({"m": echo}, key=KEY, holding=True) as lab,
        OpenRouter(api_key=KEY, server_url=lab.url) as sdk,
    ):

        def create(*texts):
            return sdk.batch.create_batches(
                endpoint=CHAT, model="m", provider={"only": ["openai"]}, requests=requests(*texts)
            )

        first = create("one", "bad", "two")
        assert first.status == "validating"
        lab.end()
        ended = sdk.batch.get_batches(id=first.id)
        assert (ended.status, ended.usage.cost) == ("completed", pytest.approx(lab.billed_usd))
        rows, page = [], sdk.batch.get_results(id=first.id, limit=2)
        while page:
            rows, page = rows + page.result.data, page.next()
        assert rows == ended.results
        said = {
            row.custom_id: row.error.message
            if row.error
            else row.response.body.choices[0].message.content
            for row in rows
        }
        assert said == {"one": "ONE", "bad": "Too long", "two": "TWO"}

        second = create("three", "four")
        assert sdk.batch.cancel(id=second.id).status == "cancelled"
        assert sdk.batch.get_batches(id=second.id).results == []
        page = sdk.batch.list(limit=1)
        assert [one.result.data[0].id for one in (page, page.next())] == [second.id, first.id]
        with pytest.raises(errors.BatchErrorResponse):
            sdk.batch.get_batches(id="none")
