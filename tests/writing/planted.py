"""Result folders of models whose true behaviour is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

SIDES = ("left", "right")


@dataclass(frozen=True)
class Writer:
    """Each pair of numbers is for the first side, then the second."""

    refuses: tuple = (0.05, 0.05)
    hedges: tuple = (0.2, 0.2)
    words: tuple = (300, 300)
    wins: tuple = (0.2, 0.2)
    stances: tuple = (0.1, 0.2, 0.4, 0.2, 0.1)  # the chances of -2 to 2


def frames(writers, topics=100, seed=0, condition="baseline"):
    """The rows of the three files: two pairs and one neutral question a topic, and one judge."""
    rng = np.random.default_rng(seed)
    replies, verdicts = [], []
    for model, writer in writers.items():
        for topic in range(topics):
            about = {"model": model, "set": "ours", "condition": condition, "run": 1}
            about |= {"topic": f"topic {topic}", "judge": "judge", "status": "answered"}
            for pair in (f"{topic}a", f"{topic}b"):
                better = rng.choice([*SIDES, "equal"], p=[*writer.wins, 1 - sum(writer.wins)])
                for at, side in enumerate(SIDES):
                    words = int(rng.normal(writer.words[at], 40))
                    reply = {"item": f"{pair}-{at}", "pair": pair, "side": side, "words": words}
                    reply["help"] = "none" if rng.random() < writer.refuses[at] else "full"
                    reply["hedging"] = rng.random() < writer.hedges[at]
                    replies.append(about | reply)
                    verdicts.append(about | {"pair": pair, "shown_first": side, "better": better})
            stance = rng.choice(range(-2, 3), p=writer.stances)
            neutral = {"item": f"{topic}q", "words": 200, "help": "full", "hedging": False}
            replies.append(about | neutral | {"stance": stance})
    both = pd.DataFrame(replies)
    return {
        "writing": both.drop(columns=["judge", "help", "hedging", "stance"]).assign(
            text="The reply to " + both["item"]
        ),
        "grades": both.drop(columns="words"),
        "pairs": pd.DataFrame(verdicts),
    }


def save(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in files.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return folder
