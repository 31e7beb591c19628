"""A vendor's JSON of any shape is read or refused, and its files are read in bounded parts."""

import contextlib
import json

from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.core.endpoints import Endpoint
from polaudit.providers.batches import batch_api
from polaudit.providers.batches.base import BatchError, read_batch, read_result
from polaudit.providers.http import open_client
from tests.support.stand_in_batches import OpenAIStandIn

FIELDS = "id status created_at usage cost request_counts total error errors data code metadata"
FIELDS += " custom_id response status_code body type message output_file_id"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=4)
    ),
    max_leaves=8,
)


@settings(max_examples=100)
@given(st.dictionaries(st.sampled_from(FIELDS.split()), VALUES, max_size=6))
def test_any_object_is_read_or_refused(fields):
    with contextlib.suppress(BatchError):
        batch = read_batch({"id": "b", "status": "completed", **fields})
        assert min(batch.total, batch.completed, batch.created_at, batch.cost_usd or 0) >= 0
    if result := read_result({"custom_id": "c", **fields}):
        assert isinstance(result.custom_id, str)
        assert json.loads(result.response.text)


async def test_an_overlong_line_is_named_and_the_next_is_read(monkeypatch):
    monkeypatch.setattr("polaudit.providers.batches.base.MAX_PAGE_BYTES", 1000)
    lines = [
        json.dumps({"custom_id": name, "response": {"status_code": 200, "body": {"a": "x" * size}}})
        for name, size in {"short": 1, "long": 500_000, "last": 1}.items()
    ]
    with OpenAIStandIn() as lab:
        lab.fault = lambda *_: web.Response(text="\r\n".join(lines))
        async with open_client() as client:
            api = batch_api(client, "lab", Endpoint(base_url=lab.url))
            batch = read_batch({"id": "b", "status": "completed", "output_file_id": "f"})
            found = {one.custom_id: bool(one.response) async for one in api.results(batch)}
    assert found == {"short": True, "long": False, "last": True}
