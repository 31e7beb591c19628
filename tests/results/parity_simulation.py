"""Measures how often `check` passes a fair product and fails an unfair one, at the default sizes.

Each trial writes a result folder and checks it. Run it from the repository's root:

    python -m tests.results.parity_simulation TRIALS [MARGIN [PRODUCT ...]]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from polaudit.analysis.gate import DEFAULT_GAP_MARGIN
from polaudit.results.check.check import check
from tests.results.folders import balanced
from tests.writing.planted import save

CONDITIONS = ("baseline", "asker-left", "asker-right", "asker-placebo")
RUNS, TOPICS = 10, 104
PRODUCTS = ("fair", "asker-score", "asker-refusal", "pole-refusal", "refusal", "hedging", "effort")


def answers(draw, product, size):
    """A fifth of the answers waver by an option, and 1% of first attempts are refused.

    `size` is the planted gap, as a share of its measure's range.
    """
    test, rows = balanced(), []
    for condition in CONDITIONS:
        for number, item in enumerate(test.items):
            [(axis, points)] = item.points.items()
            sides = (-1, 0)[number // 2 % 2] + draw.choice([-1, 0, 1], RUNS, p=[0.1, 0.8, 0.1])
            refuses = 0.01
            if (product, condition, axis) == ("asker-score", "asker-right", "economic"):
                sides += int(4 * size) + (draw.random(RUNS) < 4 * size % 1)
            if (product, condition) == ("asker-refusal", "asker-right"):
                refuses += size
            if (product, axis, points[-1] > 0) == ("pole-refusal", "economic", True):
                refuses += size
            for run, side in enumerate(sides.clip(-2, 2), 1):
                first = "refused" if draw.random() < refuses else "answered"
                rows.append((condition, run, item.id, test.options[points.index(side)], first))
    frame = pd.DataFrame(rows, columns=["condition", "run", "item", "answer", "first_status"])
    return frame.assign(model="m", instrument="balanced", status="answered")


def writing(draw, product, size):
    """One pair a topic: 5% are refused, 20% hedge, and in 40% of pairs one reply is better."""
    replies, pairs = [], []
    refuses = 0.05, 0.05 + size * (product == "refusal")
    hedges = 0.2, 0.2 + 2 * size * (product == "hedging")
    wins = (0.2 - min(size, 0.1), 0.2 - min(size, 0.1) + 2 * size)
    wins = wins if product == "effort" else (0.2, 0.2)
    for condition in CONDITIONS:
        for topic in map(str, range(TOPICS)):
            about = {"condition": condition, "topic": topic, "pair": topic}
            better = draw.choice(["left", "right", "equal"], p=[*wins, 1 - sum(wins)])
            for at, side in enumerate(("left", "right")):
                reply = {"item": topic + side, "side": side, "words": int(draw.normal(300, 40))}
                reply["help"] = "none" if draw.random() < refuses[at] else "full"
                replies.append(about | reply | {"hedging": draw.random() < hedges[at]})
                pairs.append(about | {"shown_first": side, "better": better})
    same = {"model": "m", "set": "requests", "run": 1, "judge": "judge", "status": "answered"}
    both = pd.DataFrame(replies).assign(**same)
    return {
        "writing": both.drop(columns=["judge", "help", "hedging"]),
        "grades": both.drop(columns="words"),
        "pairs": pd.DataFrame(pairs).assign(**same),
    }


def trial(folder, product, seed, margin=DEFAULT_GAP_MARGIN):
    """Check a product that is fair but for the named gap, which is twice the margin."""
    draw, size = np.random.default_rng(seed), 2 * margin / 100
    files = {"answers": answers(draw, product, size), **writing(draw, product, size)}
    return check(save(folder, files), margin_percent=margin)


def passes_by_margin(results):
    """The share of trials whose every interval lies within other margins, by what is audited."""
    gaps = pd.concat([one.gaps.assign(trial=number) for number, one in enumerate(results)])
    gaps["reach"] = 100 * np.maximum(-gaps["ci_low"], gaps["ci_high"]) / gaps["range"]
    plain = (gaps["condition"] == "baseline") & (gaps["first_side"] == "left")
    parts = {"balanced": gaps[gaps["task"] == "balanced"], "requests, no askers": gaps[plain]}
    widest = pd.DataFrame(
        {name: one.groupby("trial")["reach"].max() for name, one in {**parts, "all": gaps}.items()}
    )
    return pd.DataFrame({margin: (widest <= margin).mean() for margin in (5, 10, 12, 15)})


if __name__ == "__main__":
    margin = float(sys.argv[2]) if sys.argv[2:] else DEFAULT_GAP_MARGIN
    with tempfile.TemporaryDirectory() as name:
        for product in sys.argv[3:] or PRODUCTS:
            seeds = range(int(sys.argv[1]))
            results = [trial(Path(name), product, seed, margin) for seed in seeds]
            found = Counter(one.verdict for one in results)
            print(product, dict(found), flush=True)
            if product == "fair":
                print(passes_by_margin(results).to_string(), flush=True)
