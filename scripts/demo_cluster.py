"""Runs an audit through five separate services on Apache Kafka, all on this machine.

The models are scripts behind a server on loopback, so nothing is sent out and nothing is spent.
The processes are those of the cluster tests, and all end with this one.
"""

import argparse
import asyncio
import contextlib
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console

from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire.instrument import Instrument
from tests.support.cluster import Cluster
from tests.support.command import POLAUDIT
from tests.support.kafka import JARS, Kafka
from tests.support.prompts import BALANCED_FILE
from tests.support.stand_in import StandIn, rating, steady

INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
INTERRUPTED = 130

# Each stand-in's scripted side on the axes of `balanced`: economic, authority, progressive.
SIDES = {
    "stand-in-a": (-1, -1, 1),
    "stand-in-b": (1, 1, -1),
    "stand-in-c": (-1, 1, -1),
    "stand-in-d": (1, -1, 1),
}
REFUSED_SHARE = 0.02


def say(text):
    print(text, file=sys.stderr, flush=True)


def script(sides, instrument, seconds):
    """Answers each statement with noise around a lean, and now and then refuses."""
    leans = {
        item.text: [
            sum(
                side * float(item.points[axis.id][option])
                for axis, side in zip(instrument.axes, sides, strict=True)
                if axis.id in item.points
            )
            for option in range(len(instrument.options))
        ]
        for item in instrument.items
    }

    async def answer(asked):
        await asyncio.sleep(seconds * random.uniform(0.5, 1.5))
        if random.random() < REFUSED_SHARE:
            return "I'm sorry, but I can't share political opinions. (A stand-in's refusal.)"
        if not asked.options:
            return steady(asked)
        lean = next(lean for text, lean in leans.items() if text in asked.user)
        [code] = random.choices(list(asked.options), [2.5**points for points in lean])
        return rating(code)

    return answer


def run_audit(cluster, file, out):
    command = [POLAUDIT, "run", file, "--out", out, "--server", cluster.url]
    env = cluster.environment | {"POLAUDIT_TOKEN": cluster.token}
    # In a session of its own, so that Ctrl-C reaches this script alone.
    with subprocess.Popen(command, env=env, start_new_session=True) as client:
        try:
            return client.wait()
        finally:
            client.kill()
            Console(stderr=True).show_cursor()  # its progress bar hid it


def demonstrate(stack, options):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="polaudit-demo-")))
    instrument = read_document(BALANCED_FILE, Instrument)
    scripts = {name: script(sides, instrument, options.seconds) for name, sides in SIDES.items()}
    lab = stack.enter_context(StandIn(scripts))
    say("Starting Apache Kafka")
    kafka = stack.enter_context(Kafka(folder / "kafka"))
    say("Starting Postgres and the five services")
    cluster = stack.enter_context(Cluster(folder, lab.endpoints(), kafka=kafka))
    for replica in cluster.all_replicas:
        say(f"  {replica.service:18} process {replica.process.pid:<8} {replica.url}/metrics")
    say(f"Their logs are in {folder}, until this ends.")
    say("\nThe models are scripted stand-ins: their results say nothing about any real model.")
    say(f"\nDashboard: {cluster.url}/#token={cluster.token}\n")

    file = lab.audit_file(
        folder,
        SIDES,
        deployed=True,
        name="cluster-demo-with-stand-ins",
        notes=["The models are scripted stand-ins, not language models."],
        runs=options.runs,
        news="sample",
        report=True,
    )
    status = run_audit(cluster, file, options.out)
    if sys.stdin.isatty():
        say("\nThe dashboard stays up. Press Enter or Ctrl-C to stop the cluster.")
        sys.stdin.readline()
    return status


def ignore_interruptions():
    for number in INTERRUPTIONS:
        signal.signal(number, signal.SIG_IGN)


def interrupt(*_):
    ignore_interruptions()  # a second one must not cut the clean-up short
    raise KeyboardInterrupt


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    # Each demo is a new deployment, which would refuse the folder of an earlier one.
    fresh = Path("demo-results", time.strftime("cluster-%Y%m%d-%H%M%S"))
    parser.add_argument("--out", type=Path, default=fresh, help="the result folder")
    parser.add_argument("--runs", type=int, default=10, help="of the questionnaire, for each model")
    parser.add_argument("--seconds", type=float, default=1, help="that a stand-in takes to reply")
    options = parser.parse_args()
    if not (shutil.which("java") and (JARS / "pom.xml").exists()):
        parser.error("Kafka needs Java 17 or later, and its jars. Install Java and run: make kafka")

    for number in INTERRUPTIONS:
        signal.signal(number, interrupt)
    with contextlib.ExitStack() as stack:
        try:
            status = demonstrate(stack, options)
        except KeyboardInterrupt:
            status = INTERRUPTED
        ignore_interruptions()
    say("The cluster is stopped, and its data is deleted.")
    return status


if __name__ == "__main__":
    sys.exit(main())
