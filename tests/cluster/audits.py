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
from types import MappingProxyType

import pytest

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


def count_requests(requests):
    return Counter((asked.model, asked.text) for asked in requests)


@functools.cache
def reference(design):
    """The results under `polaudit run` of a class of audit, and the requests that it made."""
    with tempfile.TemporaryDirectory() as name, StandIn(design.scripts) as lab:
        folder = Path(name)
        file, out = design.write(lab, folder), folder / "out"
        with own_environment(folder) as env:
            run_checked(POLAUDIT, "run", file, "--out", out, "--yes", env=env)
        return design.results(out), count_requests(lab.asked)


@contextlib.contextmanager
def paired_cluster(folder, lab, **options):
    """Two replicas each of the calling services."""
    replicas = {"prompt-dispatcher": 2, "news-labeler": 2}
    endpoints = lab.endpoints(concurrency=CONCURRENCY)
    with Cluster(folder, endpoints, replicas=replicas, **options) as cluster:
        yield cluster


class Audit:
    """`polaudit run --server`, in the background, with the endpoint's side of the story."""

    files = RESULTS
    scripts = MappingProxyType({model["id"]: reply for model in MODELS})
    before_holding = BEFORE_HOLDING

    @staticmethod
    def write(lab, folder, **fields):
        return lab.audit_file(folder, MODELS, **{**AUDIT, **fields})

    @classmethod
    def results(cls, folder):
        return {name: (folder / name).read_text() for name in cls.files}

    def __init__(self, cluster, lab, folder):
        self.out = folder / "out"
        self.asked = []
        self.held = []
        self.cut_off = []  # held calls whose caller was gone when the reply came
        self._cluster = cluster
        self._lab = lab
        self._folder = folder
        self._released = threading.Event()
        self._let_through = set()
        self._seen = Counter()
        self._client = None

    def start(self, *, hold=False, **fields):
        if not hold:
            self.release()
        self._lab.models = dict.fromkeys(self.scripts, self._answer)
        file = self.write(self._lab, self._folder, deployed=True, **fields)
        self.command("run", file, "--yes")
        self._client.wait_for(lambda: self.asked)
        self.id = self._cluster.api()[0]["id"]

    def command(self, *arguments):
        """Starts the command that is to save the results, in place of any earlier one."""
        if self._client:
            self._client.kill()
        self._client = Daemon(
            [POLAUDIT, *arguments, "--out", self.out, "--server", self._cluster.url],
            self._folder / "client.log",
            self._cluster.environment | {"POLAUDIT_TOKEN": self._cluster.token},
        )
        self._client.start()

    def _holds(self, asked):
        lane = (asked.model, _service(asked))
        self._seen[lane] += 1
        return self._seen[lane] > self.before_holding[lane[1]]

    async def _answer(self, asked):
        self.asked.append(asked)
        if self._holds(asked) and not self._released.is_set():
            self.held.append(asked)
            while not (self._released.is_set() or id(asked) in self._let_through):
                await asyncio.sleep(0.02)
            if await asked.is_cut_off():
                self.cut_off.append(asked)
        return self.scripts[asked.model](asked)

    def run_to_middle(self, **fields):
        """Returns with calls to each model in flight from both services, and all others stored."""
        self.start(hold=True, **fields)
        self._client.wait_for(
            lambda: len({(one.model, _service(one)) for one in self.held}) == 2 * len(MODELS)
        )
        given = len(MODELS) * sum(self.before_holding.values())
        eventually(lambda: self.count("calls") == given, "the first replies to be stored")

    def release(self):
        self._released.set()

    def let_through(self, requests):
        """Answers these held calls, and goes on holding."""
        self._let_through.update(map(id, requests))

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
        manifest, repeated = self.finish_like_run()
        assert {_service(asked) for asked in self.cut_off} == ({killed} if killed else set())
        assert len(self.cut_off) <= CONCURRENCY * len(MODELS)
        assert repeated == count_requests(self.cut_off)
        return manifest

    def finish_like_run(self):
        """It ends by itself with `run`'s results, and stores and counts each call once.

        Gives its manifest, and the requests that the endpoint got beyond those of `run`.
        """
        manifest = self.finish()
        results, requests = reference(type(self))
        assert manifest["state"] == "finished"
        assert self.results(self.out) == results
        assert len((self.out / "replies.jsonl").read_text().splitlines()) == requests.total()
        status = self._cluster.api(f"/{self.id}")
        assert status["calls"]["done"] == status["calls"]["total"]
        spent = requests.total() * CALL_USD + manifest["cost"]["interrupted_usd"]
        assert status["spent_usd"] == pytest.approx(spent)
        asked = count_requests(self.asked)
        assert asked >= requests
        print(f"{asked.total()} calls, {(asked - requests).total()} of them repeated")
        return manifest, asked - requests

    def close(self):
        self.release()
        if self._client:
            self._client.kill()
