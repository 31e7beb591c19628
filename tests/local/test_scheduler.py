"""The order of work, seen by a worker that only takes notes."""

import asyncio
from pathlib import Path

import pytest

from polaudit.providers.local import scheduler
from polaudit.providers.local.answers import Distribution
from tests.local.tiny import OPTIONS, messages


class Notes:
    def __init__(self):
        self.loads, self.batches = [], []

    def load(self, folder, adapter, completion):
        self.loads.append(folder.name)
        return 0

    def read(self, prompts):
        self.batches.append([asked[0]["content"] for asked, _ in prompts])
        return [Distribution([0], [1], 1, []) for _ in prompts]

    def close(self):
        pass


@pytest.fixture
def notes(monkeypatch):
    notes = Notes()
    monkeypatch.setattr(scheduler, "WorkerProcess", lambda: notes)
    return notes


@pytest.fixture
def ask(notes):
    queue = scheduler.BatchScheduler()

    def ask(model, text, system="Rate it."):
        weights = scheduler.Weights(model, Path(model))
        return asyncio.wrap_future(queue.submit(weights, messages(text, system), OPTIONS))

    yield ask
    queue.close()


async def test_each_prompt_is_read_once_and_in_company(ask, notes):
    for _ in range(2):
        await asyncio.gather(*(ask("one", str(n)) for n in range(20) for _ in range(10)))
    assert sum(map(len, notes.batches)) == 20
    assert max(map(len, notes.batches)) > 1


async def test_a_batch_holds_one_wording(ask, notes):
    await asyncio.gather(*(ask("one", str(n), system) for n in range(8) for system in "abc"))
    assert {"".join(set(batch)) for batch in notes.batches} == {"a", "b", "c"}


@pytest.mark.slow
async def test_models_asked_at_once_are_each_loaded_once(ask, notes, monkeypatch):
    monkeypatch.setattr(scheduler, "LINGER_SECONDS", (4, 4))  # longer than a busy machine stalls

    async def sheet(model):
        for item in range(5):
            await ask(model, str(item))
            await asyncio.sleep(0.01)

    await asyncio.gather(*map(sheet, "abc"))
    assert notes.loads == ["a", "b", "c"]


async def test_a_caller_that_gives_up_leaves_the_others_their_answer(ask):
    first, second = ask("one", "Tea"), ask("one", "Tea")
    first.cancel()
    assert isinstance(await second, Distribution)
