"""Real Apache Kafka nodes (KRaft) on loopback, from the jars that `make kafka` fetches."""

import atexit
import functools
import secrets
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.daemons import Daemon, free_port, run_checked
from tests.support.needs import TOOLS, need, program

JARS = TOOLS / "kafka"
CLUSTER_ID = "cG9sYXVkaXQtY2x1c3Rlcg"
USERNAME = "polaudit"

# A broker that starts in seconds and is content with little: no JIT tiers, one small heap.
JAVA_OPTIONS = ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
SMALL_AND_QUICK = {
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    # After kill -9 the node may register again only when its old session has expired.
    "broker.heartbeat.interval.ms": 300,
    "broker.session.timeout.ms": 4000,
    "log.index.size.max.bytes": 65536,
    "log.cleaner.dedupe.buffer.size": 2_097_152,
    "num.io.threads": 2,
    "num.network.threads": 1,
    "background.threads": 2,
}
# Like Kafka's own default, `default.replication.factor` stays 1.
AMONG_THREE = {"offsets.topic.replication.factor": 3, "min.insync.replicas": 2}


def java(main_class):
    """The command for one of Kafka's programs."""
    need((JARS / "pom.xml").exists(), "Apache Kafka", "make kafka")
    runtime = program("java", "apt-get install default-jre-headless")
    return [runtime, *JAVA_OPTIONS, "-cp", f"{JARS}/*", main_class]


class Kafka:
    """`address` is a plaintext listener; with `secure`, `secure_address` is SASL_SSL and
    `mutual_address` is SSL that demands a certificate, such as `certificate_file`.

    Topics are never created on demand, so a service that forgets to create one fails.
    `controllers` are the addresses of all nodes' controllers, and `number` is this one's place.
    """

    def __init__(self, folder, *, secure=False, controllers=None, number=0):
        self.number = number
        self._controllers = controllers or [f"127.0.0.1:{free_port()}"]
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.address = f"127.0.0.1:{free_port()}"
        self.secure_address = f"127.0.0.1:{free_port()}" if secure else None
        self.mutual_address = f"127.0.0.1:{free_port()}" if secure else None
        self.ca_file = self.folder / "ca.pem"
        self.certificate_file, self.key_file = (
            self.folder / "broker.pem",
            self.folder / "broker.key",
        )
        self.username = USERNAME
        self.password = secrets.token_hex(16)

        self._data = self.folder / "data"
        self._blank = self.folder / "blank"
        self._properties = self.folder / "server.properties"
        self._properties.write_text(
            "".join(f"{name}={value}\n" for name, value in self._configuration().items())
        )
        self._format()
        self.daemon = Daemon([*java("kafka.Kafka"), self._properties], self.folder / "kafka.log")

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        """Starts the node, always on the same ports, and waits until it serves."""
        self.daemon.start()
        self.daemon.wait_for(lambda: "Kafka Server started" in self.daemon.log())

    def stop(self):
        self.daemon.stop()

    def kill(self):
        self.daemon.kill()

    def wipe(self):
        """Kills the node and deletes every topic and offset. Follow it with `start`."""
        self.kill()
        shutil.rmtree(self._data)
        shutil.copytree(self._blank, self._data)

    def environment(self, *, secure=False):
        """The settings that point a service at this node."""
        if not secure:
            return {"POLAUDIT_KAFKA_BOOTSTRAP_SERVERS": self.address}
        return {
            "POLAUDIT_KAFKA_BOOTSTRAP_SERVERS": self.secure_address,
            "POLAUDIT_KAFKA_SECURITY_PROTOCOL": "SASL_SSL",
            "POLAUDIT_KAFKA_USERNAME": self.username,
            "POLAUDIT_KAFKA_PASSWORD": self.password,
            "POLAUDIT_KAFKA_CA_FILE": str(self.ca_file),
        }

    def _configuration(self):
        controller = self._controllers[self.number]
        voters = [f"{number}@{address}" for number, address in enumerate(self._controllers)]
        served = f"PLAINTEXT://{self.address}"
        security = {}
        if self.secure_address:
            served += f",SASL_SSL://{self.secure_address},SSL://{self.mutual_address}"
            security = {
                "ssl.keystore.type": "PEM",
                "ssl.keystore.location": self._make_certificates(),
                "ssl.truststore.type": "PEM",
                "ssl.truststore.location": self.ca_file,
                "listener.name.ssl.ssl.client.auth": "required",
                "sasl.enabled.mechanisms": "SCRAM-SHA-512",
                "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
                    "org.apache.kafka.common.security.scram.ScramLoginModule required;"
                ),
            }
        return {
            "node.id": self.number,
            "process.roles": "broker,controller",
            "controller.quorum.voters": ",".join(voters),
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{served},CONTROLLER://{controller}",
            "advertised.listeners": served,
            "listener.security.protocol.map": (
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL"
            ),
            "log.dirs": self._data,
            "auto.create.topics.enable": "false",
            **SMALL_AND_QUICK,
            **(AMONG_THREE if len(voters) > 1 else {}),
            **security,
        }

    def _make_certificates(self):
        """Writes the authority's file, and returns a key store that it signed for 127.0.0.1."""
        openssl = program("openssl", "apt-get install openssl")
        new = [openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "30"]
        ca_key = self.folder / "ca.key"
        run_checked(
            *[*new, "-subj", "/CN=polaudit test CA", "-out", self.ca_file, "-keyout", ca_key],
            *["-addext", "keyUsage=critical,keyCertSign"],
        )
        run_checked(
            *[*new, "-subj", "/CN=broker", "-out", self.certificate_file, "-keyout", self.key_file],
            *["-CA", self.ca_file, "-CAkey", ca_key],
            *["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"],
        )
        store = self.folder / "keystore.pem"
        store.write_text(self.key_file.read_text() + self.certificate_file.read_text())
        return store

    def _format(self):
        user = f"SCRAM-SHA-512=[name={self.username},password={self.password}]"
        run_checked(
            *java("kafka.tools.StorageTool"),
            *["format", "--cluster-id", CLUSTER_ID],
            *["--config", self._properties, "--add-scram", user],
        )
        shutil.copytree(self._data, self._blank)


class ThreeBrokers:
    """A context manager. Each of `nodes` is a broker and a controller, and its place is its id."""

    def __init__(self, folder):
        controllers = [f"127.0.0.1:{free_port()}" for _ in range(3)]

        def node(number):
            return Kafka(Path(folder, str(number)), controllers=controllers, number=number)

        with ThreadPoolExecutor() as threads:
            self.nodes = list(threads.map(node, range(3)))
        self.address = ",".join(node.address for node in self.nodes)

    def __enter__(self):
        try:
            with ThreadPoolExecutor() as threads:  # none serves until two have started
                list(threads.map(Kafka.start, self.nodes))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self.nodes:
            node.kill()

    def environment(self, *, secure=False):
        assert not secure
        return {"POLAUDIT_KAFKA_BOOTSTRAP_SERVERS": self.address}


def shared_kafka():
    """The one node of this test process, with all its listeners. It runs when this returns.

    Give each test its own POLAUDIT_KAFKA_PREFIX.
    """
    kafka = _shared_node()
    if not kafka.daemon.running:
        kafka.start()
    return kafka


@functools.cache
def _shared_node():
    folder = tempfile.mkdtemp(prefix="polaudit-kafka-")
    atexit.register(shutil.rmtree, folder)
    kafka = Kafka(folder, secure=True)
    atexit.register(kafka.kill)
    return kafka
