"""Vendors' batch APIs, which take many requests at once and answer them within a day."""

import aiohttp

from polaudit.core.endpoints import Endpoint
from polaudit.providers import http
from polaudit.providers.batches.base import BatchApi
from polaudit.providers.batches.openai import OpenAIBatches
from polaudit.providers.batches.openrouter import OpenRouterBatches
from polaudit.providers.dialects import dialect_of

_APIS: dict[str, type[BatchApi]] = {"openai": OpenAIBatches, "openrouter": OpenRouterBatches}


def batch_api(client: aiohttp.ClientSession, name: str, endpoint: Endpoint) -> BatchApi:
    """Connect to the batch API of the endpoint `name`, or raise InputError if it lacks its key."""
    secrets = http.read_secrets(name, endpoint)
    server = http.EndpointClient(client, endpoint, secrets, dialect_of(endpoint).headers)
    return _APIS[endpoint.dialect](server)
