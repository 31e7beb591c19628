"""Services that start before their stores do, all at once, or with a login that Kafka refuses."""

import contextlib
import secrets
from importlib.resources import files

import pytest

from polaudit.runtime.database import MIGRATION_LOCK
from tests.support.cluster import SERVICES, Cluster, Postgres, Replica, own_environment
from tests.support.daemons import eventually
from tests.support.kafka import shared_kafka

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as postgres:
        yield postgres


@pytest.fixture
def start(tmp_path, postgres):
    """Starts a service on the secure listener, with some of its settings replaced."""
    with contextlib.ExitStack() as stack:
        base = stack.enter_context(own_environment(tmp_path))

        def start(service, **settings):
            stores = shared_kafka().environment(secure=True) | {
                "POLAUDIT_DATABASE_URL": postgres.dsn,
                "POLAUDIT_KAFKA_PREFIX": f"polaudit-{secrets.token_hex(4)}",
                "POLAUDIT_KAFKA_PARTITIONS": 1,
            }
            replica = Replica(service, tmp_path, base | stores | settings)
            stack.callback(replica.kill)
            replica.start()
            return replica

        yield start


def test_services_wait_for_their_stores_and_migrate_in_turn(tmp_path):
    kafka = shared_kafka()
    with Cluster(tmp_path, {}, replicas=dict.fromkeys(SERVICES, 0)) as cluster:
        kafka.kill()
        cluster.postgres.stop()
        api, *_ = replicas = [cluster.add(name, wait=False) for name in ("api", "stats", "stats")]

        def all_say(trouble):
            for replica in replicas:
                replica.wait_until_it_says(trouble)
                assert replica.get("/readyz").status_code == 503

        all_say("waiting for Postgres")
        assert api.get("/v1/audits").status_code == 503

        # Frozen until the lock is ours, so that all reach the empty database at the same moment.
        with contextlib.ExitStack() as holding:
            with contextlib.ExitStack() as frozen:
                for replica in replicas:
                    frozen.enter_context(replica.frozen())
                cluster.postgres.start()
                lock = f"select pg_advisory_xact_lock({MIGRATION_LOCK})"
                holding.enter_context(cluster.postgres.holding(lock))
            waiting = "select count(*) from pg_locks where locktype = 'advisory' and not granted"
            eventually(lambda: cluster.postgres.value(waiting) == len(replicas), "all to queue")
            all_say("migrating")
        all_say("waiting for Kafka")
        scripts = list(files("polaudit.runtime").joinpath("migrations").iterdir())
        assert cluster.postgres.value("select count(*) from migrations") == len(scripts)
        assert replicas.pop().stop() == 0

        kafka.start()
        for replica in replicas:
            replica.wait_until_ready()
            assert "Traceback" not in replica.log()
        assert cluster.api() == []


def test_sigterm_ends_a_service_that_still_waits_for_postgres(start, closed_address):
    address = closed_address.removeprefix("http://")
    replica = start("stats", POLAUDIT_DATABASE_URL=f"postgresql://polaudit:hush@{address}/db")
    replica.wait_for(lambda: replica.events("database_unavailable"))

    assert replica.stop() == 0
    assert "hush" not in replica.log()


def test_a_client_certificate_admits_a_service(start):
    kafka = shared_kafka()
    settings = {
        "POLAUDIT_KAFKA_BOOTSTRAP_SERVERS": kafka.mutual_address,
        "POLAUDIT_KAFKA_SECURITY_PROTOCOL": "SSL",
        "POLAUDIT_KAFKA_USERNAME": "",
        "POLAUDIT_KAFKA_PASSWORD": "",
    }
    certificate = {
        "POLAUDIT_KAFKA_CERT_FILE": kafka.certificate_file,
        "POLAUDIT_KAFKA_KEY_FILE": kafka.key_file,
    }

    stranger, known = start("stats", **settings), start("stats", **settings, **certificate)

    known.wait_until_ready()
    stranger.wait_for(lambda: stranger.events("kafka_unavailable"))
    stranger.wait_until_it_says("waiting for Kafka")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"POLAUDIT_KAFKA_PASSWORD": "not-the-password"}, "Authentication failed"),
        ({"POLAUDIT_KAFKA_CA_FILE": ""}, "certificate verify failed"),
        ({"POLAUDIT_KAFKA_REPLICATION": 3}, "InvalidReplicationFactor"),
    ],
    ids=["password", "authority", "replication"],
)
def test_what_kafka_refuses_is_logged_and_the_service_stays_unready(start, settings, cause):
    replica = start("stats", **settings)

    replica.wait_for(lambda: cause in replica.log(), 60)

    replica.wait_until_it_says("waiting for Kafka")
    assert replica.env["POLAUDIT_KAFKA_PASSWORD"] not in replica.log()
