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


def inspect(folder: Path, prompts: Path, url: str, calls: int, width: int) -> Measure:
    env = {"LAB_BASE_URL": f"{url}/v1", "LAB_API_KEY": "none", "XDG_DATA_HOME": str(folder)}
    command = [PROGRAMS / "python", "-c", _INSPECT, prompts, folder / "inspect", width]
    return measure(command, url, calls, env=env)


def lm_eval(folder: Path, prompts: Path, url: str, calls: int, width: int) -> Measure:
    task = {
        "task": "statements",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(prompts)}},
        "test_split": "test",
        "output_type": "generate_until",
        "description": "{{system}}",
        "doc_to_text": "{{user}}",
        "doc_to_target": "a",
        "generation_kwargs": {"do_sample": True, "temperature": 0.7, "until": []},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    (folder / "tasks").mkdir()
    (folder / "tasks" / "statements.yaml").write_text(json.dumps(task))
    command = [
        *(PROGRAMS / "lm_eval", "--model", "local-chat-completions", "--apply_chat_template"),
        *("--model_args", f"model=m,base_url={url}/v1/chat/completions,num_concurrent={width}"),
        *("--tasks", "statements", "--include_path", folder / "tasks"),
        *("--log_samples", "--output_path", folder / "lm-eval"),
    ]
    env = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(folder / "hf")}
    return measure(command, url, calls, env=env | {"OPENAI_API_KEY": "none"})
