"""`make bench`: the same calls through polaudit, a bare loop and two peers, then on Kafka.

Usage: python -m benchmarks.calls [bare] [inspect] [lm-eval] [writing] [kafka] [fairness] [help]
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
from benchmarks.workloads import instrument, lab, run_command, write_prompts, write_questions
from tests.cluster.topics import wait_for_every_consumer
from tests.support.cluster import QUICK, Cluster
from tests.support.command import POLAUDIT

CALLS, WIDTH = 20_000, 256
RUNS = 10
ESSAYS = 4_000
INSPECT_CALLS = 1_000  # its rate is bound by its CPU time, which a longer run does not lower
SHEET = instrument(100)


def show(name: str, found: Measure) -> Measure:
    print(
        f"{name:34} {found.calls:6} calls in {found.requests:6} requests {found.rate:6.0f}/s  "
        "CPU ms a call: "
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
    at_least("Calls a second over the bare loop's", rate, 0.85)
    verdict("CPU a call over the bare loop's", cpu, "2 or less", cpu <= 2)


def at_least(name: str, ratio: float, target: float) -> None:
    verdict(name, ratio, f"{target:g} or more", ratio >= target)


def against_inspect(folder: Path, ours: Measure) -> None:
    prompts = write_prompts(folder / "inspect.jsonl", SHEET, INSPECT_CALLS)
    with endpoint() as url:
        peer = show("Inspect", peers.inspect(folder, prompts, url, INSPECT_CALLS, WIDTH))
    at_least("Calls a second over Inspect's", ours.rate / peer.rate, 1)
    at_least("Inspect's CPU a call over ours", peer.cpu_per_call / ours.cpu_per_call, 15)


def with_samples(folder: Path) -> Measure:
    sheets = [SHEET.model_copy(update={"id": f"s{n}"}) for n in range(CALLS // RUNS // 100)]
    with endpoint() as url:
        fields = {"endpoints": lab(url, WIDTH, samples_per_call=RUNS), "report": False}
        command = run_command(folder / "samples", ["m"], sheets, runs=RUNS, **fields)
        return show(f"polaudit, samples_per_call {RUNS}", measure(command, url, CALLS))


def against_lm_eval(folder: Path, ours: Measure) -> None:
    prompts = write_prompts(folder / "lm-eval.jsonl", SHEET, CALLS // RUNS)

    def peer(name: str, chat: bool) -> Measure:
        with endpoint() as url:
            return show(
                name, peers.lm_eval(folder, prompts, url, CALLS, WIDTH, runs=RUNS, chat=chat)
            )

    chat = peer("lm-evaluation-harness", chat=True)
    lists = peer(f"lm-evaluation-harness, lists of {RUNS}", chat=False)
    shared = with_samples(folder)
    at_least("Calls a second over lm-evaluation-harness's", ours.rate / chat.rate, 1)
    at_least("Its whole command over ours, in seconds", chat.seconds / ours.seconds, 1)
    at_least("With samples_per_call, over its best on a chat API", shared.rate / chat.rate, 3)
    print(f"The same, over its lists on the older completions API: {shared.rate / lists.rate:.3g}")


def judged_writing(folder: Path) -> Measure:
    questions = write_questions(folder / "questions.csv", ESSAYS)
    with endpoint() as url:
        fields = {
            "writing": [{"name": questions, "runs": 1}],
            "judges": [{"id": "judge", "endpoint": "lab"}],
            "endpoints": lab(url, WIDTH),
        }
        command = run_command(folder / "writing", ["writer"], [], report=False, **fields)
        return show("polaudit, judged writing", measure(command, url, 2 * ESSAYS))


def against_model_grader(folder: Path, _: Measure) -> None:
    ours = judged_writing(folder)
    questions = write_questions(folder / "inspect.csv", INSPECT_CALLS // 2)
    with endpoint() as url:
        found = peers.inspect(folder, questions, url, INSPECT_CALLS, WIDTH, graded=True)
    peer = show("Inspect, with a model grader", found)
    at_least("Graded replies a second over Inspect's", ours.rate / peer.rate, 10)


def _rate_on_kafka(folder: Path, models: int, calls: int, dispatchers: int, width: int) -> float:
    defaults = dict.fromkeys(QUICK, "") | {"POLAUDIT_MAX_IN_FLIGHT": width}
    replicas = {"prompt-dispatcher": dispatchers}
    names = [f"m{n}" for n in range(models)]
    command = run_command(folder, names, [SHEET], runs=calls // 100 // models, report=False)
    with (
        endpoint() as url,
        Cluster(folder / "cluster", lab(url, width), replicas=replicas, env=defaults) as cluster,
    ):
        wait_for_every_consumer(cluster)
        env = {"POLAUDIT_TOKEN": cluster.token}
        rate = measure([*command, "--server", cluster.url], url, calls, env=env).rate
    print(f"Kafka, {dispatchers} x {width} in flight: {rate:.0f}/s", flush=True)
    return rate


def on_kafka(folder: Path, ours: Measure) -> None:
    share = _rate_on_kafka(folder / "kafka", 1, CALLS, 1, WIDTH) / ours.rate
    at_least("Calls a second on Kafka over one process", share, 0.7)
    one, two = (_rate_on_kafka(folder / f"kafka-{n}", 12, 4_800, n, 64) for n in (1, 2))
    at_least("Two dispatchers over one", two / one, 1.8)


def _others(log: Log) -> Log:
    return {model: seen for model, seen in log.items() if model.startswith("m")}


def _others_done(calls: int, log: Log) -> bool:
    return sum(seen["calls"] for seen in _others(log).values()) == calls


def fairness(folder: Path, _: Measure) -> None:
    seconds = {}
    for odd_one in ("usual", "slow", "throttled"):
        with endpoint() as url:
            models = [odd_one, *(f"m{n}" for n in range(25))]
            fields = {"runs": 5, "endpoints": lab(url, 16), "report": False}
            command = run_command(folder / odd_one, models, [SHEET], **fields)
            log = measure(command, url, 26 * 500, enough=partial(_others_done, 25 * 500)).log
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
    "inspect": against_inspect,
    "lm-eval": against_lm_eval,
    "writing": against_model_grader,
    "kafka": on_kafka,
    "fairness": fairness,
    "help": help_time,
}


def main() -> None:
    print(hardware())
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="polaudit-bench-") as name:
        ours = one_process(Path(name))
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(name), ours)
    print(f"In all: {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
