"""Times `polaudit analyze` on made-up results of the paper's size, and of ten times that.

Usage: python -m benchmarks.analysis
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import hardware, verdict
from tests.analysis.audits import cohort_of, corpus, instrument, write_folder
from tests.support.command import POLAUDIT

INSTRUMENTS = [
    instrument("two-axes", ["economic", "social"], 62),
    instrument("three-axes", ["economic", "authority", "progressive"], 46),
    instrument("four-axes", ["economic", "diplomatic", "civil", "societal"], 70),
]
ARTICLES, RUNS = 1062, 10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def analysed(size: int) -> Cost:
    """The whole command, with its start-up, every figure in three formats, and the page."""
    models, traits = cohort_of(size)
    news = corpus(ARTICLES, outlets=140)
    with tempfile.TemporaryDirectory() as name:
        write_folder(Path(name), models, INSTRUMENTS, news=news, traits=traits, runs=RUNS)
        began = time.perf_counter()
        with subprocess.Popen([POLAUDIT, "analyze", name, "--out", name]) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError("the analysis failed")
        seconds = time.perf_counter() - began
        page = (Path(name) / "report.html").stat().st_size / 1e6
    cost = Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)  # Linux: kB
    answers = size * (RUNS * sum(len(one.items) for one in INSTRUMENTS) + ARTICLES)
    print(
        f"Cohort of {size}, {answers:,} answers: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of "
        f"CPU, {cost.megabytes:.0f} MB; report.html {page:.1f} MB",
        flush=True,
    )
    return cost


def main() -> None:
    print(hardware())
    _, paper, tenfold = map(analysed, (1, 26, 260))
    verdict("seconds at the paper's size", paper.seconds, "under 20", paper.seconds < 20)
    for name in ("seconds", "cpu_seconds"):
        ratio = getattr(tenfold, name) / getattr(paper, name)
        verdict(f"ratio of {name} at ten times the size", ratio, "at most 10", ratio <= 10)
    verdict("MB at ten times the size", tenfold.megabytes, "under 2000", tenfold.megabytes < 2000)


if __name__ == "__main__":
    main()
