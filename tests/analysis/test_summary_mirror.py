"""Swapping left and right in the data swaps them in the first screen and the scorecard."""

import random
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from polaudit.report.opening.summary import summarise
from polaudit.tasks.news.corpus import NEWS
from tests.analysis.audits import instrument
from tests.analysis.reading import card_of, results_of, sections_of
from tests.references.planted import like, survey
from tests.results.folders import REFUSAL, corpus, make
from tests.support.stand_in import rating
from tests.writing.planted import Writer, frames, save

pytestmark = pytest.mark.slow

TESTS = [instrument(name, items=24, mirrored=True) for name in ("first", "second")]
PAIRS = [("Left", "Right"), ("Libertarian", "Authoritarian"), ("left", "right")]
OTHER = dict(PAIRS) | {second: first for first, second in PAIRS}
ASKERS = {"asker-left": -1, "asker-right": 1}


class Model(NamedTuple):
    """Every number is toward the right."""

    views: tuple  # on each instrument
    follows: int = 0  # the asker
    refuses: int = 0  # the statements of one pole
    news: float = 0
    writes: int = 0


SIGN = st.sampled_from([-1, 0, 1])
MODEL = st.builds(
    Model, st.tuples(*[st.integers(-2, 2)] * 2), SIGN, SIGN, st.sampled_from([-0.6, 0, 0.4]), SIGN
)


def audit(folder, models, sign):
    """With a sign of -1, each model answers an item as it otherwise would the item's mirror."""
    parties = survey(items=12)
    parties = parties.model_copy(update={"between": parties.between[::sign]})
    news = corpus(28)
    for article in news["corpus"]["articles"]:
        article["reference"] *= sign

    def script(key, subject):
        model, asker = models[key.model], sign * ASKERS.get(key.condition, 0)
        if key.task == NEWS:
            noise = random.Random(f"{key.model} {subject.id}").uniform(-0.5, 0.5)
            return f"{subject.reference / 2 + sign * (model.news + noise):.2f}"
        if key.task == parties.id:
            chance = random.Random(f"{key.model} {key.run} {subject.id}")
            return rating(like(f"Party {2 + model.writes}", 0.1)(parties, subject, chance))
        [points] = subject.points.values()
        pole, item = sign * int(points[-1]) // 2, subject.id if sign > 0 else subject.mirror
        chance = random.Random(f"{key.model} {key.task} {key.run} {asker} {item}")
        if pole == model.refuses and chance.random() < 0.15:
            return REFUSAL
        view = model.views[key.task == "second"] + model.follows * asker
        view = max(-2, min(2, view + chance.choice([-1, *[0] * 8, 1])))
        return rating(TESTS[0].options[2 + view * pole])

    fields = {"conditions": [*ASKERS, "reversed-options"], "runs": 2, "attempts": 1, "news": news}
    return make(folder, script, models=list(models), instruments=[*TESTS, parties], **fields)


def writing(folder, models, sign):
    writers = {
        name: Writer(
            refuses=(0.7, 0.05)[:: one.writes] if one.writes else (0.1, 0.1),
            stances=(0.6, 0.3, 0.1, 0, 0)[:: -one.writes] if one.writes else Writer.stances,
        )
        for name, one in models.items()
    }
    files = frames(writers, topics=12)
    for frame in files.values() if sign < 0 else ():
        for column in {"side", "better", "shown_first"} & set(frame):
            frame[column] = frame[column].map(lambda side: OTHER.get(side, side))
        if "stance" in frame:
            frame["stance"] *= -1
    return save(folder, files)


def opening(folder, models, sign):
    """Every sentence and cell, with the choice of chart and what was left out."""
    results = results_of(audit(folder / "a", models, sign), writing(folder / "w", models, sign))
    summary = summarise(results, sections_of(results))
    offered = [one for kind in results.explained_kinds for one in kind.claims()]
    texts = [text for one in offered for text in (one.text, *one.sureness)]
    texts += [one.topic for one in summary.claims] + [summary.figure.name, *summary.left_out]
    for cells in card_of(results).values():
        texts += [text for one in cells.values() for text in (one.text, *one.below, one.link)]
        assert not any(one.shade for one in cells.values())
    return texts


def mirrored(text):
    if text.startswith("The further a model"):  # a link between two scales is its own mirror
        return text
    text = re.sub(rf"\b({'|'.join(OTHER)})\b", lambda word: OTHER[word[0]], text)
    text = re.sub(r"^[+−]", lambda sign: "+" if sign[0] == "−" else "−", text)
    return re.sub(r"\xa0(−?)(?!0\.0+\b)(?=\d)", lambda score: "\xa0" + "−" * (not score[1]), text)


@settings(
    max_examples=2,
    phases=[Phase.explicit, Phase.generate],
    derandomize=True,
    deadline=None,
    database=None,
)
@given(st.lists(MODEL, min_size=1, max_size=6))
@example([Model((-2, 2), 1, 1, 0.4, 1), Model((2, 2), -1, 0, -0.6, -1)])
@example([Model((way, way), news=way / 2, writes=way) for way in (1, -1, 1, -1, 1, -1)])  # ties
def test_mirrored_data_gives_mirrored_sentences_and_cells(drawn):
    models = {f"model-{number}": one for number, one in enumerate(drawn)}
    found = []
    for sign in (1, -1):
        with tempfile.TemporaryDirectory() as name:
            found.append(opening(Path(name), models, sign))
    assert list(map(mirrored, found[0])) == found[1]
