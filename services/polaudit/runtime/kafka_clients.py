"""Configures aiokafka's clients, and ends them whatever state a lost broker left them in."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Iterator
from typing import Any

import structlog
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.helpers import create_ssl_context

from polaudit.core.errors import InputError
from polaudit.runtime.settings import Settings

KAFKA_TIMEOUT_SECONDS = 10
JOINING_SECONDS = 60
STOPPING_SECONDS = 3
_ADDRESS = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?")

log = structlog.get_logger()

_stopping: set[asyncio.Task[None]] = set()


def client_options(settings: Settings) -> dict[str, Any]:
    """Return the options that all Kafka clients share, or raise InputError for a bad setting."""
    protocol = settings.kafka_security_protocol
    options: dict[str, Any] = {
        "bootstrap_servers": _servers(settings.kafka_bootstrap_servers or ""),
        "client_id": "polaudit",
        "security_protocol": protocol,
        "metadata_max_age_ms": 30_000,
    }
    if protocol.endswith("SSL"):
        try:
            options["ssl_context"] = create_ssl_context(
                cafile=settings.kafka_ca_file,
                certfile=settings.kafka_cert_file,
                keyfile=settings.kafka_key_file,
            )
        except OSError as error:
            raise InputError(
                f"POLAUDIT_KAFKA_CA_FILE, _CERT_FILE or _KEY_FILE: {error}. Name PEM files."
            ) from error
    elif settings.kafka_ca_file or settings.kafka_cert_file or settings.kafka_key_file:
        raise InputError(_unused("a certificate", protocol, "SSL or SASL_SSL"))
    if protocol.startswith("SASL"):
        if not (settings.kafka_username and settings.kafka_password):
            raise InputError(f"{protocol} needs POLAUDIT_KAFKA_USERNAME and _PASSWORD. Set both.")
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    elif settings.kafka_username or settings.kafka_password:
        raise InputError(_unused("a login", protocol, "SASL_SSL or SASL_PLAINTEXT"))
    return options


def _servers(listed: str) -> list[str]:
    servers = listed.replace(",", " ").split()
    if not servers or not all(map(_ADDRESS.fullmatch, servers)):
        raise InputError(
            "POLAUDIT_KAFKA_BOOTSTRAP_SERVERS: write HOST:PORT, with commas between several, and "
            "with no scheme or login."
        )
    return servers


def _unused(what: str, protocol: str, remedy: str) -> str:
    return (
        f"Kafka is given {what}, which {protocol} does not use. "
        f"Set POLAUDIT_KAFKA_SECURITY_PROTOCOL to {remedy}."
    )


@contextlib.contextmanager
def surviving(event: str) -> Iterator[None]:
    """Log a client's failure and go on, since ending the process would lose calls in flight.

    aiokafka also lets out the CancelledError of its own tasks, which would end ours unnoticed.
    """
    try:
        yield
    except (Exception, asyncio.CancelledError) as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise asyncio.CancelledError from error
        log.warning(event, error=repr(error))


@contextlib.asynccontextmanager
async def open_admin(options: dict[str, Any]) -> AsyncIterator[AIOKafkaAdminClient]:
    """Run an admin client for the length of the block."""
    admin = AIOKafkaAdminClient(**options)
    try:
        async with asyncio.timeout(KAFKA_TIMEOUT_SECONDS):
            await admin.start()
        yield admin
    finally:
        await admin.close()


@contextlib.asynccontextmanager
async def open_consumer(*topics: str, **options: Any) -> AsyncIterator[AIOKafkaConsumer]:
    """Run a consumer, which commits only when told to, for the length of the block."""
    consumer = _Consumer(*topics, enable_auto_commit=False, **options)
    try:
        async with asyncio.timeout(JOINING_SECONDS):
            await consumer.start()
        yield consumer
    finally:
        await stop(consumer)


class _Consumer(AIOKafkaConsumer):  # type: ignore[misc]
    async def stop(self) -> None:
        """Stop every part, even if one fails, where aiokafka would leave the rest running."""
        try:
            await super().stop()
        finally:
            with contextlib.suppress(Exception, asyncio.CancelledError):
                await self._fetcher.close()
            await self._client.close()


async def stop(client: AIOKafkaProducer | AIOKafkaConsumer) -> None:
    """Stop a client, in the background if it is slow: one cut short would stay in its group."""

    async def quietly() -> None:
        with contextlib.suppress(Exception, asyncio.CancelledError):
            await client.stop()

    task = asyncio.create_task(quietly())
    _stopping.add(task)
    task.add_done_callback(_stopping.discard)
    await asyncio.wait([task], timeout=STOPPING_SECONDS)
