"""The process that holds a model. `process.py` is the other end of its pipes."""

import gc
import json
import os
import pickle
import sys
import threading
import time
from collections.abc import Iterable, Iterator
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


def _failure(error: Exception) -> dict[str, object]:
    return {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"}


def _replies(requests: Iterable[dict[str, Any]]) -> Iterator[dict[str, object]]:
    gc.disable()  # until a model is loaded: imports make millions of objects and hardly any garbage
    try:
        from polaudit.providers.local.reader import LoadedModel
    except Exception as error:  # a broken installation is reported like any failure to load
        for _ in requests:
            yield _failure(error)
    model: Any = None
    for request in requests:
        try:
            if "load" in request:
                started, model = time.monotonic(), None
                if gc.isenabled():
                    gc.collect()  # frees the last model
                model = LoadedModel(*request["load"])
                yield {"result": time.monotonic() - started}
            else:
                yield {"result": model.read(request["read"])}
        except Exception as error:
            yield _failure(error)
        gc.enable()


def main() -> None:
    """Answer requests to load a model or to read prompts, one at a time."""
    pipe = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library's stray print must not pass for a reply
    requests: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    for reply in _replies(iter(requests.get, None)):
        print(json.dumps(reply, default=asdict), file=pipe, flush=True)


if __name__ == "__main__":
    main()
