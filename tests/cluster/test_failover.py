"""Stores die and commits go astray, in mid-audit, with a call of every kind of task in flight.

The services know Postgres by two addresses, `first` and `second`, and Kafka has three brokers.
"""

import asyncio
import signal

import pytest

from polaudit.runtime.bus import Envelope
from polaudit.runtime.kafka import open_kafka
from polaudit.runtime.settings import Settings
from polaudit.runtime.sql import sql
from tests.cluster.audits import CALL_USD, count_requests
from tests.cluster.every_kind import KINDS, EveryKind, kind_of
from tests.cluster.topics import coordinator, partitions, wait_for_every_consumer
from tests.support.cluster import CALLERS, Cluster, Postgres
from tests.support.daemons import eventually
from tests.support.kafka import ThreeBrokers
from tests.support.postgres_proxy import PostgresProxy

pytestmark = pytest.mark.slow

BROKERS = 3
CALLS = "select count(*) from calls where audit_id = $1"


@pytest.fixture
def design():
    return EveryKind


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    with PostgresProxy(Postgres(tmp_path_factory.mktemp("primary"))) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def second():
    with PostgresProxy() as proxy:
        yield proxy


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, lab, first, second):
    folder = tmp_path_factory.mktemp("cluster")
    hosts = f"{first.address},{second.address}"
    env = {
        "POLAUDIT_DATABASE_URL": f"postgresql://polaudit@{hosts}/postgres?sslmode=disable",
        "POLAUDIT_KAFKA_PARTITIONS": BROKERS,  # so that each broker leads one model's partition
    }
    endpoints = lab.endpoints(concurrency=16)
    with (
        ThreeBrokers(folder / "kafka") as kafka,
        Cluster(folder, endpoints, env=env, kafka=kafka, postgres=first.server) as cluster,
    ):
        yield cluster
        cluster.postgres.stop()  # by now it may be another


@pytest.fixture
def standby(cluster, first, second, tmp_path):
    """It streams from the primary. Once promoted, it is the primary of the later tests."""
    standby = cluster.postgres.standby(tmp_path / "standby")
    standby.start()
    yield standby
    if cluster.postgres is not standby:
        standby.stop()
    first.server, second.server = cluster.postgres, None


def wait_for_replication(primary, condition):
    query = f"select count(*) from pg_stat_replication where {condition}"
    eventually(lambda: primary.value(query), f"a standby with {condition}")


def wait_until_all_miss_postgres(cluster):
    for replica in cluster.all_replicas:
        replica.wait_until_it_says("waiting for Postgres")


def promote(cluster, standby):
    assert standby.value("select pg_is_in_recovery()")
    assert standby.value("select pg_promote()")
    cluster.postgres = standby


def check_nothing_repeated(audit):
    manifest, repeated = audit.finish_like_run()
    assert not repeated
    assert manifest["cost"]["interrupted_usd"] == 0


def test_postgres_killed_and_recovered_repeats_nothing(cluster, audit):
    audit.run_to_middle()

    cluster.postgres.kill()
    try:
        audit.release()
        wait_until_all_miss_postgres(cluster)
    finally:
        cluster.postgres.start()

    assert "automatic recovery" in (cluster.postgres.folder / "postgres.log").read_text()
    check_nothing_repeated(audit)


def test_a_synchronous_standby_promoted_at_the_second_address_repeats_nothing(
    cluster, audit, standby, second
):
    cluster.postgres.configure("synchronous_standby_names", "*")
    wait_for_replication(cluster.postgres, "sync_state = 'sync'")
    second.server = standby
    audit.run_to_middle()

    cluster.postgres.kill()
    audit.release()
    wait_until_all_miss_postgres(cluster)  # although the standby would answer
    promote(cluster, standby)

    check_nothing_repeated(audit)


def test_a_lagging_standby_promoted_at_the_same_address_repeats_what_it_lacks(
    cluster, audit, standby, first
):
    audit.run_to_middle()
    wait_for_replication(cluster.postgres, "replay_lsn = pg_current_wal_lsn()")
    standby.configure("primary_conninfo", "")
    receivers = "select count(*) from pg_stat_wal_receiver"
    eventually(lambda: not standby.value(receivers), "the standby to be cut off")
    lost = list({kind_of(asked): asked for asked in audit.held}.values())  # one of each kind
    audit.let_through(lost)
    audit.wait_until_stored()
    assert audit.count("calls") - standby.value(CALLS, audit.id) == len(lost)
    # The hard case: a worker goes on with a lease that the standby knows, but not its progress.
    leases = "select lease, replies from work where state = 'leased' and lane_id is not null"
    ahead, behind = (dict(server.fetch(leases)) for server in (cluster.postgres, standby))
    assert any(behind.get(lease, replies) < replies for lease, replies in ahead.items())

    cluster.postgres.kill()
    first.server = standby
    wait_until_all_miss_postgres(cluster)
    promote(cluster, standby)

    _, repeated = audit.finish_like_run()
    assert count_requests(lost) <= repeated <= count_requests(audit.held)  # or then in flight

    # Had the standby lacked just the commit of the results, they would be built again.
    standby.fetch(
        "with lost as (delete from files) update audits set settled = false where id = $1", audit.id
    )
    eventually(lambda: cluster.api(f"/{audit.id}")["settled"], "new results")
    assert set(audit.files) <= set(cluster.api(f"/{audit.id}/files"))


def test_commits_whose_acknowledgement_is_lost_count_once(cluster, audit, first):
    first.to_lose = {
        "the submission": (sql.upsert_audit, b""),
        "a reservation": (sql.publish_reserved, b""),
        "a claim of questions": (sql.claim_work, b"questions"),
        "a claim of articles": (sql.claim_work, b"articles"),
        "answers": (sql.write_batch, b"answered"),
        "a refusal": (sql.write_batch, b"share political opinions"),
        "grades": (sql.write_batch, b"hedging"),
        "the end of a sheet": (sql.write_batch, b'"next_id":"'),
        "scores": (sql.upsert_scores, b""),
        "the request for results": (sql.request_results, b""),
        "the results": (sql.settle_audit, b""),
    }

    audit.start()

    check_nothing_repeated(audit)
    eventually(lambda: first.lost == first.to_lose.keys(), "every acknowledgement to be lost", 10)


def test_workers_killed_between_replies_and_their_commit_repeat_only_those(cluster, audit):
    audit.run_to_middle()
    callers = [replica for service in CALLERS for replica in cluster.replicas[service]]

    def replies():
        return sum(replica.metric("polaudit_calls_total") for replica in callers)

    with cluster.postgres.holding("lock table calls in exclusive mode"):
        unstored, before = list(audit.held), replies()
        audit.let_through(unstored)
        eventually(lambda: replies() == before + len(unstored), "the workers to read the replies")
        for replica in callers:
            assert replica.kill() == -signal.SIGKILL
        # Postgres would finish the statements that it already has.
        waiting = "pg_locks where not granted and relation = 'calls'::regclass"
        assert cluster.postgres.fetch(f"select pg_terminate_backend(pid, 60000) from {waiting}")
    cluster.revive()

    manifest, repeated = audit.finish_like_run()
    assert set(map(kind_of, unstored)) == KINDS
    assert repeated == count_requests([*unstored, *audit.cut_off])
    assert manifest["cost"]["interrupted_usd"] >= repeated.total() * CALL_USD - 1e-9


async def publish_to_single_copies(cluster):
    """Returns once Kafka has taken a message for every key, on topics that have one copy."""
    settings = Settings(
        kafka_bootstrap_servers=cluster.kafka.address,
        kafka_prefix="single",
        kafka_partitions=BROKERS,
        kafka_replication=1,
    )
    messages = [Envelope("sheets", "", key, b"") for key in range(BROKERS)]
    async with asyncio.timeout(120), open_kafka(settings, watch_lag=False) as bus:
        while not await bus.publish(messages):
            await asyncio.sleep(0.1)


def test_the_leader_killed_among_three_brokers_repeats_nothing(cluster, audit):
    asyncio.run(publish_to_single_copies(cluster))
    wait_for_every_consumer(cluster)
    audit.run_to_middle()
    leader = coordinator(cluster, "questions")
    for topic in partitions(cluster).values():
        assert leader in {partition["leader"] for partition in topic}
        assert {len(partition["replicas"]) for partition in topic} == {BROKERS}

    assert cluster.kafka.nodes[leader].daemon.kill() == -signal.SIGKILL

    check_nothing_repeated(audit)
    wait_for_every_consumer(cluster)
    assert coordinator(cluster, "questions") != leader
    # 0.1.0 made topics of one copy, whose other partitions must take over.
    assert -1 in {partition["leader"] for partition in partitions(cluster, "single")["sheets"]}
    asyncio.run(publish_to_single_copies(cluster))
