"""Kafka and Postgres go away in mid-audit, and the replies arrive while they are gone."""

import time

import pytest

from polaudit.execution.concurrency import IN_FLIGHT_PER_UNSTORED
from tests.cluster.topics import wait_for_every_consumer
from tests.support.cluster import QUICK
from tests.support.daemons import eventually

pytestmark = pytest.mark.slow


def wait_until_all_miss(cluster, store):
    for replica in cluster.all_replicas:
        replica.wait_until_it_says(f"waiting for {store}")


@pytest.mark.parametrize("fault", ["stop", "kill", "wipe"])
def test_losing_kafka_repeats_nothing(cluster, audit, fault):
    audit.run_to_middle()

    getattr(cluster.kafka, fault)()
    try:
        audit.release()
        eventually(lambda: not audit.count("work", "state = 'leased'"), "the workers to run dry")
        assert audit.count("work", "stage = 'questions' and state <> 'done'")
        wait_until_all_miss(cluster, "Kafka")
    finally:
        cluster.kafka.start()

    audit.check()
    wait_for_every_consumer(cluster)


def test_losing_postgres_for_longer_than_a_lease_repeats_nothing(cluster, audit):
    audit.run_to_middle()

    cluster.postgres.stop()
    try:
        over_at = time.monotonic() + QUICK["POLAUDIT_LEASE_SECONDS"] + 1
        wait_until_all_miss(cluster, "Postgres")
        most = len(audit.asked) + len(audit.held) // IN_FLIGHT_PER_UNSTORED
        audit.release()
        time.sleep(max(over_at - time.monotonic(), 1))
        assert len(audit.asked) <= most, "calls went on although no reply could be stored"
    finally:
        cluster.postgres.start()

    audit.check()
