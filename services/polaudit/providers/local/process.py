"""Starts and talks to the worker process: a pickled request in, a line of JSON out.

A process, unlike a thread, can be stopped in the middle of a pass, never holds the interpreter's
lock against the event loop, and takes only itself down when memory runs out.
"""

import json
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from polaudit.core.prompts import Messages
from polaudit.providers.completion import CallError
from polaudit.providers.local.answers import Distribution, Wanted, Written

# -P keeps the working folder, which may be a model's repository, off the import path.
_COMMAND = [sys.executable, "-P", "-m", "polaudit.providers.local.worker"]

Result = Distribution | Written | CallError


class WorkerError(Exception):
    """The model cannot be run."""


class WorkerProcess:
    """Starts on first use, and again after a crash. One thread asks; any may close."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def start(self) -> None:
        """Start the process now, so that it imports its libraries before it is needed."""
        self._running()

    def load(self, folder: Path, adapter: Path | None = None, completion: bool = False) -> float:
        """Replace the model in memory, and return the seconds that this took."""
        return float(self._ask({"load": (folder, adapter, completion)}))

    def read(self, prompts: list[tuple[Messages, Wanted]]) -> list[Result]:
        """Return each prompt's result. Raises WorkerError if the model fails."""
        return [
            CallError("rejected", result)
            if isinstance(result, str)
            else (Written if "text" in result else Distribution)(**result)
            for result in self._ask({"read": prompts})
        ]

    def close(self) -> None:
        """Kill the process, and start no other."""
        with self._lock:
            self._closed = True
        self._stop()

    def _ask(self, request: dict[str, object]) -> Any:
        process = self._running()
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(pickle.dumps(request))
            process.stdin.flush()
            reply = json.loads(process.stdout.readline())
        except (OSError, ValueError) as error:
            self._stop()
            raise WorkerError(
                f"its process ended with status {process.wait()}, most often for lack of memory; "
                "free some or choose a smaller model, then run the same command again"
            ) from error
        if "error" in reply:
            raise WorkerError(reply["error"])
        return reply["result"]

    def _running(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise WorkerError("the local endpoint was closed")
            self._process = self._process or subprocess.Popen(
                _COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # Threads that spin while they wait slow each other down on a busy machine.
                env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ, "HF_HUB_OFFLINE": "1"},
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
            return self._process

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()
