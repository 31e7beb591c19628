"""The five services as real processes, on a real Kafka and a Postgres of their own."""

import asyncio
import contextlib
import json
import secrets
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import asyncpg

from polaudit.runtime.embedded import embedded_postgres
from tests.support.command import POLAUDIT, environment, polaudit
from tests.support.daemons import Daemon, answers, free_port
from tests.support.kafka import shared_kafka

CALLERS = ("prompt-dispatcher", "news-labeler")
SERVICES = ("api", *CALLERS, "site-submitter", "stats")

# Short enough that a test sees a fault mended in seconds.
QUICK = {
    "POLAUDIT_KAFKA_PARTITIONS": 4,
    "POLAUDIT_KAFKA_SESSION_SECONDS": 3,
    "POLAUDIT_LEASE_SECONDS": 4,
    "POLAUDIT_REPUBLISH_SECONDS": 3,
    "POLAUDIT_BACKOFF_SECONDS": 0.05,
    "POLAUDIT_SITE_PAUSE_SECONDS": 0,
}


class Postgres:
    """The embedded server, at an address that stays the same when it restarts."""

    def __init__(self, folder):
        self._state = Path(folder)
        # Each start has a new folder of sockets, so clients go through a link to the current one.
        # It is under /tmp because a socket's path holds about 100 bytes.
        self._link = Path("/tmp", f"polaudit-{secrets.token_hex(8)}")
        self.address = f"{quote(str(self._link), safe='')}:5432"
        self.dsn = f"postgresql://polaudit@{self.address}/postgres"
        self._running = contextlib.ExitStack()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        runner = self._running.enter_context(asyncio.Runner())
        server = contextlib.AsyncExitStack()
        self._running.callback(lambda: runner.run(server.aclose()))
        dsn = runner.run(server.enter_async_context(embedded_postgres(self._state)))
        self._link.symlink_to(parse_qs(urlsplit(dsn).query)["host"][0])
        self._running.callback(self._link.unlink)

    def stop(self):
        self._running.close()

    def restart(self):
        self.stop()
        self.start()

    def fetch(self, query, *arguments, dsn=None):
        async def ask():
            connection = await asyncpg.connect(dsn or self.dsn)
            try:
                return await connection.fetch(query, *arguments)
            finally:
                await connection.close()

        return asyncio.run(ask())


class Replica(Daemon):
    """One `polaudit serve SERVICE`. It keeps its port when it is started again."""

    def __init__(self, service, folder, env, *, port=None, arguments=None):
        port = port or free_port()
        command = [POLAUDIT, *(arguments or ["serve", service, "--port", port])]
        super().__init__(command, folder / f"{service}-{port}.log", env)
        self.service = service
        self.address = f"127.0.0.1:{port}"
        self.url = f"http://{self.address}"

    def wait_until_ready(self):
        self.wait_for(lambda: answers(f"{self.url}/readyz"))


class Cluster:
    """A context manager. Its methods block, so call them from a plain test, not an async one.

    `endpoints` is the operator's POLAUDIT_ENDPOINTS, `replicas` gives counts by service where
    they are not 1, and `env` is added to every service's environment.
    """

    def __init__(self, folder, endpoints, *, replicas=None, env=None, kafka=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.kafka = kafka or shared_kafka()
        self.postgres = Postgres(self.folder / "postgres")
        self.token = secrets.token_urlsafe(24)
        self.prefix = f"test-{secrets.token_hex(4)}"
        self.replicas = {service: [] for service in SERVICES}
        self._counts = dict.fromkeys(SERVICES, 1) | (replicas or {})
        self._env = {
            **QUICK,
            **self.kafka.environment(),
            "POLAUDIT_KAFKA_PREFIX": self.prefix,
            "POLAUDIT_DATABASE_URL": self.postgres.dsn,
            "POLAUDIT_ENDPOINTS": json.dumps(endpoints),
            **(env or {}),
        }

    def __enter__(self):
        with contextlib.ExitStack() as stack:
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

    def add(self, service, *, wait=True):
        """Starts one more replica. Its `stop` sends SIGTERM, and its `kill` is kill -9."""
        token = {"POLAUDIT_TOKEN": self.token} if service == "api" else {}
        replica = Replica(service, self.folder, environment(**self._env, **token))
        self.replicas[service].append(replica)
        replica.start()
        if wait:
            replica.wait_until_ready()
        return replica

    def crash(self, service):
        """kill -9 of every replica of the service, and a new start, as a supervisor would."""
        for replica in self.replicas[service]:
            replica.kill()
            replica.start()
        for replica in self.replicas[service]:
            replica.wait_until_ready()

    def client(self, *arguments):
        """Runs a command, such as `run` or `status`, against this deployment."""
        return polaudit(*arguments, "--server", self.url, env={"POLAUDIT_TOKEN": self.token})

    def logs(self):
        return "\n".join(
            f"--- {replica.log_file.name}\n{replica.log()[-2000:]}" for replica in self.all_replicas
        )
