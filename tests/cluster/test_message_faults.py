"""Messages come twice, make no sense, or take longer than Kafka waits for a consumer."""

import time
import uuid

import pytest

from polaudit.contracts.messages_pb2 import AskSheet, DeadLetter, ScoreSheet
from tests.cluster.audits import paired_cluster
from tests.cluster.topics import CONSUMERS, doubling, records, send, wait_for_every_consumer
from tests.support.cluster import QUICK
from tests.support.daemons import eventually

pytestmark = pytest.mark.slow

POLL_INTERVAL = 2


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, lab):
    """Here the services also reach Kafka over TLS, with a login."""
    env = {"POLAUDIT_KAFKA_POLL_INTERVAL_SECONDS": POLL_INTERVAL}
    with paired_cluster(tmp_path_factory.mktemp("cluster"), lab, env=env, secure=True) as cluster:
        wait_for_every_consumer(cluster)
        yield cluster


def dead_letters(cluster):
    """In the order in which they were written, as all are on one partition."""
    return [DeadLetter.FromString(one.value) for one in records(cluster, "dead-letters")]


def test_every_message_delivered_twice_repeats_nothing(cluster, audit):
    def dropped():
        return cluster.metric("polaudit_messages_total", outcome="duplicate")

    before = dropped()
    with doubling(cluster) as copied:
        audit.run_to_middle()
        eventually(lambda: dropped() > before, "a copy to arrive while its original is at work")
        audit.check()
        messages = audit.count("work")
        eventually(lambda: len({one.value for one in copied}) == messages, "a copy of each")

    eventually(lambda: dropped() - before >= messages, "every copy to be dropped")


def test_garbage_becomes_a_dead_letter_and_blocks_nothing(cluster, audit):
    audit.run_to_middle()
    earlier = len(dead_letters(cluster))
    key, noise = audit.id.encode(), b"\xff\x00garbage" * 50
    # On every partition, and in each form that a producer or a broker may compress it in.
    garbage = [
        ("questions", noise + compression.encode(), key, partition, compression)
        for partition, compression in enumerate(["gzip", "lz4", "snappy", "zstd"])
    ]
    garbage += [
        ("questions", AskSheet(work_id="no uuid").SerializeToString(), key, 1, None),
        ("articles", b"\xff" * 900_000, b"\xff\x00", 1, None),
        ("sheets", None, key, 2, None),
        ("results", b"{}", None, 3, None),
    ]

    for topic, value, named, partition, compression in garbage:
        send(cluster, topic, value, key=named, partition=partition, compression=compression)

    def letters():
        return dead_letters(cluster)[earlier:]

    # Sets, because a rebalance may deliver garbage twice, like any message.
    sent = {(topic, (value or b"")[:100_000]) for topic, value, *_ in garbage}
    eventually(lambda: {(one.stage, one.payload) for one in letters()} == sent, "the dead letters")
    assert all("is not a valid" in letter.reason for letter in letters())
    counted = "polaudit_dead_letters_total"
    eventually(lambda: cluster.metric(counted) == len(dead_letters(cluster)), counted)
    shown = cluster.client("status", audit.id).stderr
    manifest = audit.check()
    for topic in CONSUMERS:
        assert f"Dead letter on {topic}" in shown
        assert any(f"Dead letter on {topic}" in note for note in manifest["notes"])


def test_work_whose_handler_fails_is_set_aside_and_a_resume_makes_it_up(cluster, audit):
    refuse = "alter table scores add constraint refuses check (model <> 'model-b') not valid"
    cluster.postgres.fetch(refuse)
    try:
        audit.start()
        manifest = audit.finish(exit_code=3)
    finally:
        cluster.postgres.fetch("alter table scores drop constraint refuses")

    assert "Dead letter on sheets: CheckViolationError" in manifest["reason"]
    letters = [one for one in dead_letters(cluster) if one.audit_id == audit.id]
    failed = [ScoreSheet.FromString(one.payload) for one in letters]
    assert sorted((one.sheet.model, one.sheet.run) for one in failed) == [
        ("model-b", run) for run in (1, 2, 3)
    ]
    audit.start()
    audit.check()


def test_a_message_that_the_api_did_not_write_buys_no_call(cluster, audit):
    audit.run_to_middle()
    [(waiting,), *_] = cluster.postgres.fetch(
        "select message from work where audit_id = $1 and stage = 'questions' "
        "and state = 'waiting'",
        audit.id,
    )
    for work_id in (AskSheet.FromString(waiting).work_id, str(uuid.uuid4())):
        altered = AskSheet.FromString(waiting)
        altered.work_id, altered.sheet.run = work_id, 99
        send(cluster, "questions", altered.SerializeToString())

    audit.check()


def test_calls_that_outlast_the_poll_interval_and_the_lease_repeat_nothing(cluster, audit):
    audit.run_to_middle()

    time.sleep(max(2 * POLL_INTERVAL, QUICK["POLAUDIT_LEASE_SECONDS"] + 2))

    assert audit.check()["cost"]["interrupted_usd"] == 0
