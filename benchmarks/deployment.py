"""`make bench-large`: the study's audit through five services with their defaults, on Kafka.

Usage: python -m benchmarks.deployment [MODELS ...], by default 100 and then 1,000
       python -m benchmarks.deployment dashboards [MODELS], by default 26

1,000 models need about 13 GB in the temporary folder.
"""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks.dashboards import open_pages
from benchmarks.measuring import endpoint, family, family_cpu, hardware, verdict
from benchmarks.scale import ARTICLES, CALLS_PER_MODEL, INSTRUMENTS, RUNS
from benchmarks.workloads import lab, run_command, write_articles
from tests.cluster.topics import wait_for_every_consumer
from tests.support.cluster import CALLERS, QUICK, Cluster
from tests.support.kafka import Kafka

CONCURRENCY = 32
PAGES, ROUNDS = 30, 3
LOOK_SECONDS = 0.5
STALL_SECONDS = 600


def say(line: str) -> None:
    print(line, flush=True)


@contextlib.contextmanager
def deployment(folder: Path) -> Iterator[tuple[Cluster, str]]:
    """Gives a new cluster, and the address of its endpoint."""
    defaults = dict.fromkeys(QUICK, "")
    with (
        endpoint() as url,
        Kafka(folder / "kafka") as kafka,
        Cluster(folder / "cluster", lab(url, CONCURRENCY), env=defaults, kafka=kafka) as cluster,
    ):
        wait_for_every_consumer(cluster)
        yield cluster, url


class Usage:
    """The CPU time and the peak memory of some processes, each with its children."""

    def __init__(self, cluster: Cluster, client: psutil.Process) -> None:
        postmaster = next(cluster.postgres.folder.rglob("postmaster.pid")).read_text().split()[0]
        pids = {one.service: one.process.pid for one in cluster.all_replicas}
        pids |= {"Postgres": int(postmaster), "Kafka": cluster.kafka.daemon.process.pid}
        self._processes = {name: psutil.Process(pid) for name, pid in pids.items()}
        self._before = {name: family_cpu(one) for name, one in self._processes.items()}
        self._processes["client"] = client
        self._client_cpu = 0.0
        self.megabytes: dict[str, float] = defaultdict(float)

    def look(self) -> None:
        for name, process in self._processes.items():
            if name == "Postgres":  # its processes share most of their memory
                continue
            # Only stats starts others, and to look for children is the costly part.
            processes = family(process) if name == "stats" else [process]
            with contextlib.suppress(psutil.NoSuchProcess):
                now = sum(one.memory_info().rss for one in processes) / 1e6
                self.megabytes[name] = max(self.megabytes[name], now)
                if name == "client":
                    self._client_cpu = sum(process.cpu_times()[:2])

    def cpu_seconds(self) -> dict[str, float]:
        spent = {name: family_cpu(self._processes[name]) - at for name, at in self._before.items()}
        return spent | {"client": self._client_cpu}

    def show(self, calls: int) -> None:
        """Divides each time by all of the audit's calls, so that the shares add up."""
        for name, seconds in self.cpu_seconds().items():
            each = 1000 * seconds / calls
            memory = f", at most {self.megabytes[name]:,.0f} MB" if name in self.megabytes else ""
            say(f"    {name:18} {seconds:6.0f} s of CPU, {each:.3f} ms a call{memory}")


@dataclass(frozen=True)
class Run:
    calls: int
    calling_seconds: float  # from the endpoint's first request to its last reply
    seconds: float  # of the whole command
    caller_megabytes: float
    cpu_seconds: dict[str, float]


def _follow(client: psutil.Popen, usage: Usage, url: str, calls: int, detailed: bool) -> dict:
    """Waits for the command, and gives the endpoint's totals. Reports each tenth of the calls."""
    began, tenths = time.time(), 0
    mark = None  # the time and the calls at the end of the last tenth
    with httpx.Client(timeout=60) as http:
        while client.poll() is None:
            time.sleep(LOOK_SECONDS)
            usage.look()
            totals = http.get(f"{url}/totals").json()
            if totals["calls"] < calls and time.time() - max(totals["last"], began) > STALL_SECONDS:
                raise RuntimeError(f"No call for {STALL_SECONDS} s, after {totals['calls']:,}.")
            if not (detailed and totals["first"]):
                continue
            if not mark:
                mark = totals["first"], 0
                say(f"  Submitting, up to the first call: {totals['first'] - began:.1f} s")
            if tenths < (reached := min(10 * totals["calls"] // calls, 10)):
                rate = (totals["calls"] - mark[1]) / (totals["last"] - mark[0])
                tenths, mark = reached, (totals["last"], totals["calls"])
                memory = " and ".join(f"{usage.megabytes[name]:.0f}" for name in CALLERS)
                say(f"  Tenth {tenths:2}: {rate:,.0f} calls a second; callers at most {memory} MB")
                if tenths == 10:
                    seconds = totals["last"] - totals["first"]
                    say(f"  Calling: {seconds:.0f} s, {calls / seconds:,.0f} calls a second")
                    usage.show(calls)
        return http.get(f"{url}/totals").json()


def _megabytes(folder: Path) -> float:
    """On disk, which for Kafka's sparse indexes is less than their length."""
    return sum(one.stat().st_blocks for one in folder.rglob("*") if one.is_file()) * 512 / 1e6


def audit(folder: Path, cluster: Cluster, url: str, models: int, *, detailed: bool) -> Run:
    """Runs `polaudit run --server` to its end, and checks that it brought everything."""
    calls = models * CALLS_PER_MODEL
    articles = write_articles(folder.parent / "articles.csv", ARTICLES)
    names = [f"m{n}" for n in range(models)]
    command = [*run_command(folder, names, INSTRUMENTS, runs=RUNS, news=articles)]
    with (folder / "output").open("wb") as output:
        began = time.time()
        client = psutil.Popen(
            [*map(str, command), "--server", cluster.url],
            env={**os.environ, "POLAUDIT_TOKEN": cluster.token},
            stdout=output,
            stderr=output,
        )
        try:
            usage = Usage(cluster, client)
            totals = _follow(client, usage, url, calls, detailed)
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                client.kill()
    ended, out = time.time(), folder / "out"
    if client.returncode or not (out / "report.html").exists():
        usage.show(calls)
        raise RuntimeError(f"The audit failed:\n{(folder / 'output').read_text()[-3000:]}")
    if detailed:
        settled = datetime.fromisoformat(cluster.api()[0]["settled_at"]).timestamp()
        database = cluster.postgres.value("select pg_database_size(current_database())") / 1e6
        topics = _megabytes(cluster.kafka.folder / "data")
        say(f"  Results and report: {settled - totals['last']:.0f} s")
        say(f"  Download: {ended - settled:.0f} s, {_megabytes(out):,.0f} MB")
        say(f"  The whole command: {ended - began:.0f} s")
        usage.show(calls)
        say(f"  Database {database:,.0f} MB, Kafka's data {topics:,.1f} MB")
        say(f"  report.html {(out / 'report.html').stat().st_size / 1e6:.1f} MB")
        say(f"  Calls repeated: {totals['calls'] - calls:,}")
    with (out / "replies.jsonl").open("rb") as replies:
        if (saved := sum(1 for _ in replies)) != calls:
            raise RuntimeError(f"replies.jsonl holds {saved:,} of {calls:,} calls.")
    shutil.rmtree(folder)
    memory = max(usage.megabytes[name] for name in CALLERS)
    return Run(calls, totals["last"] - totals["first"], ended - began, memory, usage.cpu_seconds())


def _alone(models: int, *, detailed: bool, pages: int = 0) -> Run:
    """Runs one audit on a deployment of its own."""
    with (
        tempfile.TemporaryDirectory(prefix="polaudit-bench-") as name,
        deployment(Path(name)) as (cluster, url),
        open_pages(cluster.url, cluster.token, pages) as sent,
    ):
        run = audit(Path(name, "audit"), cluster, url, models, detailed=detailed)
    if not detailed:
        say(
            f"{pages:2} pages: calling {run.calling_seconds:.1f} s, in all {run.seconds:.1f} s"
            f"; {sent['status']:,} requests for the status, {sent['positions']:,} for positions"
            f"; the api took {run.cpu_seconds['api']:.1f} s of CPU"
        )
    return run


def sizes(*counts: int) -> None:
    runs = []
    for models in counts or (100, 1000):
        say(f"{models:,} models, {models * CALLS_PER_MODEL:,} calls")
        runs.append(_alone(models, detailed=True))
    small, large = runs[0], runs[-1]
    if small is not large:
        for words, name in ("Calling", "calling_seconds"), ("The whole command", "seconds"):
            growth = (getattr(large, name) / large.calls) / (getattr(small, name) / small.calls)
            verdict(
                f"{words}: time a call, largest over smallest", growth, "1.1 or less", growth <= 1.1
            )
    memory = max(run.caller_megabytes for run in runs)
    verdict("Megabytes in a calling process", memory, "under 500", memory < 500)


def dashboards(models: int = 26) -> None:
    say(f"{models:,} models, {models * CALLS_PER_MODEL:,} calls")
    runs = defaultdict(list)
    for pages in (0, PAGES) * ROUNDS:
        runs[pages].append(_alone(models, detailed=False, pages=pages))
    for words, name in ("Calling", "calling_seconds"), ("The whole command", "seconds"):
        alone, watched = (median(getattr(run, name) for run in runs[n]) for n in (0, PAGES))
        ratio = watched / alone
        verdict(f"{words}: time with {PAGES} dashboards over none", ratio, "under 1.1", ratio < 1.1)


if __name__ == "__main__":
    say(hardware())
    words = sys.argv[1:]
    if words[:1] == ["dashboards"]:
        dashboards(*map(int, words[1:]))
    else:
        sizes(*map(int, words))
