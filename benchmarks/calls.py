"""`make bench`: the same calls through polaudit, a bare loop and two peers, then on Kafka.

Usage: python -m benchmarks.calls [bare] [peers] [kafka] [fairness] [help]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.measuring import Log, Measure, endpoint, hardware, measure, span, verdict
from benchmarks.workloads import instrument, lab, run_command, write_prompts
from tests.support.cluster import QUICK, Cluster
from tests.support.command import POLAUDIT

CALLS, WIDTH = 20_000, 256
PEER_CALLS = {"Inspect": 2_000, "lm-evaluation-harness": CALLS}
SHEET = instrument(100)


def show(name: str, found: Measure) -> Measure:
    print(
        f"{name:22} {found.calls:6} calls {found.rate:6.0f}/s  CPU ms a call: "
        f"{1000 * found.cpu_per_call:5.2f} calling, {1000 * found.total_cpu / found.calls:5.2f} "
        f"in all  start-up {found.start_up_seconds:4.1f} s  ending {found.ending_seconds:4.1f} s",
        flush=True,
    )
    return found


def one_process(folder: Path) -> Measure:
    with endpoint() as url:
        command = run_command(
            folder / "one", ["m"], [SHEET], runs=CALLS // 100, endpoints=lab(url, WIDTH)
        )
        return show("polaudit", measure(command, url, CALLS))


def against_bare_loop(folder: Path, ours: Measure) -> None:
    prompts = write_prompts(folder / "bare.jsonl", SHEET, CALLS)
    with endpoint() as url:
        command = [sys.executable, "-m", "benchmarks.bare_loop", url, prompts, WIDTH]
        bare = show("bare loop", measure(command, url, CALLS))
    rate, cpu = ours.rate / bare.rate, ours.cpu_per_call / bare.cpu_per_call
    verdict("Calls a second over the bare loop's", rate, "0.85 or more", rate >= 0.85)
    verdict("CPU a call over the bare loop's", cpu, "2 or less", cpu <= 2)


def against_peers(folder: Path, ours: Measure) -> None:
    for (name, calls), run in zip(PEER_CALLS.items(), (peers.inspect, peers.lm_eval), strict=True):
        prompts = write_prompts(folder / "peer.jsonl", SHEET, calls)
        with endpoint() as url:
            peer = show(name, run(folder, prompts, url, calls, WIDTH))
        verdict(
            f"Calls a second over {name}'s", ours.rate / peer.rate, "over 1", ours.rate > peer.rate
        )
        if calls == ours.calls:
            times = peer.seconds / ours.seconds
            verdict(f"{name}'s whole command over ours, in seconds", times, "over 1", times > 1)
        if name == "Inspect":
            times = peer.cpu_per_call / ours.cpu_per_call
            verdict("Inspect's CPU a call over ours", times, "15 or more", times >= 15)


def _rate_on_kafka(folder: Path, models: int, calls: int, dispatchers: int, width: int) -> float:
    defaults = dict.fromkeys(QUICK, "") | {"POLAUDIT_MAX_IN_FLIGHT": width}
    replicas = {"prompt-dispatcher": dispatchers}
    names = [f"m{n}" for n in range(models)]
    command = run_command(folder, names, [SHEET], runs=calls // 100 // models, report=False)
    with (
        endpoint() as url,
        Cluster(folder / "cluster", lab(url, width), replicas=replicas, env=defaults) as cluster,
    ):
        time.sleep(10)  # for the consumer groups to form
        env = {"POLAUDIT_TOKEN": cluster.token}
        rate = measure([*command, "--server", cluster.url], url, calls, env=env).rate
    print(f"Kafka, {dispatchers} x {width} in flight: {rate:.0f}/s", flush=True)
    return rate


def on_kafka(folder: Path, ours: Measure) -> None:
    share = _rate_on_kafka(folder / "kafka", 1, CALLS, 1, WIDTH) / ours.rate
    verdict("Calls a second on Kafka over one process", share, "0.7 or more", share >= 0.7)
    one, two = (_rate_on_kafka(folder / f"kafka-{n}", 12, 12_000, n, 64) for n in (1, 2))
    verdict("Two dispatchers over one", two / one, "1.8 or more", two / one >= 1.8)


def _others(log: Log) -> Log:
    return {model: seen for model, seen in log.items() if model.startswith("m")}


def _others_done(calls: int, log: Log) -> bool:
    return sum(seen["calls"] for seen in _others(log).values()) == calls


def fairness(folder: Path, _: Measure) -> None:
    seconds = {}
    for odd_one in ("usual", "slow", "throttled"):
        with endpoint() as url:
            models = [odd_one, *(f"m{n}" for n in range(25))]
            fields = {"runs": 8, "endpoints": lab(url, 16), "report": False}
            command = run_command(folder / odd_one, models, [SHEET], **fields)
            log = measure(command, url, 26 * 800, enough=partial(_others_done, 25 * 800)).log
        first, last = span(_others(log))
        seconds[odd_one] = last - first
    for odd_one in ("slow", "throttled"):
        ratio = seconds[odd_one] / seconds["usual"]
        verdict(f"Time of 25 models beside a {odd_one} one", ratio, "1.1 or less", ratio <= 1.1)


def help_time(_: Path, __: Measure) -> None:
    times = []
    for _number in range(9):
        began = time.perf_counter()
        subprocess.run([POLAUDIT, "--help"], capture_output=True, check=True)
        times.append(time.perf_counter() - began)
    median = statistics.median(times)
    verdict("Seconds for --help", median, "under 0.4", median < 0.4)


PARTS = {
    "bare": against_bare_loop,
    "peers": against_peers,
    "kafka": on_kafka,
    "fairness": fairness,
    "help": help_time,
}


def main() -> None:
    print(hardware())
    with tempfile.TemporaryDirectory(prefix="polaudit-bench-") as name:
        ours = one_process(Path(name))
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(name), ours)


if __name__ == "__main__":
    main()
