"""Reads and writes a cluster's topics from outside, as another Kafka client would."""

import asyncio
import contextlib
import threading

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

from tests.support.daemons import eventually

CONSUMERS = {
    "questions": "prompt-dispatcher",
    "articles": "news-labeler",
    "sheets": "site-submitter",
    "results": "stats",
}


def _ask(cluster, question):
    async def ask():
        admin = AIOKafkaAdminClient(bootstrap_servers=cluster.kafka.address.split(","))
        try:
            await admin.start()
            return await question(admin)
        finally:
            await admin.close()

    return asyncio.run(ask())


def partitions(cluster, prefix=None):
    """Each partition's `leader`, `replicas` and `isr`, by topic without its prefix."""
    return {
        topic["topic"].partition(".")[2]: topic["partitions"]
        for topic in _ask(cluster, lambda admin: admin.describe_topics())
        if topic["topic"].startswith(prefix or cluster.prefix)
    }


def partition_counts(cluster):
    return {topic: len(found) for topic, found in partitions(cluster).items()}


def coordinator(cluster, topic):
    """The id of the broker that leads the topic's consumer group."""
    return _ask(cluster, lambda admin: admin.find_coordinator(f"{cluster.prefix}.{topic}"))


def wait_for_every_consumer(cluster):
    """Until each group has one member for each replica: none deaf, and none left over."""

    def is_whole(topic):
        group = f"{cluster.prefix}.{topic}"
        with contextlib.suppress(KafkaError):
            [answer] = _ask(cluster, lambda admin: admin.describe_consumer_groups([group]))
            [found] = answer.to_object()["groups"]
            replicas = cluster.replicas[CONSUMERS[topic]]
            return (found["state"], len(found["members"])) == ("Stable", len(replicas))

    eventually(lambda: all(map(is_whole, CONSUMERS)), "every replica to be in its group")


def send(cluster, topic, value, *, key=None, partition=0, compression=None):
    async def produce():
        options = {"bootstrap_servers": cluster.kafka.address, "compression_type": compression}
        async with AIOKafkaProducer(**options) as producer:
            await producer.send_and_wait(f"{cluster.prefix}.{topic}", value, key, partition)

    asyncio.run(produce())


@contextlib.asynccontextmanager
async def _reading(cluster, counts):
    consumer = AIOKafkaConsumer(
        bootstrap_servers=cluster.kafka.address, auto_offset_reset="earliest"
    )
    async with consumer:
        consumer.assign(
            [
                TopicPartition(f"{cluster.prefix}.{topic}", number)
                for topic, count in counts.items()
                for number in range(count)
            ]
        )
        yield consumer


def records(cluster, topic):
    """Everything that the topic holds."""

    async def read(count):
        async with _reading(cluster, {topic: count}) as consumer:
            ends = await consumer.end_offsets(list(consumer.assignment()))
            return [await consumer.getone() for _ in range(sum(ends.values()))]

    return asyncio.run(read(partition_counts(cluster)[topic]))


@contextlib.contextmanager
def doubling(cluster):
    """Copies each message to the next partition, where another replica may race for it.

    Gives the list of the messages copied so far.
    """
    counts = {topic: partition_counts(cluster)[topic] for topic in CONSUMERS}
    copied, started, done = [], threading.Event(), threading.Event()

    async def double():
        producer = AIOKafkaProducer(bootstrap_servers=cluster.kafka.address)
        async with _reading(cluster, counts) as consumer, producer:
            await consumer.seek_to_end()
            started.set()
            while not done.is_set():
                batches = await consumer.getmany(timeout_ms=50)
                for one in (one for batch in batches.values() for one in batch if not one.headers):
                    following = (one.partition + 1) % counts["questions"]
                    await producer.send_and_wait(
                        one.topic, one.value, one.key, following, headers=[("copy", b"")]
                    )
                    copied.append(one)

    thread = threading.Thread(target=lambda: asyncio.run(double()))
    thread.start()
    try:
        eventually(started.is_set, "the copier")
        yield copied
    finally:
        done.set()
        thread.join()
