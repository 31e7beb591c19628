"""The bus on Apache Kafka."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from typing import Any

import structlog
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import (
    CommitFailedError,
    IllegalStateError,
    KafkaError,
    TopicAlreadyExistsError,
    for_code,
)
from aiokafka.helpers import create_ssl_context

from polaudit.contracts.stages import TOPICS
from polaudit.core.errors import InputError
from polaudit.runtime import metrics
from polaudit.runtime.bus import Envelope, Receiver
from polaudit.runtime.settings import Settings

CHECK_SECONDS = 3
PATIENCE_SECONDS = 10
_BROKER_ERRORS = (KafkaError, OSError)

log = structlog.get_logger()


class KafkaBus:
    """After any error a client is replaced whole, which also copes with a broker that was wiped."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._options = _client_options(settings)
        self._producer: AIOKafkaProducer | None = None
        self._producer_lock = asyncio.Lock()
        self._topics_exist = asyncio.Event()

    @property
    def ready(self) -> bool:
        return self._topics_exist.is_set()

    def _name(self, topic: str) -> str:
        return f"{self._settings.kafka_prefix}.{topic}"

    async def keep_topics(self) -> None:
        """Runs until cancelled, creating the topics whenever they are missing."""
        while True:
            admin = AIOKafkaAdminClient(**self._options)
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await admin.start()
                while True:
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        await self._create_missing(admin)
                    self._topics_exist.set()
                    await asyncio.sleep(CHECK_SECONDS)
            except _BROKER_ERRORS as error:
                self._topics_exist.clear()
                log.warning("kafka_unavailable", error=repr(error))
            finally:
                await admin.close()
            await asyncio.sleep(1)

    async def _create_missing(self, admin: AIOKafkaAdminClient) -> None:
        settings = self._settings
        missing = set(map(self._name, TOPICS)) - set(await admin.list_topics())
        if missing:
            topics = [NewTopic(name, settings.kafka_partitions, 1) for name in sorted(missing)]
            for topic in topics:  # the constructor refuses -1, which asks for the broker's default
                topic.replication_factor = settings.kafka_replication
            for _, code, *detail in (await admin.create_topics(topics)).topic_errors:
                if code not in (0, TopicAlreadyExistsError.errno):
                    raise for_code(code)(*detail)
            log.info("topics_created", topics=sorted(missing))

    async def publish(self, envelopes: Sequence[Envelope]) -> bool:
        if not self.ready:
            return False
        producer = None
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                producer = await self._started_producer()
                await asyncio.gather(*[await self._send(producer, one) for one in envelopes])
        except _BROKER_ERRORS as error:
            log.warning("publish_failed", error=repr(error))
            if producer is self._producer:
                await self.close()
            return False
        return True

    async def _started_producer(self) -> AIOKafkaProducer:
        async with self._producer_lock:
            if self._producer is None:
                # Not idempotent: that mode retries for ever, and copies are dropped anyway.
                producer = AIOKafkaProducer(**self._options, acks="all")
                try:
                    await producer.start()
                except BaseException:
                    await _stop(producer)
                    raise
                self._producer = producer
            return self._producer

    async def _send(self, producer: AIOKafkaProducer, envelope: Envelope) -> "asyncio.Future[Any]":
        topic = self._name(envelope.topic)
        partition = envelope.slot % len(await producer.partitions_for(topic))
        key = envelope.audit_id.encode()
        sent: asyncio.Future[Any] = await producer.send(topic, envelope.payload, key, partition)
        return sent

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await _stop(producer)

    async def consume(self, topic: str, receive: Receiver) -> None:
        session_ms = int(self._settings.kafka_session_seconds * 1000)
        while True:
            await self._topics_exist.wait()
            consumer = AIOKafkaConsumer(
                self._name(topic),
                **self._options,
                group_id=self._name(topic),
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                session_timeout_ms=session_ms,
                heartbeat_interval_ms=min(session_ms // 3, 1000),
                max_poll_interval_ms=int(self._settings.kafka_poll_interval_seconds * 1000),
            )
            try:
                async with asyncio.timeout(6 * PATIENCE_SECONDS):
                    await consumer.start()
                while self.ready:
                    await _poll(consumer, topic, receive)
            except _BROKER_ERRORS as error:
                log.warning("consumer_restarting", error=repr(error))
                await asyncio.sleep(1)
            finally:
                await _stop(consumer)


async def _poll(consumer: AIOKafkaConsumer, topic: str, receive: Receiver) -> None:
    async with asyncio.timeout(6 * PATIENCE_SECONDS):
        batches = await consumer.getmany(timeout_ms=500, max_records=500)
    # A rebalance may take a partition away at any point; its new owner drops what is leased.
    with contextlib.suppress(CommitFailedError, IllegalStateError):
        if batches:
            records = [record for batch in batches.values() for record in batch]
            await receive([_envelope(topic, record) for record in records])
            async with asyncio.timeout(PATIENCE_SECONDS):
                await consumer.commit()
        ends = {partition: consumer.highwater(partition) for partition in consumer.assignment()}
        async with asyncio.timeout(PATIENCE_SECONDS):
            behind = [end - await consumer.position(one) for one, end in ends.items() if end]
        metrics.CONSUMER_LAG.labels(topic).set(max(sum(behind), 0))


def _envelope(topic: str, record: Any) -> Envelope:
    audit_id = (record.key or b"").decode(errors="replace")
    return Envelope(topic, audit_id, record.partition, record.value or b"")


async def _stop(client: AIOKafkaProducer | AIOKafkaConsumer) -> None:
    with contextlib.suppress(*_BROKER_ERRORS):
        async with asyncio.timeout(CHECK_SECONDS):
            await client.stop()


def _client_options(settings: Settings) -> dict[str, Any]:
    protocol = settings.kafka_security_protocol
    options: dict[str, Any] = {
        "bootstrap_servers": (settings.kafka_bootstrap_servers or "").replace(" ", "").split(","),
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
    if protocol.startswith("SASL"):
        if not (settings.kafka_username and settings.kafka_password):
            raise InputError(f"{protocol} needs POLAUDIT_KAFKA_USERNAME and _PASSWORD. Set both.")
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    return options


@contextlib.asynccontextmanager
async def open_kafka(settings: Settings) -> AsyncIterator[KafkaBus]:
    bus = KafkaBus(settings)
    async with asyncio.TaskGroup() as tasks:
        keeper = tasks.create_task(bus.keep_topics())
        try:
            yield bus
        finally:
            keeper.cancel()
            await bus.close()
