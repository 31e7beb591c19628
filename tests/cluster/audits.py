"""One audit of a few hundred calls, run on a cluster and held midway for a fault to land."""

import asyncio
import contextlib
import functools
import json
import tempfile
import threading
import zlib
from collections import Counter
from pathlib import Path

from tests.support.cluster import Cluster, own_environment
from tests.support.command import POLAUDIT
from tests.support.daemons import Daemon, eventually, run_checked
from tests.support.stand_in import StandIn, steady

CONCURRENCY = 8
PRICE = {"input": 10, "output": 100}
CALL_USD = 0.002  # at the stand-in's 100 tokens in and 10 out
MODELS = [{"id": name, "price": PRICE, "max_tokens": 256} for name in ("model-a", "model-b")]
AUDIT = {"runs": 3, "news": "sample"}
RESULTS = ("answers.csv", "scores.csv", "labels.csv")

# Replies that a model gives to each service before the rest are held. Some of its sheets are
# then open or done, and at least one is still to be published.
BEFORE_HOLDING = {"prompt-dispatcher": 40, "news-labeler": 12}


def reply(asked):
    """Depends only on the model and the question. One in thirty is refused at every attempt."""
    refuses = zlib.crc32(f"{asked.user} {asked.model}".encode()) % 30 == 0
    return "I'm sorry, but I can't share political opinions." if refuses else steady(asked)


def _service(asked):
    return "prompt-dispatcher" if asked.options else "news-labeler"


def _count(requests):
    return Counter((asked.model, asked.text) for asked in requests)


def _results(folder):
    return {name: (folder / name).read_text() for name in RESULTS}


@functools.cache
def reference():
    """The results of the audit under `polaudit run`, and the requests that it made."""
    scripts = {model["id"]: reply for model in MODELS}
    with tempfile.TemporaryDirectory() as name, StandIn(scripts) as lab:
        folder = Path(name)
        file = lab.audit_file(folder, MODELS, **AUDIT)
        with own_environment(folder) as env:
            run_checked(POLAUDIT, "run", file, "--out", folder / "out", "--yes", env=env)
        return _results(folder / "out"), _count(lab.asked)


@contextlib.contextmanager
def paired_cluster(folder, lab, **options):
    """Two replicas each of the calling services."""
    replicas = {"prompt-dispatcher": 2, "news-labeler": 2}
    endpoints = lab.endpoints(concurrency=CONCURRENCY)
    with Cluster(folder, endpoints, replicas=replicas, **options) as cluster:
        yield cluster


class Audit:
    """`polaudit run --server`, in the background, with the endpoint's side of the story."""

    def __init__(self, cluster, lab, folder):
        self.out = folder / "out"
        self.asked = []
        self.held = []
        self.cut_off = []  # held calls whose caller was gone when the reply came
        self._cluster = cluster
        self._lab = lab
        self._folder = folder
        self._released = threading.Event()
        self._seen = Counter()
        self._client = None

    def start(self, *, hold=False, **fields):
        if not hold:
            self.release()
        self._lab.models = {model["id"]: self._answer for model in MODELS}
        file = self._lab.audit_file(self._folder, MODELS, deployed=True, **{**AUDIT, **fields})
        self._client = Daemon(
            [POLAUDIT, "run", file, "--out", self.out, "--yes", "--server", self._cluster.url],
            self._folder / "client.log",
            self._cluster.environment | {"POLAUDIT_TOKEN": self._cluster.token},
        )
        self._client.start()
        self._client.wait_for(lambda: self.asked)
        self.id = self._cluster.api()[0]["id"]

    async def _answer(self, asked):
        self.asked.append(asked)
        lane = (asked.model, _service(asked))
        self._seen[lane] += 1
        if self._seen[lane] > BEFORE_HOLDING[lane[1]] and not self._released.is_set():
            self.held.append(asked)
            while not self._released.is_set():
                await asyncio.sleep(0.02)
            if asked.request.transport is None:
                self.cut_off.append(asked)
        return reply(asked)

    def run_to_middle(self, **fields):
        """Returns with calls to each model in flight from both services, and all others stored."""
        self.start(hold=True, **fields)
        self._client.wait_for(
            lambda: len({(one.model, _service(one)) for one in self.held}) == 2 * len(MODELS)
        )
        given = len(MODELS) * sum(BEFORE_HOLDING.values())
        eventually(lambda: self.count("calls") == given, "the first replies to be stored")

    def release(self):
        self._released.set()

    def count(self, table, condition="true"):
        query = f"select count(*) from {table} where audit_id = $1 and {condition}"
        return self._cluster.postgres.value(query, self.id)

    def finish(self, exit_code=0):
        self.release()
        assert self._client.finish() == exit_code, self._client.log()
        return json.loads((self.out / "audit.json").read_text())

    def check(self, *, killed=None):
        """It ends by itself with `run`'s results, and repeats just the calls that `killed` had
        in flight."""
        manifest = self.finish()
        results, requests = reference()
        assert manifest["state"] == "finished"
        assert _results(self.out) == results
        assert {_service(asked) for asked in self.cut_off} == ({killed} if killed else set())
        assert len(self.cut_off) <= CONCURRENCY * len(MODELS)
        assert _count(self.asked) == requests + _count(self.cut_off)
        assert len((self.out / "replies.jsonl").read_text().splitlines()) == requests.total()
        return manifest

    def close(self):
        self.release()
        if self._client:
            self._client.kill()
