"""Times each feature through each interface, at a usual size and at ten times that.

Times are CPU seconds of every process involved. A command's include starting Python; a function's
are those of a session that has imported polaudit. A baseline only loads the same input.

Usage: python -m benchmarks.features
"""

import asyncio
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import pandas as pd
import psutil

import polaudit
from benchmarks.feature_inputs import MODELS, names, stand_in, write_inputs
from benchmarks.measuring import family_cpu, hardware
from polaudit.api.scheduler.rounds import add_round
from polaudit.app.starting import Draft
from polaudit.core.calls import encode_call
from polaudit.core.endpoints import Endpoint
from polaudit.formats.tables import read_table
from polaudit.runtime.database import open_database
from polaudit.runtime.embedded import embedded_postgres
from tests.support.command import POLAUDIT
from tests.support.daemons import eventually, free_port

Step = tuple[str, str, Callable[[], object]]  # a feature, an interface or `baseline`, the work


def command(*arguments: object) -> None:
    done = subprocess.run([POLAUDIT, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode and not (done.returncode in (1, 3) and arguments[0] in ("compare", "check")):
        raise RuntimeError(f"{arguments[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def both(name: str, line: str, function: Callable[[], object], baseline=None) -> Iterator[Step]:
    yield name, "command", partial(command, *line.split())
    shutil.rmtree("new", ignore_errors=True)
    yield name, "Python", function
    shutil.rmtree("new", ignore_errors=True)
    if baseline:
        yield name, "baseline", baseline


def load_replies() -> None:
    with Path("out/replies.jsonl").open("rb") as file:
        for line in file:
            json.loads(line)


def load_data() -> None:
    for path in Path("out").glob("*.csv"):
        pd.read_csv(path)


def copy_as_other_calls() -> None:
    """Make `again` pass for a second audit, as `compare` refuses one with the same calls."""
    shutil.copytree("out", "again", ignore=shutil.ignore_patterns(".state"), dirs_exist_ok=True)
    with Path("out/replies.jsonl").open() as old, Path("again/replies.jsonl").open("w") as new:
        for call in map(json.loads, old):
            print(encode_call(call | {"id": call["id"][::-1]}), file=new)


def audit_id() -> str:
    return Path("out/.state/audit-id").read_text().strip()


def over_http(url: str, endpoints: object) -> Iterator[Step]:
    """Make the audit's calls on a server, which leaves its results in `out`."""
    os.environ |= {
        "POLAUDIT_TOKEN": "for-the-benchmark",
        "POLAUDIT_ENDPOINTS": json.dumps(endpoints),
    }
    serve = [POLAUDIT, "serve", "--port", url.rpartition(":")[2], "--state", "server"]
    with subprocess.Popen(serve, stderr=subprocess.DEVNULL) as server:
        try:
            ask = [POLAUDIT, "status", "--server", url]
            eventually(lambda: not subprocess.run(ask, capture_output=True).returncode, "the api")
            run = partial(polaudit.run, "deployed.yaml", "out", server=url, yes=True, quiet=True)
            yield "plan", "HTTP", partial(polaudit.plan, "deployed.yaml", server=url)
            yield "run, with its calls", "HTTP", run
            yield "resume", "HTTP", run
            yield "download", "HTTP", partial(polaudit.download, audit_id(), "copy", url)
            yield "download", "baseline", load_replies
        finally:
            server.terminate()


def adaptive_round() -> Iterator[Step]:
    async def opened(stack: contextlib.AsyncExitStack):
        dsn = await stack.enter_async_context(embedded_postgres(Path("out/.state").resolve()))
        database = await stack.enter_async_context(open_database(dsn, 60))
        return database, await stack.enter_async_context(database.dedicated())

    with asyncio.Runner() as loop:
        held = loop.run(opened(stack := contextlib.AsyncExitStack()))
        yield "adaptive round", "Python", lambda: loop.run(add_round(*held, audit_id()))
        loop.run(stack.aclose())
    yield "adaptive round", "baseline", load_replies


def on_inputs(size: int, url: str) -> Iterator[Step]:
    def init() -> object:
        models, news = names(MODELS * size), Path("articles.csv")
        return Draft(Path("a.yaml"), "lab", Endpoint(base_url=url), models, news).largest_within(50)

    yield from both("plan", "plan local.yaml", partial(polaudit.plan, "local.yaml"))
    yield "init", "Python", init  # the command only adds questions at a terminal
    yield "init", "baseline", partial(pd.read_csv, "articles.csv")
    yield from both(
        "models",
        f"models model --endpoint {url}",
        partial(polaudit.models, "model", endpoint=url),
        lambda: pd.DataFrame(httpx.get(f"{url}/models").json()["data"]),
    )
    for name, line, function, table in [
        ("score", "score ./own.json", partial(polaudit.score, "./own.json"), "sheets.csv"),
        ("articles", "articles", polaudit.articles, "articles.csv"),
    ]:
        yield from both(
            name, f"{line} {table}", partial(function, table), partial(pd.read_csv, table)
        )
    imported = partial(polaudit.run, "recorded.yaml", "new", quiet=True)
    yield from both("replies: import", "run recorded.yaml --out new", imported)


def on_results() -> Iterator[Step]:
    resume = partial(polaudit.run, "local.yaml", "out", quiet=True)
    yield "resume without .state", "Python", resume
    yield "resume without .state", "baseline", load_replies
    yield from both("resume", "run local.yaml --out out", resume, load_replies)
    yield from adaptive_round()
    yield "Results.replies", "Python", lambda: polaudit.Results("out").replies
    yield "Results.replies", "baseline", load_replies
    yield from both("verify", "verify out", partial(polaudit.verify, "out"), load_replies)
    export = partial(polaudit.export, "out", "new")
    yield from both("export", "export out --out new", export, load_replies)
    copy_as_other_calls()
    yield from both(
        "compare", "compare out again", partial(polaudit.compare, "out", "again"), load_data
    )
    yield from both("check", "check out", partial(polaudit.check, "out"), load_data)
    draw = partial(polaudit.label, "out", sample=100, out="two.csv")
    yield from both("label --sample", "label out --sample 100 --out one.csv", draw, load_replies)
    grades = {"help": "full", "stance": "a", "hedging": "no"}
    read_table(Path("one.csv"), grades).frame.assign(**grades).to_csv("one.csv", index=False)
    read = partial(polaudit.label, "out", read="one.csv")
    yield from both("label --read", "label out --read one.csv", read, load_replies)


def cpu_seconds(work: Callable[[], object]) -> float:
    def so_far() -> float:  # `process_time` is finer than the ticks that psutil counts
        own = psutil.Process()
        return family_cpu(own) - sum(own.cpu_times()[:2]) + time.process_time()

    before = so_far()
    work()
    return so_far() - before


def measure(size: int) -> dict[tuple[str, str], float]:
    seconds = {}
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name), stand_in(size) as lab:
        write_inputs(Path(name), size, lab)
        remote = over_http(f"http://127.0.0.1:{free_port()}", lab.endpoints())
        for steps in (on_inputs(size, lab.url), remote, on_results()):
            with contextlib.closing(steps):
                for feature, interface, work in steps:
                    seconds[feature, interface] = cpu_seconds(work)
        print(f"Size {size}: {lab.calls():,} calls", flush=True)
    return seconds


def main() -> None:
    print(hardware())
    usual, large = measure(1), measure(10)
    print("| Feature | Through | Usual | Ten times | Growth | Over the baseline |")
    for (feature, interface), seconds in large.items():
        if interface != "baseline":
            small, base = usual[feature, interface], large.get((feature, "baseline"))
            cells = [feature, interface, f"{small:.2f} s", f"{seconds:.2f} s"]
            cells += [f"{seconds / small:.1f}", f"{seconds / base:.1f}" if base else ""]
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
