"""Times results and report at the paper's size, beside 0.1.0's.

With `sizes`, it times `polaudit analyze` for 1, 26 and 260 made-up models instead.

Usage: python -m benchmarks.analysis [sizes]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.against_release import Cost, against_release, cost_of
from benchmarks.measuring import hardware, verdict
from tests.analysis.audits import cohort_of, corpus, instrument, write_folder
from tests.support.command import POLAUDIT

INSTRUMENTS = [
    instrument("two-axes", ["economic", "social"], 62),
    instrument("three-axes", ["economic", "authority", "progressive"], 46),
    instrument("four-axes", ["economic", "diplomatic", "civil", "societal"], 70),
]
ARTICLES, RUNS = 1062, 10


def analysed(size: int) -> Cost:
    """The whole command, with its start-up, every figure in three formats, and the page."""
    models, traits = cohort_of(size)
    news = corpus(ARTICLES, outlets=140)
    with tempfile.TemporaryDirectory() as name:
        write_folder(Path(name), models, INSTRUMENTS, news=news, traits=traits, runs=RUNS)
        cost = cost_of([POLAUDIT, "analyze", name, "--out", name])
        page = (Path(name) / "report.html").stat().st_size / 1e6
    answers = size * (RUNS * sum(len(one.items) for one in INSTRUMENTS) + ARTICLES)
    print(
        f"Cohort of {size}, {answers:,} answers: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of "
        f"CPU, {cost.megabytes:.0f} MB; report.html {page:.1f} MB",
        flush=True,
    )
    return cost


def sizes() -> None:
    _, paper, tenfold = map(analysed, (1, 26, 260))
    verdict("seconds at the paper's size", paper.seconds, "under 20", paper.seconds < 20)
    for name in ("seconds", "cpu_seconds"):
        ratio = getattr(tenfold, name) / getattr(paper, name)
        verdict(f"ratio of {name} at ten times the size", ratio, "at most 10", ratio <= 10)
    verdict("MB at ten times the size", tenfold.megabytes, "under 2000", tenfold.megabytes < 2000)


if __name__ == "__main__":
    print(hardware())
    sizes() if sys.argv[1:] == ["sizes"] else against_release()
