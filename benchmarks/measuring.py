"""Runs a command against the stand-in endpoint, and splits its time and CPU into three phases."""

import contextlib
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import httpx
import psutil

from tests.support.daemons import answers, eventually, free_port

LOOK_SECONDS = 0.05
MEMORY_SECONDS = 1

Log = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Measure:
    """Calling runs from the endpoint's first request to its last reply."""

    log: Log
    start_up_seconds: float
    calling_seconds: float
    ending_seconds: float
    calling_cpu: float
    total_cpu: float
    caller_megabytes: float  # the peak of the process that the command starts
    child_megabytes: float  # the peak of the largest of its Python children

    @property
    def calls(self) -> int:
        return int(sum(seen["calls"] for seen in self.log.values()))

    @property
    def requests(self) -> int:
        return int(sum(seen["requests"] for seen in self.log.values()))

    @property
    def rate(self) -> float:
        return self.calls / self.calling_seconds

    @property
    def cpu_per_call(self) -> float:
        return self.calling_cpu / self.calls

    @property
    def seconds(self) -> float:
        return self.start_up_seconds + self.calling_seconds + self.ending_seconds


def hardware() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{os.cpu_count()} cores ({platform.machine()}), {memory:.0f} GiB, "
        f"Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} before the run"
    )


@contextlib.contextmanager
def endpoint() -> Iterator[str]:
    """Gives its address, without /v1."""
    port = free_port()
    with subprocess.Popen([sys.executable, "-m", "benchmarks.endpoint", str(port)]) as server:
        try:
            eventually(lambda: answers(f"http://127.0.0.1:{port}/log"), "the endpoint")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def family(process: psutil.Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def family_cpu(process: psutil.Process) -> float:
    """Of the process and all its descendants, Postgres among them, ended or not."""
    seconds = 0.0
    for one in family(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds += sum(one.cpu_times()[:4])
    return seconds


def _note_memory(process: psutil.Process, peaks: dict[int, float]) -> None:
    for one in family(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            if one.name() != "postgres":
                peaks[one.pid] = max(peaks.get(one.pid, 0), one.memory_info().rss / 1e6)


def measure(
    command: Sequence[object],
    url: str,
    calls: int,
    *,
    env: Mapping[str, str] | None = None,
    enough: Callable[[Log], bool] | None = None,
) -> Measure:
    """Once `enough` holds, the command is stopped, and only the `log` is of use."""
    with tempfile.TemporaryFile() as output, httpx.Client() as client:
        began, spent_before = time.time(), sum(os.times()[2:4])
        process = psutil.Popen(
            list(map(str, command)), env={**os.environ, **(env or {})}, stdout=output, stderr=output
        )
        marks: list[float] = []
        peaks: dict[int, float] = {}
        memory_at, stopped = 0.0, False
        while process.poll() is None:
            log = client.get(f"{url}/log").json()
            answered = sum(seen["calls"] for seen in log.values())
            if (log and not marks) or (answered >= calls and len(marks) == 1):
                marks.append(family_cpu(process))
            if time.time() > memory_at:
                memory_at = time.time() + MEMORY_SECONDS
                _note_memory(process, peaks)
            if enough and not stopped and enough(log):
                stopped = True
                process.terminate()
            near_an_edge = not marks or calls - answered < 2000
            time.sleep(LOOK_SECONDS * (1 if near_an_edge else 5))
        ended, total_cpu = time.time(), sum(os.times()[2:4]) - spent_before
        log = client.get(f"{url}/log").json()
        answered = sum(seen["calls"] for seen in log.values())
        if not stopped and (process.returncode or answered != calls):
            output.seek(0)
            said = output.read().decode(errors="replace")[-3000:]
            raise RuntimeError(f"{command[0]} made {answered} of {calls} calls:\n{said}")
    first, last = span(log)
    return Measure(
        log=log,
        start_up_seconds=first - began,
        calling_seconds=last - first,
        ending_seconds=ended - last,
        calling_cpu=[*marks, total_cpu][1] - marks[0],
        total_cpu=total_cpu,
        caller_megabytes=peaks.pop(process.pid),
        child_megabytes=max(peaks.values(), default=0),
    )


def span(log: Log) -> tuple[float, float]:
    return min(seen["first"] for seen in log.values()), max(seen["last"] for seen in log.values())


def verdict(name: str, value: float, target: str, met: bool) -> None:
    print(f"{name}: {value:.3g} (target {target}): {'met' if met else 'MISSED'}", flush=True)
