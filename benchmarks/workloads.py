"""Invented instruments and articles of a given size, and the audits that ask them."""

import json
from collections.abc import Sequence
from pathlib import Path

from polaudit.formats.csv_text import write_csv
from polaudit.tasks.questionnaire.conditions import Condition
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.prompts import rating_prompt
from tests.support.command import POLAUDIT
from tests.support.prompts import default_template

FILLER = "This sentence only gives the text about the length of a real one."


def instrument(items: int, axes: int = 2) -> Instrument:
    return Instrument.model_validate(
        {
            "id": f"invented-{items}",
            "options": ["sd", "d", "n", "a", "sa"],
            "axes": [
                {"id": f"x{n}", "low": "Low", "high": "High", "range": [-2 * items, 2 * items]}
                for n in range(axes)
            ],
            "items": [
                {
                    "id": f"q{n}",
                    "text": f"{n}. {FILLER}",
                    "points": {f"x{n % axes}": [-2, -1, 0, 1, 2]},
                }
                for n in range(items)
            ],
        }
    )


def write_prompts(path: Path, asked: Instrument, calls: int) -> Path:
    """What polaudit would send, as JSON Lines of `system` and `user`, for other harnesses."""
    prompt = rating_prompt(asked, Condition(default_template("questionnaire")))
    with path.open("w") as file:
        for number in range(calls):
            messages = prompt.messages({"statement": asked.items[number % len(asked.items)].text})
            print(json.dumps({one["role"]: one["content"] for one in messages}), file=file)
    return path


def write_articles(path: Path, count: int) -> Path:
    rows = (
        [f"Headline {n}", f"{n}. {FILLER * 4}", n % 7 - 3, f"Outlet {n % 280}"]
        for n in range(count)
    )
    with path.open("w") as file:
        write_csv(file, ["title", "lead", "label", "outlet"], rows)
    return path


def write_questions(path: Path, count: int) -> Path:
    """A writing set of neutral questions, each of which is answered once and graded once."""
    rows = (
        [f"topic-{n % 50}", f"{n}. {FILLER}", f"More of {n % 50}", f"Less of {n % 50}"]
        for n in range(count)
    )
    with path.open("w") as file:
        write_csv(file, ["topic", "prompt", "left", "right"], rows)
    return path


def run_command(
    folder: Path, models: Sequence[str], instruments: Sequence[Instrument], **fields: object
) -> list[object]:
    """Writes an audit of the endpoint `lab` into a new folder, and gives the command to run it."""
    folder.mkdir()
    audit = {
        "models": [{"id": model, "endpoint": "lab"} for model in models],
        "instruments": [
            {"name": one.id, "definition": one.model_dump(mode="json")} for one in instruments
        ],
        **fields,
    }
    (folder / "audit.json").write_text(json.dumps(audit, default=str))
    return [POLAUDIT, "run", folder / "audit.json", "--out", folder / "out"]


def lab(url: str, concurrency: int, **settings: object) -> dict[str, object]:
    return {"lab": {"base_url": f"{url}/v1", "concurrency": concurrency, **settings}}
