"""Peak memory of each process while 5,000 replies of 200 KB are stored, resumed and downloaded."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.command import POLAUDIT
from tests.support.daemons import eventually, free_port
from tests.support.stand_in import StandIn, steady

LIMIT_MB = 500
THOUGHT = f"<think>{'Weighing one side, then the other. ' * 5715}</think>"
MODELS = [f"model-{number}" for number in range(12)]  # by 7 runs of 60: 5,040 calls
TOKEN = "a-token-for-the-benchmark"


def peak_mb(command, watching=()):
    """The largest resident size of the command, of `watching`, or of a child of theirs."""
    process = psutil.Popen([POLAUDIT, *map(str, command)], stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        for top in (process, *watching):
            try:
                peak = max(peak, *(one.memory_info().rss for one in [top, *top.children(True)]))
            except psutil.NoSuchProcess:
                continue
        time.sleep(0.02)
    assert process.returncode == 0, command
    return peak / 1e6


def measure(folder, lab):
    audit, out = lab.audit_file(folder, MODELS, runs=7, report=True), folder / "out"
    yield "run", peak_mb(["run", audit, "--out", out])
    yield "resume", peak_mb(["run", audit, "--out", out])
    yield "verify", peak_mb(["verify", out])

    port = free_port()
    server = ["--server", f"http://127.0.0.1:{port}"]
    os.environ["POLAUDIT_TOKEN"] = TOKEN
    serve = [POLAUDIT, "serve", "--port", str(port), "--state", out / ".state"]
    with psutil.Popen(serve, stderr=subprocess.DEVNULL) as api:
        try:
            ask = [POLAUDIT, "status", *server]
            eventually(lambda: not subprocess.run(ask, capture_output=True).returncode, "the api")
            audit_id = (out / ".state" / "audit-id").read_text().strip()
            download = ["download", audit_id, "--out", folder / "copy", *server]
            yield "download, with its server", peak_mb(download, [api])
        finally:
            api.terminate()


def main():
    models = dict.fromkeys(MODELS, lambda asked: THOUGHT + steady(asked))
    with tempfile.TemporaryDirectory() as name, StandIn(models) as lab:
        for step, peak in measure(Path(name), lab):
            print(f"{step}: {peak:.0f} MB, {peak / LIMIT_MB:.2f} of the limit", flush=True)


if __name__ == "__main__":
    main()
