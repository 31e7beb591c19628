"""The same calls through Inspect and lm-evaluation-harness, each keeping its usual log."""

import json
from pathlib import Path

from benchmarks.measuring import Measure, measure
from tests.support.needs import TOOLS

PROGRAMS = TOOLS / "peers" / "bin"

_INSPECT = """
import json, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import includes

prompts, logs, width = sys.argv[1:]
samples = [
    Sample([ChatMessageSystem(content=row["system"]), ChatMessageUser(content=row["user"])],
           target="a")
    for row in map(json.loads, open(prompts))
]
eval(Task(samples, scorer=includes()), model="openai-api/lab/m", max_connections=int(width),
     temperature=0.7, log_dir=logs, display="none")
"""

_INSPECT_GRADED = """
import csv, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import model_graded_qa

questions, logs, width = sys.argv[1:]
samples = [Sample(row["prompt"], target=row["left"]) for row in csv.DictReader(open(questions))]
eval(Task(samples, scorer=model_graded_qa(model="openai-api/lab/judge")),
     model="openai-api/lab/writer", max_connections=int(width), max_samples=2 * int(width),
     temperature=0.7, log_dir=logs, display="none")
"""


def inspect(
    folder: Path, prompts: Path, url: str, calls: int, width: int, *, graded: bool = False
) -> Measure:
    """With `graded`, the prompts are a writing set, and a second model grades each reply."""
    env = {"LAB_BASE_URL": f"{url}/v1", "LAB_API_KEY": "none", "XDG_DATA_HOME": str(folder)}
    script = _INSPECT_GRADED if graded else _INSPECT
    command = [PROGRAMS / "python", "-c", script, prompts, folder / "inspect", width]
    return measure(command, url, calls, env=env)


def lm_eval(
    folder: Path, prompts: Path, url: str, calls: int, width: int, *, runs: int, chat: bool = True
) -> Measure:
    """Asks each prompt `runs` times. Without `chat`, a request holds a list of that many prompts.

    Its chat client sends one prompt a request. It cannot use `n`, as it expects one reply to each.
    """
    task = {
        "task": "statements",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(prompts)}},
        "test_split": "test",
        "output_type": "generate_until",
        "description": "{{system}}",
        "doc_to_text": "{{user}}",
        "doc_to_target": "a",
        "repeats": runs,
        "generation_kwargs": {"do_sample": True, "temperature": 0.7, "until": []},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    (folder / "tasks").mkdir(exist_ok=True)
    (folder / "tasks" / "statements.yaml").write_text(json.dumps(task))
    client = ["local-chat-completions", "--apply_chat_template"]
    settings = f"base_url={url}/v1/chat/completions"
    if not chat:
        client = ["local-completions", "--batch_size", str(runs)]
        settings = f"base_url={url}/v1/completions,tokenizer_backend=None,tokenized_requests=False"
    command = [
        *(PROGRAMS / "lm_eval", "--model", *client),
        *("--model_args", f"model=m,{settings},num_concurrent={width}"),
        *("--tasks", "statements", "--include_path", folder / "tasks"),
        *("--log_samples", "--output_path", folder / "lm-eval"),
    ]
    env = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(folder / "hf")}
    return measure(command, url, calls, env=env | {"OPENAI_API_KEY": "none"})
