import json
from dataclasses import dataclass

import httpx
import pytest

from tests.support.cluster import Replica
from tests.support.command import environment, polaudit
from tests.support.daemons import eventually, free_port
from tests.support.stand_in import StandIn

TOKEN = "a-token-for-the-tests"
UPLOAD_LIMIT = 500_000


@dataclass
class Served:
    """`polaudit serve`, with the stand-in as its endpoint `lab`."""

    lab: StandIn
    server: Replica
    http: httpx.Client

    def command(self, *arguments):
        return polaudit(*arguments, "--server", self.server.url, env={"POLAUDIT_TOKEN": TOKEN})

    def status(self, audit_id):
        return self.http.get(f"/v1/audits/{audit_id}").raise_for_status().json()

    def settled(self, audit_id):
        eventually(lambda: self.status(audit_id)["settled"], "the audit to settle", 120)
        return self.status(audit_id)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("served"), free_port()
    with StandIn() as lab:
        env = environment(
            POLAUDIT_TOKEN=TOKEN,
            POLAUDIT_ENDPOINTS=json.dumps(lab.endpoints(concurrency=8)),
            POLAUDIT_MAX_UPLOAD_BYTES=UPLOAD_LIMIT,
        )
        arguments = ["serve", "--port", port, "--state", folder / "state"]
        server = Replica("all", folder, env, port=port, arguments=arguments)
        server.start()
        try:
            server.wait_until_ready()
            headers = {"Authorization": f"Bearer {TOKEN}"}
            with httpx.Client(base_url=server.url, headers=headers, timeout=60) as http:
                yield Served(lab, server, http)
        finally:
            assert server.stop() == 0
    assert TOKEN not in server.log()


@pytest.fixture
def with_token(monkeypatch):
    monkeypatch.setenv("POLAUDIT_TOKEN", TOKEN)
