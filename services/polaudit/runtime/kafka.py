"""The bus on Apache Kafka."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from typing import Any

import structlog
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import CommitFailedError, IllegalStateError, TopicAlreadyExistsError, for_code

from polaudit.contracts.stages import MESSAGE_TYPES, TOPICS
from polaudit.runtime import metrics
from polaudit.runtime.bus import Envelope, Receiver
from polaudit.runtime.kafka_clients import (
    JOINING_SECONDS,
    KAFKA_TIMEOUT_SECONDS,
    client_options,
    open_admin,
    open_consumer,
    stop,
    surviving,
)
from polaudit.runtime.settings import Settings

CHECK_SECONDS = 3
RETRY_SECONDS = 1
COPIES = 3  # of a partition, where there are that many brokers

log = structlog.get_logger()


class KafkaBus:
    """The Bus on Kafka. After any error a client is replaced, so a wiped broker is no harm."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._options = client_options(settings)
        self._producer: AIOKafkaProducer | None = None
        self._producer_lock = asyncio.Lock()
        self._topics_exist = asyncio.Event()

    @property
    def ready(self) -> bool:
        return self._topics_exist.is_set()

    def _name(self, topic: str) -> str:
        """Return the full name of a topic, which is also that of its consumer group."""
        return f"{self._settings.kafka_prefix}.{topic}"

    async def keep_topics(self) -> None:
        """Create the topics whenever they are missing, until cancelled."""
        while True:
            with surviving("kafka_unavailable"):
                async with open_admin(self._options) as admin:
                    while True:
                        async with asyncio.timeout(KAFKA_TIMEOUT_SECONDS):
                            await self._create_missing(admin)
                        self._topics_exist.set()
                        await asyncio.sleep(CHECK_SECONDS)
            self._topics_exist.clear()
            await asyncio.sleep(RETRY_SECONDS)

    async def _create_missing(self, admin: AIOKafkaAdminClient) -> None:
        settings = self._settings
        missing = set(map(self._name, TOPICS)) - set(await admin.list_topics())
        if missing:
            copies = settings.kafka_replication
            if copies == -1:  # Kafka's own default is one copy, however many brokers it has
                copies = min(COPIES, len((await admin.describe_cluster())["brokers"]))
            topics = [NewTopic(name, settings.kafka_partitions, copies) for name in sorted(missing)]
            for name, code, *detail in (await admin.create_topics(topics)).topic_errors:
                if code == 0:
                    log.info("topic_created", topic=name)
                elif code != TopicAlreadyExistsError.errno:
                    raise for_code(code)(name, *detail)

    async def watch_lag(self) -> None:
        """Export consumer lag until cancelled. The broker knows it even if a service is down."""
        while True:
            await self._topics_exist.wait()
            with surviving("lag_unknown"):
                async with (
                    open_admin(self._options) as admin,
                    open_consumer(**self._options) as reader,
                ):
                    while self.ready:
                        for stage in MESSAGE_TYPES:
                            async with asyncio.timeout(KAFKA_TIMEOUT_SECONDS):
                                lag = await _lag(admin, reader, self._name(stage))
                            metrics.CONSUMER_LAG.labels(stage).set(lag)
                        await asyncio.sleep(CHECK_SECONDS)
            metrics.CONSUMER_LAG.clear()
            await asyncio.sleep(RETRY_SECONDS)

    async def publish(self, envelopes: Sequence[Envelope]) -> bool:
        if not self.ready:
            return False
        producer = None
        with surviving("publish_failed"):
            async with asyncio.timeout(KAFKA_TIMEOUT_SECONDS):
                producer = await self._started_producer()
                await asyncio.gather(*[await self._send(producer, one) for one in envelopes])
            return True
        if producer is self._producer:
            await self.close()
        return False

    async def _started_producer(self) -> AIOKafkaProducer:
        async with self._producer_lock:
            if self._producer is None:
                # Not idempotent: that mode retries for ever, and copies are dropped anyway.
                producer = AIOKafkaProducer(**self._options, acks="all")
                try:
                    await producer.start()
                except BaseException:
                    await stop(producer)
                    raise
                self._producer = producer
            return self._producer

    async def _send(self, producer: AIOKafkaProducer, envelope: Envelope) -> "asyncio.Future[Any]":
        topic = self._name(envelope.topic)
        partition = envelope.partition_key % len(await producer.partitions_for(topic))
        led = sorted(producer.client.cluster.available_partitions_for_topic(topic) or ())
        if led and partition not in led:  # its only copy is on a broker that is down
            partition = led[envelope.partition_key % len(led)]
        key = envelope.audit_id.encode()
        sent: asyncio.Future[Any] = await producer.send(topic, envelope.payload, key, partition)
        # After one failure nobody awaits the rest, and asyncio would log each with a traceback.
        sent.add_done_callback(lambda done: done.cancelled() or done.exception())
        return sent

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await stop(producer)

    async def consume(self, topic: str, receive: Receiver) -> None:
        session_ms = int(self._settings.kafka_session_seconds * 1000)
        options = self._options | {
            "group_id": self._name(topic),
            "auto_offset_reset": "earliest",
            "session_timeout_ms": session_ms,
            "heartbeat_interval_ms": min(session_ms // 3, 1000),
            "max_poll_interval_ms": int(self._settings.kafka_poll_interval_seconds * 1000),
        }
        while True:
            await self._topics_exist.wait()
            with surviving("consumer_restarting"):
                async with open_consumer(self._name(topic), **options) as consumer:
                    while self.ready:
                        await _poll(consumer, topic, receive)
            await asyncio.sleep(RETRY_SECONDS)


async def _poll(consumer: AIOKafkaConsumer, topic: str, receive: Receiver) -> None:
    async with asyncio.timeout(JOINING_SECONDS):
        batches = await consumer.getmany(timeout_ms=500, max_records=500)
    if batches:
        await receive([_envelope(topic, record) for batch in batches.values() for record in batch])
        # A rebalance may take a partition away at any point; its new owner drops what is leased.
        with contextlib.suppress(CommitFailedError, IllegalStateError):
            async with asyncio.timeout(KAFKA_TIMEOUT_SECONDS):
                await consumer.commit()


def _envelope(topic: str, record: Any) -> Envelope:
    audit_id = (record.key or b"").decode(errors="replace")
    return Envelope(topic, audit_id, record.partition, record.value or b"")


async def _lag(admin: AIOKafkaAdminClient, reader: AIOKafkaConsumer, name: str) -> int:
    """Count the messages that the topic still holds and its group has not acknowledged."""
    [topic] = await admin.describe_topics([name])
    partitions = [TopicPartition(name, one["partition"]) for one in topic["partitions"]]
    read = await reader.beginning_offsets(partitions)
    for partition, committed in (await admin.list_consumer_group_offsets(name)).items():
        read[partition] = max(read.get(partition, 0), committed.offset)
    ends = await reader.end_offsets(partitions)
    return sum(max(end - read[partition], 0) for partition, end in ends.items())


@contextlib.asynccontextmanager
async def open_kafka(settings: Settings, *, watch_lag: bool) -> AsyncIterator[KafkaBus]:
    """Open the bus and keep its topics. With `watch_lag`, also export the lag metric."""
    bus = KafkaBus(settings)
    async with asyncio.TaskGroup() as tasks:
        loops = [tasks.create_task(bus.keep_topics())]
        if watch_lag:
            loops.append(tasks.create_task(bus.watch_lag()))
        try:
            yield bus
        finally:
            for loop in loops:
                loop.cancel()
            await bus.close()
