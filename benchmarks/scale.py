"""`make bench-large`: an audit of the study's size, then one with ten times the models."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.measuring import Measure, endpoint, hardware, measure, verdict
from benchmarks.workloads import instrument, lab, run_command, write_articles

INSTRUMENTS = [instrument(62, 2), instrument(46, 3), instrument(70, 4)]
RUNS, ARTICLES = 10, 1062
CALLS_PER_MODEL = RUNS * sum(len(one.items) for one in INSTRUMENTS) + ARTICLES


def audit(folder: Path, models: int) -> Measure:
    articles = write_articles(folder / "articles.csv", ARTICLES)
    with endpoint() as url:
        fields = {"runs": RUNS, "news": articles, "endpoints": lab(url, 32)}
        command = run_command(
            folder / "audit", [f"m{n}" for n in range(models)], INSTRUMENTS, **fields
        )
        found = measure(command, url, models * CALLS_PER_MODEL)
    shutil.rmtree(folder / "audit")
    print(
        f"{models} models, {found.calls:,} calls: start-up {found.start_up_seconds:.1f} s, calling "
        f"{found.calling_seconds:.0f} s ({found.rate:.0f}/s, {1000 * found.cpu_per_call:.2f} CPU "
        f"ms a call), results and report {found.ending_seconds:.0f} s; calling process "
        f"{found.caller_megabytes:.0f} MB, results process {found.child_megabytes:.0f} MB",
        flush=True,
    )
    return found


def main() -> None:
    print(hardware())
    with tempfile.TemporaryDirectory(prefix="polaudit-bench-") as name:
        small, large = (audit(Path(name), models) for models in (26, 260))
    growth, memory = large.seconds / small.seconds, large.caller_megabytes
    verdict("Time for ten times the calls", growth, "10 or less", growth <= 10)
    verdict("Megabytes in the calling process", memory, "under 500", memory < 500)


if __name__ == "__main__":
    main()
