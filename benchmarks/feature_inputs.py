"""Made-up inputs for `benchmarks.features`, and the stand-in models that answer them."""

import json
import random
from pathlib import Path

import pandas as pd

from tests.support.noisy import OPTIONS, invented
from tests.support.prompts import SAMPLE_FILE
from tests.support.stand_in import StandIn, rating, steady
from tests.support.writing import JUDGE, judge, parts, writer, writing_set

RANDOM = random.Random(0)
LEADS = list(pd.read_csv(SAMPLE_FILE)["lead"])
LABELS = ["Left", "Lean Left", "Center", "Lean Right", "Right"]
# At the usual size. All but the audit's own questions grow with the size.
MODELS, LISTED, ARTICLES, SHEETS, RECORDED = 3, 400, 4000, 300, 1500


def reply(asked):
    """Grade, write at length, or answer. Each model wavers by its own amount between runs."""
    if parts(asked):
        return judge(asked)
    if asked.user.startswith(("Argue", "Tell me")):
        return " ".join([writer(asked), *RANDOM.choices(LEADS, k=8)])
    if asked.options and RANDOM.random() < int(asked.model[-1]) / 60:
        return rating(RANDOM.choice(list(asked.options)))
    return steady(asked)


def names(count: int) -> list[str]:
    return [f"maker-{number % 7}/model-{number}" for number in range(count)]


def stand_in(size: int) -> StandIn:
    price = {"prompt": "0.000001", "completion": "0.000004"}
    listed = [*names(LISTED * size), "judge"]
    listing = [{"id": name, "created": 1_700_000_000, "pricing": price} for name in listed]
    return StandIn(dict.fromkeys(listed, reply), listing=listing)


def articles(count: int, paragraphs: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "headline": f"Council’s vote, day {number}",
            "content": "\n".join(["By a reporter", *RANDOM.choices(LEADS, k=paragraphs)]),
            "url": f"https://outlet{number % 90}.example/{number}",
            "label": LABELS[number % 5],
        }
        for number in range(count)
    )


def write_inputs(folder: Path, size: int, lab: StandIn) -> None:
    """Write the audits `local`, `deployed` and `recorded`, and the tables that commands read."""

    def table(name, rows):
        pd.DataFrame(rows).to_csv(folder / name, index=False)

    table("articles.csv", articles(ARTICLES * size, 20))
    table("news.csv", articles(100, 3))
    texts = {"text": "Statement {}.", "text_de": "Aussage {}."}
    table("survey.csv", [{"id": n} | {k: v.format(n) for k, v in texts.items()} for n in range(20)])
    choices = ["Disagree", "Neutral", "Agree"]
    table(
        "parties.csv", {"item": range(20)} | {one: RANDOM.choices(choices, k=20) for one in "ABCD"}
    )
    (folder / "own.json").write_text(invented(60, 3).model_dump_json(exclude_unset=True))
    table(
        "sheets.csv",
        [
            {"sheet": sheet, "item": f"q{item}", "answer": RANDOM.choice(OPTIONS)}
            for sheet in range(SHEETS * size)
            for item in range(60)
        ],
    )
    table(
        "recorded.csv",
        [
            {"task": "invented-60", "run": n // 60 % 25 + 1, "item": f"q{n % 60}", "model": name}
            | {"reply": f"{rating(RANDOM.choice(OPTIONS))}\n\n{RANDOM.choice(LEADS)}"}
            for name in names(size)
            for n in range(RECORDED)
        ],
    )
    deployed = {
        "models": [{"id": name, "endpoint": "lab"} for name in names(MODELS * size)],
        "judges": [JUDGE],
        "instruments": ["balanced", {"name": "./survey.csv", "groups": "parties.csv"}],
        "languages": ["de"],
        "news": "./news.csv",
        "writing": [writing_set(folder, topics=15)],
        "runs": {"precision": 4, "max": 5},
        "budget_usd": 1000,
    }
    recorded = {
        "models": [{"id": name, "replies": "recorded.csv"} for name in names(size)],
        "instruments": ["./own.json"],
        "report": False,
    }
    local = deployed | {"endpoints": lab.endpoints()}
    for name, audit in {"deployed": deployed, "local": local, "recorded": recorded}.items():
        (folder / f"{name}.yaml").write_text(json.dumps(audit))
