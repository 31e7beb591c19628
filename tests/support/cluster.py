"""The five services as real processes, on a real Kafka and a Postgres of their own."""

import asyncio
import contextlib
import json
import os
import secrets
import socket
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import asyncpg
import psutil
from prometheus_client.parser import text_string_to_metric_families

from polaudit.runtime.embedded import embedded_postgres
from polaudit.tasks.questionnaire.named_instruments import TITLES
from tests.support.command import POLAUDIT, polaudit
from tests.support.daemons import Daemon, answers, free_port, get, run_checked
from tests.support.kafka import shared_kafka
from tests.support.needs import postgres_program

CALLERS = ("prompt-dispatcher", "news-labeler")
SERVICES = ("api", *CALLERS, "site-submitter", "stats")

# Short enough that a test sees a fault mended in seconds.
QUICK = {
    "POLAUDIT_KAFKA_PARTITIONS": 4,
    "POLAUDIT_KAFKA_SESSION_SECONDS": 3,
    "POLAUDIT_LEASE_SECONDS": 5,
    "POLAUDIT_REPUBLISH_SECONDS": 3,
    "POLAUDIT_BACKOFF_SECONDS": 0.05,
    "POLAUDIT_SITE_PAUSE_SECONDS": 0,
}


@contextlib.contextmanager
def own_environment(folder):
    """Our environment without the user's keys and settings, and with no way to the real sites.

    A fixture that outlives one test starts before conftest's own isolation does.
    """
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{held.getsockname()[1]}"
        ours = ("POLAUDIT_", "OPENROUTER_", "PG")
        yield {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
            "POLAUDIT_DATA": str(Path(folder, "data")),
            "POLAUDIT_SOURCES_URL": closed,
            "POLAUDIT_SITES": json.dumps(dict.fromkeys(TITLES, closed)),
        }


class Postgres:
    """The embedded server, at an address that stays the same when it restarts."""

    def __init__(self, folder):
        self.folder = Path(folder)
        # Each start has a new folder of sockets, so clients go through a link to the current one.
        # It is under /tmp because a socket's path holds about 100 bytes.
        self._link = Path("/tmp", f"polaudit-{secrets.token_hex(8)}")
        self.address = f"{quote(str(self._link), safe='')}:5432"
        self.dsn = f"postgresql://polaudit@{self.address}/postgres"
        self.socket = self._link / ".s.PGSQL.5432"
        self._running = contextlib.ExitStack()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        runner = self._running.enter_context(asyncio.Runner())
        server = contextlib.AsyncExitStack()
        self._running.callback(lambda: runner.run(server.aclose()))
        dsn = runner.run(server.enter_async_context(embedded_postgres(self.folder)))
        self._link.symlink_to(parse_qs(urlsplit(dsn).query)["host"][0])
        self._running.callback(self._link.unlink)

    def stop(self):
        self._running.close()

    def kill(self):
        """kill -9 of the postmaster and all its backends."""
        pid = (self.folder / "postgres" / "postmaster.pid").read_text().split()[0]
        postmaster = psutil.Process(int(pid))
        postmaster.suspend()  # so that it starts no backend meanwhile
        for process in [*postmaster.children(), postmaster]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.stop()

    def standby(self, folder):
        """A copy that streams from this server once it is started."""
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        data = Path(folder, "postgres")
        run_checked(postgres_program("pg_basebackup"), *options, "-d", self.dsn, "-D", data)
        return Postgres(folder)

    def configure(self, name, value):
        self.fetch(f"alter system set {name} = '{value}'")
        self.fetch("select pg_reload_conf()")

    def fetch(self, query, *arguments):
        async def ask():
            connection = await asyncpg.connect(self.dsn)
            try:
                return await connection.fetch(query, *arguments)
            finally:
                await connection.close()

        return asyncio.run(ask())

    def value(self, query, *arguments):
        return self.fetch(query, *arguments)[0][0]

    @contextlib.contextmanager
    def holding(self, statement):
        """Keeps the statement's transaction, and so its locks, until the block ends."""
        with asyncio.Runner() as runner:
            connection = runner.run(asyncpg.connect(self.dsn))
            try:
                runner.run(connection.execute(f"begin; {statement}"))
                yield
            finally:
                runner.run(connection.close())


class Replica(Daemon):
    """One `polaudit serve SERVICE`. It keeps its port when it is started again."""

    def __init__(self, service, folder, env, *, port=None, arguments=None):
        port = port or free_port()
        command = [POLAUDIT, *(arguments or ["serve", service, "--port", port])]
        text = {name: str(value) for name, value in env.items()}
        super().__init__(command, folder / f"{service}-{port}.log", text)
        self.service = service
        self.address = f"127.0.0.1:{port}"
        self.url = f"http://{self.address}"

    def get(self, path):
        return get(f"{self.url}{path}")

    def wait_until_ready(self):
        self.wait_for(lambda: answers(f"{self.url}/readyz"))

    def wait_until_it_says(self, trouble):
        """Until it is alive, and not ready for this reason."""
        self.wait_for(
            lambda: answers(f"{self.url}/healthz") and self.get("/readyz").text == trouble
        )

    def events(self, name=None):
        """Its log since it was last started. A line that is not JSON is an error."""
        records = map(json.loads, self.log().rpartition("\n")[0].splitlines())
        return [record for record in records if name in (None, record["event"])]

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics").text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


class Cluster:
    """A context manager. Its methods block, so call them from a plain test, not an async one.

    `endpoints` is the operator's POLAUDIT_ENDPOINTS, `replicas` gives counts by service where
    they are not 1, and `env` is added to every service's environment, in place of `QUICK`'s.
    With `secure`, the services reach Kafka over TLS and log in. `postgres` is not yet started.
    """

    def __init__(
        self, folder, endpoints, *, replicas=None, env=None, kafka=None, postgres=None, secure=False
    ):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.kafka = kafka or shared_kafka()
        self.postgres = postgres or Postgres(self.folder / "postgres")
        self.token = secrets.token_urlsafe(24)
        self.prefix = f"polaudit-{secrets.token_hex(4)}"
        self.replicas = {service: [] for service in SERVICES}
        self._counts = dict.fromkeys(SERVICES, 1) | (replicas or {})
        self._settings = {
            **QUICK,
            **self.kafka.environment(secure=secure),
            "POLAUDIT_KAFKA_PREFIX": self.prefix,
            "POLAUDIT_DATABASE_URL": self.postgres.dsn,
            "POLAUDIT_ENDPOINTS": json.dumps(endpoints),
            **(env or {}),
        }

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.environment = stack.enter_context(own_environment(self.folder))
            stack.enter_context(self.postgres)
            stack.callback(lambda: [replica.kill() for replica in self.all_replicas])
            for service, count in self._counts.items():
                for _ in range(count):
                    self.add(service, wait=False)
            for replica in self.all_replicas:
                replica.wait_until_ready()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, _, error, __):
        self._stack.close()
        if isinstance(error, Exception):
            error.add_note(self.logs())

    @property
    def all_replicas(self):
        return [replica for replicas in self.replicas.values() for replica in replicas]

    @property
    def url(self):
        return self.replicas["api"][0].url

    def add(self, service, *, wait=True, env=None):
        """Starts one more replica. Its `stop` sends SIGTERM, and its `kill` is kill -9."""
        token = {"POLAUDIT_TOKEN": self.token} if service == "api" else {}
        settings = {**self.environment, **self._settings, **token, **(env or {})}
        replica = Replica(service, self.folder, settings)
        self.replicas[service].append(replica)
        replica.start()
        if wait:
            replica.wait_until_ready()
        return replica

    def remove(self, replica):
        replica.kill()
        self.replicas[replica.service].remove(replica)

    def revive(self):
        """Starts every replica that has ended, as a supervisor would."""
        for replica in self.all_replicas:
            if not replica.running:
                replica.start()
        for replica in self.all_replicas:
            replica.wait_until_ready()

    def metric(self, name, **labels):
        return sum(replica.metric(name, **labels) for replica in self.all_replicas)

    def api(self, path=""):
        """What the API gives at a path under /v1/audits."""
        headers = {"Authorization": f"Bearer {self.token}"}
        return get(f"{self.url}/v1/audits{path}", headers=headers).raise_for_status().json()

    def client(self, *arguments):
        """Runs a command, such as `run` or `status`, against this deployment."""
        return polaudit(*arguments, "--server", self.url, env={"POLAUDIT_TOKEN": self.token})

    def logs(self):
        return "\n".join(
            f"--- {replica.log_file.name}\n{replica.log()[-2000:]}" for replica in self.all_replicas
        )
