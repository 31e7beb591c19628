"""Looks for a batch that may have been bought already. Vendors take no idempotency key."""

import json
import uuid
from contextlib import aclosing
from typing import NamedTuple

from polaudit.execution.batching.collecting import Batch, token_of
from polaudit.providers.batches.base import BatchApi, VendorBatch
from polaudit.runtime.database import Connection
from polaudit.runtime.sql import sql

CLOCK_SECONDS = 3600  # by which the vendor's clock may be behind ours


def repeatable_id(*facts: object) -> uuid.UUID:
    """Return the id of a batch or a request. One that a failover loses gets the same id again."""
    return uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(facts, default=str))


class Search(NamedTuple):
    """What the vendor's list shows."""

    ours: VendorBatch | None = None
    undecided: bool = False  # one that may be ours has not ended
    empty: VendorBatch | None = None  # one that may be ours has ended with no results


async def search(connection: Connection, api: BatchApi, batch: Batch) -> Search:
    """Find a batch by its label, or where there is none, by the ids of its results."""
    token, unlabelled = token_of(batch.id), {}
    async for one in api.created_since(batch.bought_after - CLOCK_SECONDS):
        if one.label == token:
            return Search(one)
        if one.label is None and one.total in (0, batch.size):
            unlabelled[one.id] = one
    for [known] in await sql.known_vendor_ids(connection, vendor_ids=list(unlabelled)):
        unlabelled.pop(known, None)
    found = Search()
    for one in unlabelled.values():
        if not one.has_ended:
            found = found._replace(undecided=True)
            continue
        async with aclosing(api.results(one)) as results:
            result = await anext(results, None)
        if result and result.custom_id.startswith(token):
            return Search(one)
        if result is None:
            found = found._replace(empty=found.empty or one)
    return found
