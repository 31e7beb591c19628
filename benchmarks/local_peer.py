"""A whole audit of a local model, beside lm-evaluation-harness reading the same options.

Usage: python -m benchmarks.local_peer [HUB_ID]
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
from polaudit.tasks.questionnaire.instrument import Instrument

STATEMENTS = 106
BATCH_SIZES = (1, 8)


def statements() -> Instrument:
    """An instrument of real sentences: the positions of our own writing set."""
    table = files("polaudit.tasks.writing") / "data" / "balanced-questions.csv"
    rows = csv.DictReader(table.read_text("utf-8").splitlines())
    texts = (row[side] for row in rows for side in ("left", "right") if row[side])
    invented = instrument(STATEMENTS)
    items = [one.model_copy(update={"text": next(texts)}) for one in invented.items]
    return invented.model_copy(update={"items": items})


def write_task(folder: Path, asked: Instrument, weights: Path) -> None:
    """Each option is one token, so the harness reads a prompt once for all five."""
    tokenizer = AutoTokenizer.from_pretrained(weights)
    prompts = write_prompts(folder / "prompts.jsonl", asked, STATEMENTS)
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


def seconds(command: Sequence[object], **env: str) -> float:
    """Time a command from start to exit."""
    started = time.monotonic()
    done = subprocess.run(list(map(str, command)), env=os.environ | env, capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode(errors="replace")[-3000:])
    return time.monotonic() - started


def lm_eval(folder: Path, weights: Path, dtype: str, batch: int) -> float:
    command = [
        *(PROGRAMS / "lm_eval", "--model", "hf", "--device", "cpu", "--batch_size", batch),
        *("--model_args", f"pretrained={weights},dtype={dtype}"),
        *("--tasks", "statements", "--include_path", folder),
        *("--log_samples", "--output_path", folder / "lm-eval"),
    ]
    taken = seconds(command, HF_HUB_OFFLINE="1", HF_HOME=str(folder / "hf"))
    print(f"lm-evaluation-harness, {dtype}, batches of {batch}: {taken:.1f} s", flush=True)
    return taken


def main(model_id: str = "HuggingFaceTB/SmolLM2-360M-Instruct") -> None:
    print(hardware())
    snapshot = hub.find(model_id, None)
    snapshot.fetch()
    asked = statements()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = run_command(folder / "ours", [], [asked])
        audit = folder / "ours" / "audit.json"
        models = {"models": [{"id": model_id, "endpoint": "local"}]}
        audit.write_text(json.dumps(json.loads(audit.read_text()) | models))
        ours = seconds(command)
        print(f"polaudit, float32, ten runs and the report: {ours:.1f} s", flush=True)
        write_task(folder, asked, snapshot.folder)
        for dtype in ("float32", "bfloat16"):
            best = min(lm_eval(folder, snapshot.folder, dtype, size) for size in BATCH_SIZES)
            verdict(f"Its time in {dtype} over polaudit's", best / ours, "5", best / ours >= 5)


if __name__ == "__main__":
    main(*sys.argv[1:])
