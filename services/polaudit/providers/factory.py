"""Chooses the source of a model's replies."""

import aiohttp

from polaudit.core.audit import Audit, ModelCapabilities
from polaudit.providers.chat import ChatModel
from polaudit.providers.completion import Provider
from polaudit.providers.local import LocalModels
from polaudit.providers.recorded import RecordedModel


def create_provider(
    audit: Audit, name: str, client: aiohttp.ClientSession, local: LocalModels
) -> Provider:
    """Create the provider for one of an audit's models.

    Args:
        audit: The resolved audit.
        name: The model's name in it.
        client: The connection pool, from `open_client`.
        local: The instance that pinned the audit's local models.

    Raises:
        InputError: If the endpoint's key is missing.
    """
    if name in audit.recorded:
        return RecordedModel(audit, name)
    model = audit.model(name)
    endpoint = audit.endpoints[model.endpoint]
    if endpoint.is_local:
        return local.provider(model)
    return ChatModel(client, model, endpoint, audit.offers.get(name, ModelCapabilities()))
