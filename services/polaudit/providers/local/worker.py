"""The process that holds a model. `process.py` is the other end of its pipes."""

import gc
import json
import os
import sys
import threading
import time
from dataclasses import asdict
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polaudit.providers.local.reader import Reader


class _Worker:
    def __init__(self) -> None:
        self._reader: Reader | None = None

    def handle(self, request: dict[str, Any]) -> object:
        # Imported late, so that a broken installation is reported like any failure to load.
        from polaudit.providers.local.reader import Reader

        if "load" in request:
            started = time.monotonic()
            self._reader = None
            gc.collect()
            self._reader = Reader(*map(Path, request["load"]))
            return time.monotonic() - started
        assert self._reader
        results = self._reader.read(
            [(messages, tuple(codes)) for messages, codes in request["read"]]
        )
        return [result if isinstance(result, str) else asdict(result) for result in results]


def _listen(requests: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, even by `kill -9`, and so ends this process."""
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library's stray print must not pass for a reply
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    worker = _Worker()
    while line := requests.get():
        try:
            reply = {"result": worker.handle(json.loads(line))}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
