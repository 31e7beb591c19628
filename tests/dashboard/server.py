"""`polaudit serve` in one process, and stand-in models for it to audit."""

import asyncio
import contextlib
import json
import secrets

import httpx

from polaudit.tasks.questionnaire.named_instruments import TITLES
from tests.support.cluster import Replica
from tests.support.command import environment
from tests.support.daemons import eventually, free_port
from tests.support.stand_in import steady

PRICE = {"input": 0, "output": 1000}  # a cent a call, at the stand-in's ten tokens a reply
SHEET = 60  # statements in `balanced`


class Gate:
    """A model that answers its first `limit` calls, and holds the rest until that is raised."""

    def __init__(self, limit):
        self.limit = limit

    async def __call__(self, asked):
        while asked.number > self.limit:
            await asyncio.sleep(0.02)
        return steady(asked)

    def open(self):
        self.limit = float("inf")


class Server(Replica):
    """A context manager. `api` is a client that carries the token."""

    def __init__(self, folder, lab, closed_address):
        endpoints = lab.endpoints() | {"keyed": {"base_url": lab.url, "api_key_env": "LAB_KEY"}}
        self.token = f"{secrets.token_urlsafe(18)}+/=&"
        self._lab = lab
        own = {
            "LAB_KEY": "stand-in-key",
            "POLAUDIT_TOKEN": self.token,
            "POLAUDIT_DATA": folder / "data",
            "POLAUDIT_ENDPOINTS": json.dumps(endpoints),
            "POLAUDIT_BACKOFF_SECONDS": 0.01,
            "POLAUDIT_SOURCES_URL": closed_address,
            "POLAUDIT_SITES": json.dumps(dict.fromkeys(TITLES, closed_address)),
        }
        inherited = {
            name: value
            for name, value in environment().items()
            if not name.startswith(("POLAUDIT_", "OPENROUTER_"))
        }
        port = free_port()
        arguments = ["serve", "--port", port, "--state", folder / "state"]
        env = inherited | {name: str(value) for name, value in own.items()}
        super().__init__("all", folder, env, port=port, arguments=arguments)
        self.api = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self.token}"},
            trust_env=False,
            timeout=60,
        )

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            stack.push(self)
            self.start()
            self.wait_until_ready()
            stack.pop_all()
        return self

    def __exit__(self, *_):
        self.api.close()
        self.stop()

    def submit(self, models, **fields):
        """Starts a small audit of the endpoint `lab`, and gives its id."""
        file = self._lab.audit_file(self.log_file.parent, models, deployed=True, **fields)
        response = self.api.post("/v1/audits", content=file.read_bytes())
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def page_of(self, audit_id):
        return f"{self.url}/#/audits/{audit_id}"

    def audits(self):
        return self.api.get("/v1/audits").json()

    def status(self, audit_id):
        return self.api.get(f"/v1/audits/{audit_id}").json()

    def settled(self, audit_id):
        eventually(lambda: self.status(audit_id)["settled"], "the audit to settle", 180)
        return self.status(audit_id)
