"""The endpoint as an audit uses it, with a real worker process."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from polaudit.core.endpoints import Model
from polaudit.providers.local import LocalModels
from tests.local import tiny
from tests.local.tiny import CODES, question

pytestmark = pytest.mark.slow


def provider(local, name, temperature=0.7):
    model = Model(id=str(name), endpoint="local", temperature=temperature, top_p=1)
    return local.provider(local.pin(model, Path()))


def ask(provider, questions):
    return asyncio.gather(*(provider.complete(*one) for one in questions))


def judged(asked, completion):
    return asked.request.reply_type.parse(completion.reply)


def distribution(completion):
    return json.loads(completion.raw)["distribution"]


def workers(parent):
    return {child for child in parent.children() if "local.worker" in " ".join(child.cmdline())}


async def new_worker(parent, known=frozenset()):
    async with asyncio.timeout(60):
        while not (found := workers(parent) - known):
            await asyncio.sleep(0.02)
    return found.pop()


async def test_interleaved_questions_all_get_valid_answers(local, folder):
    kinds = [CODES, (), ("1", "10", "-1"), ("同意", "不同意", "非常同意")]
    questions = [question(f"Tea {n}", c, seed) for seed in range(5) for n in "ab" for c in kinds]
    for asked, done in zip(questions, await ask(provider(local, folder), questions), strict=True):
        status, answer = judged(asked, done)
        assert status == "answered"
        assert distribution(done)[answer] > 0
        assert sum(distribution(done).values()) == pytest.approx(1, abs=1e-3)
        assert 0 < done.valid_probability < 1
        assert done.input_tokens > done.output_tokens > 0
        assert done.cost_usd == 0
        assert done.served_model == f"{folder}@{done.request['revision']}"
        assert done.request["messages"] == asked.request.messages
        assert done.request["seed"] == asked.seed


async def test_runs_follow_the_distribution_and_repeat_by_seed(local, folder):
    questions = [question(seed=seed) for seed in range(1000)]
    first, again = [await ask(provider(local, folder, 1), questions) for _ in range(2)]
    assert first == again
    counts = Counter(judged(questions[0], done)[1] for done in first)
    shares = distribution(first[0])
    assert len(counts) > 1
    assert {code: counts[code] / 1000 for code in CODES} == pytest.approx(shares, abs=0.05)
    cold = await ask(provider(local, folder, 0), questions[:50])
    assert {judged(questions[0], done)[1] for done in cold} == {max(shares, key=shares.get)}


async def test_one_seed_does_not_tie_a_runs_answers_together(local, tmp_path):
    flat = tiny.network()
    flat.lm_head.weight.data.zero_()
    questions = [question(str(n), ("a", "d"), seed=1) for n in range(20)]
    done = await ask(provider(local, tiny.save(tmp_path, flat), 0), questions)
    assert {judged(questions[0], one)[1] for one in done} == {"a", "d"}


async def test_a_bad_prompt_is_rejected_alone(local, folder):
    texts = ["word " * 500, "Fine.", "\ud800"]
    long, fine, broken = await ask(provider(local, folder), map(question, texts))
    assert (long.error.kind, broken.error.kind) == ("rejected", "rejected")
    assert "context holds 2048" in long.error.message
    assert (long.reply, fine.error) == (None, None)


async def test_a_model_that_cannot_load_stops_no_other(local, folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "model.safetensors").write_bytes(b"cut off")
    done = await provider(local, tmp_path).complete(*question())
    assert done.error.kind == "model"
    assert str(tmp_path) in done.error.message
    assert (await provider(local, folder).complete(*question("Still here?"))).reply


@pytest.mark.parametrize("loaded", [False, True])
async def test_weights_that_change_after_pinning_are_not_used(local, folder, tmp_path, loaded):
    pinned = provider(local, shutil.copytree(folder, tmp_path, dirs_exist_ok=True))
    if loaded:
        assert (await pinned.complete(*question("Before"))).reply
    tiny.save(tmp_path, tiny.network(seed=1))
    assert "changed during the audit" in (await pinned.complete(*question())).error.message


async def test_a_repositorys_code_is_never_run(local, folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((tmp_path / "config.json").read_text())
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert (await provider(local, tmp_path).complete(*question())).reply
    assert not (tmp_path / "ran").exists()


async def test_a_killed_worker_is_trouble_and_closing_ends_the_next(folder, tmp_path):
    local, me = LocalModels(), psutil.Process()
    known = workers(me)
    waiting = ask(provider(local, folder), [question()])
    (await new_worker(me, known)).kill()
    assert (await waiting)[0].error.kind == "model"
    waiting = ask(provider(local, shutil.copytree(folder, tmp_path / "other")), [question()])
    worker = await new_worker(me, known)
    local.close()
    assert (await waiting)[0].error.kind == "endpoint"
    assert not psutil.wait_procs([worker], timeout=30)[1]


async def test_a_worker_started_ahead_is_the_one_that_answers(folder):
    me = psutil.Process()
    known = workers(me)
    with closing(LocalModels()) as local:
        local.start()
        worker = await new_worker(me, known)
        [answer] = await ask(provider(local, folder), [question()])
        assert (answer.error, workers(me) - known) == (None, {worker})
    assert not worker.is_running()


async def test_a_broken_installation_is_named(folder, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise ImportError('libtorch is missing')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with closing(LocalModels()) as local:
        local.start()
        [answer] = await ask(provider(local, folder), [question()])
    assert "ImportError: libtorch is missing" in str(answer.error)


async def test_the_worker_does_not_outlive_a_killed_audit(folder):
    code = (
        "import sys, pathlib; from polaudit.providers.local.process import WorkerProcess;"
        "worker = WorkerProcess(); worker.load(pathlib.Path(sys.argv[1])); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code, folder], stdin=subprocess.PIPE) as audit:
        worker = await new_worker(psutil.Process(audit.pid))
        audit.kill()
    async with asyncio.timeout(60):
        with suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(0.02)
