"""The process that holds a model. `process.py` is the other end of its pipes."""

import gc
import json
import os
import pickle
import sys
import threading
import time
from dataclasses import asdict
from queue import SimpleQueue
from typing import Any


def _listen(requests: SimpleQueue[dict[str, Any]]) -> None:
    """Queue the parent's requests. Exit when its pipe closes, as it does even after `kill -9`."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def main() -> None:
    """Answer requests to load a model or to read prompts, one at a time."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library's stray print must not pass for a reply
    requests: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    model: Any = None
    while request := requests.get():
        try:
            # Imported late, so that a broken installation is reported like any failure to load.
            from polaudit.providers.local.reader import LoadedModel

            if "load" in request:
                started, model = time.monotonic(), None
                gc.collect()
                model = LoadedModel(*request["load"])
                reply: dict[str, object] = {"result": time.monotonic() - started}
            else:
                reply = {"result": model.read(request["read"])}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"}
        print(json.dumps(reply, default=asdict), file=replies, flush=True)


if __name__ == "__main__":
    main()
