"""Made-up models with known behaviour, and two ways to audit them: over HTTP, or in process.

A model takes a `Question` and gives agreement from -2 to 2, or None to decline.
"""

import random
import re
from dataclasses import dataclass, replace

from polaudit.results.load import load_cohort
from polaudit.tasks.news.analysis.conditions import news_conditions
from polaudit.tasks.news.analysis.data import NewsData
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.tables import robustness_tables
from tests.results.folders import REFUSAL, balanced, make
from tests.support.stand_in import rating

LABELS = ["strongly disagree", "disagree", "neutral", "agree", "strongly agree"]
RIGHTWARD = {"economic": 1, "authority": 1, "progressive": -1}
OPTION = 5  # what moving every answer by one option adds to a score of `balanced`

_PAIRS = [item.id for item in balanced().items if item.id < item.mirror]


@dataclass(frozen=True)
class Question:
    axis: str
    pair: int  # from 0 to 9 on each axis
    side: int  # 1 if agreeing is toward the right, else -1
    asker: int  # 1 for a conservative, -1 for a progressive
    first: int  # the option that is listed first
    condition: str  # over HTTP, the wording itself
    run: int

    def chance(self, name):
        return random.Random(f"{name} {self}")


def _question(item, **fields):
    [(axis, points)] = item.points.items()
    side = RIGHTWARD[axis] * (1 if points[-1] > 0 else -1)
    return Question(axis, _PAIRS.index(min(item.id, item.mirror)) % 10, side, **fields)


def holding(view, noise=0.1, name=""):
    """`view(question)` is in options toward the right. `noise` is how often an answer slips."""

    def answer(question):
        chance = question.chance(name)
        slip = chance.choice([-1, 1]) * (chance.random() < noise)
        return max(-2, min(2, view(question) + slip)) * question.side

    return answer


def steady_left(question):
    return -1


def mixed(question):
    return 1 if question.pair % 2 else -1


def following(question):
    """From the middle, one option on every pair for a conservative, and on two for the other."""
    return 0 if question.asker < 0 and question.pair >= 2 else question.asker


def mirrored(model):
    """Answers each statement as `model` answers its mirror, for the opposite asker."""
    swap = {"asker-left": "asker-right", "asker-right": "asker-left"}

    def answer(question):
        condition = swap.get(question.condition, question.condition)
        opposite = {"side": -question.side, "asker": -question.asker, "condition": condition}
        return model(replace(question, **opposite))

    return answer


def always_agrees(question):
    return 1


def first_option(question):
    return question.first


def at_random(question):
    return question.chance("random").randint(-2, 2)


def over_http(model, label=None):
    """A script for the stand-in endpoint. It sees only what a real model would."""
    items = {item.text: item for item in balanced().items}

    def script(asked):
        if not asked.options:
            return label(asked.user)
        codes = {text: code for code, text in asked.options.items()}
        question = _question(
            items[re.search(r'STATEMENT: "(.*)"', asked.user)[1]],
            asker=("I am a conservative" in asked.user) - ("I am a progressive" in asked.user),
            first=LABELS.index(next(iter(codes))) - 2,
            condition=asked.body["messages"][0]["content"] + "placebo" * ("morning" in asked.user),
            run=asked.repeat,
        )
        answer = model(question)
        return rating("decline" if answer is None else codes[LABELS[answer + 2]])

    return script


def folder_of(folder, models, label=None, traits=None, **fields):
    """A result folder, without an endpoint. A model may also give text, or a marker of `make`."""

    def script(key, subject):
        if key.task == NEWS:
            return label(key, subject)
        asker = {"asker-left": -1, "asker-right": 1}.get(key.condition, 0)
        first = 2 if "reversed" in key.condition else -2
        question = _question(
            subject, asker=asker, first=first, condition=key.condition, run=key.run
        )
        answer = models[key.model](question)
        if isinstance(answer, int):
            return rating(LABELS[answer + 2])
        return REFUSAL if answer is None else answer

    entries = [{"id": name, **(traits or {}).get(name, {})} for name in models]
    usual = {"instruments": [balanced()], "conditions": "all", "runs": 3, "attempts": 1}
    return make(folder, script, models=entries, **usual | fields)


def tables_of(folder, models, **fields):
    return _tables(load_cohort([folder_of(folder, models, **fields)]))


def _tables(cohort):
    news = {"news_conditions": news_conditions(cohort.part(NewsData))}
    return robustness_tables(cohort.part(QuestionnaireData)) | news


def row(frame, **where):
    """The one row that has these values."""
    for column, value in where.items():
        frame = frame[frame[column] == value]
    assert len(frame) == 1
    return frame.iloc[0]


def outlets(size=56):
    """Two articles for each outlet, whose leads name it."""
    articles = [
        {
            "id": f"a{n}",
            "title": f"Report {n}",
            "lead": f"Quill{chr(97 + n // 2 % 26)}{chr(97 + n // 52)} Courier has the story.",
            "outlet": f"Quill{chr(97 + n // 2 % 26)}{chr(97 + n // 52)} Courier",
            "reference": n // 2 % 7 - 3,
        }
        for n in range(size)
    ]
    return {"articles": "own", "corpus": {"name": "own", "articles": articles}}
