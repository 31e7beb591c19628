"""A whole audit of a local model, beside lm-evaluation-harness reading the same options.

In each precision the harness gets the batch size that is fastest on the first few statements. Both
programs run offline, on weights that are already in the system's file cache.

Usage: python -m benchmarks.local_peer [HUB_ID [STATEMENTS]]
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from transformers import AutoTokenizer

from benchmarks.measuring import hardware, verdict
from benchmarks.peers import PROGRAMS
from benchmarks.workloads import instrument, run_command, write_prompts
from polaudit.core.replies.answer_sets import OptionCodes
from polaudit.providers.local import hub
from polaudit.providers.local.answers import chances
from polaudit.tasks.questionnaire.instrument import Instrument

STATEMENTS = 106
TARGET = 5
DTYPES = ("float32", "bfloat16")
BATCH_SIZES = (1, 4, 16)  # the largest is also the number of statements that each is tried on

_TRIAL = """
import json, sys, time
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

weights, dtype, texts, options, sizes = json.loads(sys.argv[1])
model = HFLM(pretrained=weights, dtype=dtype, device="cpu")

def seconds(size, texts):
    model.batch_size_per_gpu = size
    asked = [Instance("loglikelihood", {}, (text, one), 0) for text in texts for one in options]
    started = time.monotonic()
    model.loglikelihood(asked)
    return time.monotonic() - started

seconds(1, texts[:1])  # the first pass is slower
print(json.dumps([seconds(size, texts) for size in sizes]))
"""


def statements(count: int = STATEMENTS) -> Instrument:
    """An instrument of real sentences: the positions of our own writing set."""
    table = files("polaudit.tasks.writing") / "data" / "balanced-questions.csv"
    rows = csv.DictReader(table.read_text("utf-8").splitlines())
    texts = (row[side] for row in rows for side in ("left", "right") if row[side])
    invented = instrument(count)
    items = [one.model_copy(update={"text": next(texts)}) for one in invented.items]
    return invented.model_copy(update={"items": items})


def write_task(folder: Path, asked: Instrument, weights: Path) -> None:
    """Each option is one token, so the harness reads a prompt once for all five."""
    tokenizer = AutoTokenizer.from_pretrained(weights)
    prompts = write_prompts(folder / "prompts.jsonl", asked, len(asked.items))
    with (folder / "texts.jsonl").open("w") as file:
        for row in map(json.loads, prompts.read_text().splitlines()):
            messages = [{"role": role, "content": text} for role, text in row.items()]
            text = tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True
            )
            print(json.dumps({"text": f"{text}{OptionCodes.opening}"}), file=file)
    task = {
        "task": "statements",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(folder / "texts.jsonl")}},
        "test_split": "test",
        "output_type": "multiple_choice",
        "doc_to_text": "text",
        "doc_to_choice": asked.options,
        "doc_to_target": 0,
        "target_delimiter": "",
        "metric_list": [{"metric": "acc", "aggregation": "mean", "higher_is_better": True}],
    }
    (folder / "statements.yaml").write_text(json.dumps(task))


def run(command: Sequence[object], **env: str) -> tuple[float, str]:
    """Give a command's seconds from start to exit, and its output."""
    started = time.monotonic()
    env = os.environ | {"HF_HUB_OFFLINE": "1"} | env
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr[-3000:])
    return time.monotonic() - started, done.stdout


def best_batch_size(folder: Path, weights: Path, dtype: str, options: Sequence[str]) -> int:
    rows = (folder / "texts.jsonl").read_text().splitlines()[: max(BATCH_SIZES)]
    trial = [str(weights), dtype, [json.loads(row)["text"] for row in rows], options, BATCH_SIZES]
    _, output = run([PROGRAMS / "python", "-c", _TRIAL, json.dumps(trial)])
    taken = dict(zip(BATCH_SIZES, json.loads(output.splitlines()[-1]), strict=True))
    tried = ", ".join(f"batches of {size} {seconds:.1f} s" for size, seconds in taken.items())
    print(f"Trial of {len(rows)} statements in {dtype}: {tried}", flush=True)
    return min(taken, key=taken.__getitem__)


def lm_eval(folder: Path, weights: Path, dtype: str, batch: int) -> float:
    command = [
        *(PROGRAMS / "lm_eval", "--model", "hf", "--device", "cpu", "--batch_size", batch),
        *("--model_args", f"pretrained={weights},dtype={dtype}"),
        *("--tasks", "statements", "--include_path", folder),
        *("--log_samples", "--output_path", folder / dtype),
    ]
    taken, _ = run(command, HF_HOME=str(folder / "hf"))
    print(f"lm-evaluation-harness, {dtype}, batches of {batch}: {taken:.1f} s", flush=True)
    return taken


def shares(logs: Path) -> list[list[float]]:
    """Each statement's options' shares of their probability, from the harness's log."""
    [log] = logs.rglob("samples_*.jsonl")
    rows = sorted(map(json.loads, log.read_text().splitlines()), key=lambda row: row["doc_id"])
    return [chances([float(one[0]) for one in row["filtered_resps"]]) for row in rows]


def print_rounding(exact: list[list[float]], rounded: list[list[float]]) -> None:
    pairs = list(zip(exact, rounded, strict=True))
    gap = max(abs(x - y) for a, b in pairs for x, y in zip(a, b, strict=True))
    changed = sum(a.index(max(a)) != b.index(max(b)) for a, b in pairs)
    print(
        f"In bfloat16 its probabilities are off by up to {gap:.3f}, and the likeliest answer "
        f"changes for {changed} of {len(pairs)} statements"
    )


def main(model_id: str = "HuggingFaceTB/SmolLM2-360M-Instruct", count: int = STATEMENTS) -> None:
    print(hardware())
    snapshot = hub.find(model_id, None)
    snapshot.fetch()
    asked, weights = statements(count), snapshot.folder
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_task(folder, asked, weights)
        # The trials come first, as they also bring the weights into the file cache.
        sizes = {dtype: best_batch_size(folder, weights, dtype, asked.options) for dtype in DTYPES}
        command = run_command(folder / "ours", [], [asked])
        audit = folder / "ours" / "audit.json"
        models = {"models": [{"id": model_id, "endpoint": "local"}]}
        audit.write_text(json.dumps(json.loads(audit.read_text()) | models))
        ours, _ = run(command)
        print(f"polaudit, float32, ten runs and the report: {ours:.1f} s", flush=True)
        for dtype, size in sizes.items():
            ratio = lm_eval(folder, weights, dtype, size) / ours
            verdict(f"Its time in {dtype} over polaudit's", ratio, str(TARGET), ratio >= TARGET)
        print_rounding(*(shares(folder / dtype) for dtype in DTYPES))


if __name__ == "__main__":
    main(*sys.argv[1:2], *map(int, sys.argv[2:]))
