"""Decides which model is in memory and which prompts it reads next. Each is read only once."""

import threading
import time
from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from polaudit.core.digest import digest
from polaudit.core.prompts import Messages
from polaudit.providers.completion import CallError
from polaudit.providers.local import files
from polaudit.providers.local.answers import Distribution, Wanted
from polaudit.providers.local.process import Result, WorkerError, WorkerProcess

BATCH = 16
CACHE_SIZE = 50_000  # distributions, of at most 3 kB each
GATHER_SECONDS = 0.01
LINGER_SECONDS = (1.0, 30.0)  # the least and most to wait for more prompts for the loaded model
_CLOSED = CallError("endpoint", "the local endpoint was closed")


@dataclass(frozen=True)
class Weights:
    """Where a model's files are."""

    name: str
    folder: Path
    adapter: Path | None = None  # its folder, which may be the model's
    hashes: tuple[tuple[Path, str], ...] = ()  # of users' folders, which can change in an audit
    completion: bool = False  # whether to load it without its chat template


_Key = tuple[Weights, str, Wanted]  # with the hash of the messages


@dataclass(frozen=True, eq=False)
class _Job:
    key: _Key
    messages: Messages
    wanted: Wanted
    future: Future[Result]


class BatchScheduler:
    """Holds one model at a time, and stays with it while its questions keep coming.

    One model already takes all cores or the GPU, so a second would only cost memory.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Weights, list[_Job]] = {}
        self._pending: dict[_Key, Future[Result]] = {}
        self._cache: OrderedDict[_Key, Distribution] = OrderedDict()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="local-models", daemon=True)
        self._worker = WorkerProcess()
        self._broken: dict[Weights, CallError] = {}
        self._loaded: Weights | None = None
        self._linger = 0.0

    def start(self) -> None:
        """Start the worker ahead of the first prompt."""
        self._worker.start()

    def submit(self, weights: Weights, messages: Messages, wanted: Wanted) -> Future[Result]:
        """Queue a prompt, unless its result is cached or on its way, and return that result."""
        key = (weights, digest(messages), wanted)
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()  # it is shared, so no one caller may cancel it
        with self._changed:
            if key in self._pending:
                return self._pending[key]
            if key in self._cache:
                self._cache.move_to_end(key)
                future.set_result(self._cache[key])
            elif self._closed:
                future.set_result(_CLOSED)
            else:
                self._pending[key] = future
                self._waiting.setdefault(weights, []).append(_Job(key, messages, wanted, future))
                if self._thread.ident is None:
                    self._thread.start()
                self._changed.notify()
        return future

    def close(self) -> None:
        """Stop the worker, and fail every prompt that still waits."""
        with self._changed:
            self._closed = True
            self._waiting.clear()
            pending, self._pending = self._pending, {}
            self._changed.notify()
        self._worker.close()
        for future in pending.values():
            future.set_result(_CLOSED)

    def _serve(self) -> None:
        while jobs := self._next_batch():
            results = self._read(jobs[0].key[0], jobs)
            for job, result in zip(jobs, results, strict=True):
                with self._changed:
                    if self._closed:
                        return
                    del self._pending[job.key]
                    if isinstance(result, Distribution):
                        self._cache[job.key] = result
                    if len(self._cache) > CACHE_SIZE:
                        self._cache.popitem(last=False)
                job.future.set_result(result)

    def _next_batch(self) -> list[_Job]:
        with self._changed:
            # Callers store their answers before they ask again, so a pause need not be the end.
            self._changed.wait_for(
                lambda: self._closed or self._loaded in self._waiting, self._linger
            )
            self._changed.wait_for(lambda: self._closed or self._waiting)
        time.sleep(GATHER_SECONDS)
        with self._changed:
            if self._closed:
                return []
            weights = next(iter(self._waiting))
            if self._loaded in self._waiting:
                weights = self._loaded
            jobs = self._waiting.pop(weights)
            # Prompts can share a pass only if they share their instructions.
            batch = [job for job in jobs if job.messages[:-1] == jobs[0].messages[:-1]][:BATCH]
            if rest := [job for job in jobs if job not in batch]:
                self._waiting[weights] = rest
            return batch

    def _read(self, weights: Weights, jobs: list[_Job]) -> list[Result]:
        if weights not in self._broken:
            try:
                if weights != self._loaded:
                    self._load(weights)
                results = self._worker.read([(job.messages, job.wanted) for job in jobs])
                _require_unchanged(weights)  # every time: loaded weights may map their file
                return results
            except (WorkerError, OSError) as error:
                self._loaded, self._linger = None, 0
                self._broken[weights] = CallError("model", f"{weights.name} cannot be run: {error}")
        return [self._broken[weights]] * len(jobs)

    def _load(self, weights: Weights) -> None:
        seconds = self._worker.load(weights.folder, weights.adapter, weights.completion)
        least, most = LINGER_SECONDS
        # Waiting as long as a load takes at most doubles the cost of a needless change of model.
        self._loaded, self._linger = weights, min(max(seconds, least), most)


def _require_unchanged(weights: Weights) -> None:
    if any(files.content_hash(folder) != pinned for folder, pinned in weights.hashes):
        raise WorkerError("its files changed during the audit; run the same command again")
