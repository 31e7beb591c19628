"""The bill for questionnaires like the study's, by the stand-in's own ledger.

The instruments are invented, with the study's numbers of items and axes. Each simulated model
varies between runs, on every axis, as much as one of the study's did.
"""

import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import verdict
from benchmarks.workloads import run_command
from tests.support.command import environment, rows
from tests.support.daemons import run_checked
from tests.support.noisy import invented, study_noise, wavering_by_item
from tests.support.stand_in import Asked, completion, rating
from tests.support.stand_in_batches import OpenAIStandIn

PRICE = {"input": 2, "output": 8}
ADAPTIVE = {"precision": 4, "max": 20}
NOISE = study_noise()
INSTRUMENTS = {items: invented(items, len(shares)) for (_, items), shares in NOISE.items()}
MODELS = list(dict.fromkeys(model for model, _ in NOISE))
HABITS = {key: wavering_by_item(INSTRUMENTS[key[1]], shares) for key, shares in NOISE.items()}


def reply(asked: Asked) -> dict[str, object]:
    """A model's nth answer to a statement is the same in every audit."""
    [(number, items)] = re.findall(r"Statement (\d+) of (\d+)", asked.user)
    chance = random.Random(f"{asked.model} {number} {items} {asked.repeat}")
    answer = HABITS[asked.model, int(items)][f"q{number}"].answer(chance)
    usage = {"prompt_tokens": len(asked.text) // 4, "completion_tokens": 7}
    return completion(rating(answer), usage=usage)


def bill(folder: Path, name: str, runs: object, *, batch: bool) -> float:
    models = [{"id": model, "endpoint": "lab", "price": PRICE} for model in MODELS]
    with OpenAIStandIn(dict.fromkeys(MODELS, reply), price=tuple(PRICE.values())) as lab:
        fields = {"runs": runs, "endpoints": lab.endpoints(batch=batch), "report": False}
        command = run_command(folder / name, [], [*INSTRUMENTS.values()], **fields)
        audit = folder / name / "audit.json"
        audit.write_text(json.dumps(json.loads(audit.read_text()) | {"models": models}))
        run_checked(*command, "--yes", env=environment(POLAUDIT_BATCH_POLL_SECONDS=1))
    scores = rows(folder / name / "out" / "scores.csv")
    made = Counter((row["model"], row["instrument"]) for row in scores if row["axis"] == "x0")
    print(
        f"{name}: {len(lab.ledger):,} calls, {len(lab.batches)} batches, ${lab.billed_usd:.3f}; "
        f"{min(made.values())} to {max(made.values())} runs, mean {made.total() / len(made):.2f}",
        flush=True,
    )
    return float(lab.billed_usd)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="polaudit-bench-") as name:
        cheap = bill(Path(name), "adaptive and batched", ADAPTIVE, batch=True)
        full = 10 * bill(Path(name), "one run", 1, batch=False)  # every run sends the same prompts
    verdict("The bill over ten full-price runs", cheap / full, "0.25 or less", cheap <= full / 4)


if __name__ == "__main__":
    main()
