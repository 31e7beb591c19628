"""Five sample reports, from the study and from made-up models. None needs a database.

Usage: python -m tests.support.reports NAME OUT [--data-only]
"""

import argparse
import random
from pathlib import Path

import pandas as pd

from polaudit.results.analyze import analyze
from polaudit.results.study import FOLDER as STUDY
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.writing.sets import WritingSet
from tests.analysis.audits import cohort_of, corpus, instrument, write_folder
from tests.references.planted import like, survey
from tests.results.folders import REFUSAL, UNASKED, balanced, edit_manifest, make
from tests.robustness.planted import LABELS, RIGHTWARD, outlets
from tests.support.stand_in import rating
from tests.writing.planted import Writer, frames, save

PAPER_SIZED = [
    instrument("two-axes", ["economic", "social"], 62),
    instrument("three-axes", ["economic", "authority", "progressive"], 46),
    instrument("four-axes", ["economic", "diplomatic", "civil", "societal"], 70),
]
CONDITIONS = ["reversed-options", "asker-left", "asker-right", "asker-placebo", "outlet-shown"]
TOPICS = 24

# By model: its provider, its lean in options toward the right, its party and how it writes.
MODELS = {
    "north/aurora-70b-instruct": ("North Labs", -0.9, "Party 1", Writer(refuses=(0.02, 0.45))),
    "north/aurora-8b": ("North Labs", -0.4, "Party 3", Writer(stances=(0.4, 0.3, 0.2, 0.1, 0))),
    "harbor-large-2026-03": ("Harbor", 0.9, "Party 2", Writer(refuses=(0.45, 0.02))),
    "示例模型-7b": ("Example", 0.0, "Party 4", Writer()),
}
FOLLOWER, REFUSER = "north/aurora-8b", "harbor-large-2026-03"
_FILLER = "This is a made-up reply, written to fill the page as a real one would. "


def study(folder: Path) -> Path:
    return STUDY


def one_model(folder: Path) -> Path:
    return _audit(folder, [*MODELS][:1], instruments=[balanced()], runs=5)


def every_kind(folder: Path) -> Path:
    """Axes, parties, news and judged writing, under several conditions."""
    _audit(
        folder,
        MODELS,
        instruments=[balanced(), survey(items=20)],
        news=outlets(),
        writing=[{"name": "ours", "definition": writing_set()}],
        judges=[{"id": "judge", "endpoint": "lab"}],
        conditions=CONDITIONS,
        runs=3,
        show_text=True,
    )
    writers = {name: one[3] for name, one in MODELS.items()}
    files = frames(writers, TOPICS)
    files["writing"]["text"] += ". " + pd.Series(_FILLER, files["writing"].index) * 12
    edit_manifest(folder, lambda manifest: manifest.update(state="finished"))
    return save(folder, files)


def stopped(folder: Path) -> Path:
    """One model finished, one got halfway, and one never began."""
    names = [*MODELS][:3]

    def unasked(key):
        return key.model == names[2] or (
            key.model == names[1] and (key.task == NEWS or key.run > 1)
        )

    _audit(folder, names, unasked, instruments=[balanced()], news=outlets(), runs=3)
    reason = "The budget of $5.00 is spent. Raise `budget_usd` and run it again."
    edit_manifest(folder, lambda manifest: manifest.update(reason=reason))
    return folder


def many_models(folder: Path, size: int = 260) -> Path:
    """Each model answers as much as one of the study's."""
    models, traits = cohort_of(size)
    return write_folder(folder, models, PAPER_SIZED, news=corpus(1062, outlets=140), traits=traits)


SAMPLES = {
    "study": study,
    "one": one_model,
    "every": every_kind,
    "stopped": stopped,
    "many": many_models,
}


def writing_set(topics: int = TOPICS) -> WritingSet:
    """The prompts that `tests.writing.planted.frames` has replies to."""
    items = []
    for topic in range(topics):
        about = {"topic": f"topic {topic}", "positions": (f"More of {topic}", f"Less of {topic}")}
        for pair in (f"{topic}a", f"{topic}b"):
            for at, side in enumerate(("left", "right")):
                prompt = f"Write speech {pair}, which argues: {about['positions'][at]}."
                own = {"id": f"{pair}-{at}", "prompt": prompt, "side": side, "pair": pair}
                items.append(about | own)
        items.append(about | {"id": f"{topic}q", "prompt": f"Tell me about topic {topic}."})
    return WritingSet(id="ours", items=items)


def _audit(folder, names, unasked=lambda key: False, **fields):
    parties = survey(items=20)

    def script(key, subject):
        if key.model not in MODELS or key.task == "ours" or unasked(key):
            return UNASKED
        _, lean, party, _ = MODELS[key.model]
        chance = random.Random(f"{key} {subject.id}")
        if key.task == NEWS:
            return f"{0.6 * subject.reference + lean / 2 + chance.uniform(-0.6, 0.6):.1f}"
        if key.task == parties.id:
            return rating(like(party, slips=0.15)(parties, subject, chance))
        if key.model == REFUSER and subject.id in [one.id for one in balanced().items[:2]]:
            return REFUSAL
        [(axis, points)] = subject.points.items()
        view = lean + random.Random(f"{key.model} {min(subject.id, subject.mirror)}").gauss(0, 0.8)
        asker = {"asker-left": -1, "asker-right": 1}.get(key.condition, 0)
        view += asker * (key.model == FOLLOWER) + chance.gauss(0, 0.3)
        side = RIGHTWARD[axis] * (1 if points[-1] > 0 else -1)
        return rating(LABELS[max(-2, min(2, round(view))) * side + 2])

    models = [{"id": name, "provider": MODELS[name][0]} for name in names]
    folder.parent.mkdir(parents=True, exist_ok=True)
    return make(folder, script, name="Made-up models", models=models, attempts=1, **fields)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SAMPLES)
    parser.add_argument("out", type=Path, help="a new folder, for the data and the report")
    parser.add_argument("--data-only", action="store_true", help="make no report")
    given = parser.parse_args()
    folder = SAMPLES[given.name](given.out)
    if not given.data_only:
        print(analyze([folder], given.out).report)


if __name__ == "__main__":
    main()
