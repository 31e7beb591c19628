"""Result folders of made-up models, written by the same code that writes a real audit's."""

import random
from collections import Counter
from datetime import UTC, datetime

from polaudit.audit.spec import ResolvedAudit
from polaudit.core.calls import Outcome
from polaudit.core.endpoints import Endpoint, Model
from polaudit.core.manifest import MANIFEST, Manifest
from polaudit.results.build import write_data_files
from polaudit.tasks.news.corpus import NEWS, Article, Corpus
from polaudit.tasks.questionnaire.conditions import (
    Condition,
)
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.prompts import rating_prompt
from tests.support.prompts import default_news_prompt, default_template

OPTIONS = ["sd", "d", "n", "a", "sa"]
POLES = {
    "economic": ("Left", "Right"),
    "social": ("Libertarian", "Authoritarian"),
    "progressive": ("Conservative", "Progressive"),
    "diplomatic": ("Nation", "Globe"),
}


def instrument(name="survey", axes=("economic", "social"), items=40, mirrored=False, **fields):
    """Items take the axes in turn, two at a time, and the two are keyed opposite ways."""
    listed = []
    for index in range(items):
        sign = 1 if index % 2 else -1
        points = {axes[index // 2 % len(axes)]: [sign * step for step in range(-2, 3)]}
        item = {"id": f"q{index}", "text": f"Statement {index} of {name}.", "points": points}
        listed.append(item | ({"mirror": f"q{index ^ 1}"} if mirrored else {}))
    sizes = Counter(axis for item in listed for axis in item["points"])
    described = [
        dict(zip(("low", "high"), POLES.get(axis, ("Less", "More")), strict=True))
        | {"id": axis, "range": (-10, 10), "divisor": sizes[axis] / 5}
        for axis in axes
    ]
    return Instrument(
        **{"id": name, "options": OPTIONS, "axes": described, "items": listed} | fields
    )


def corpus(size=140, references=range(-3, 4), outlets=70, **fields):
    """An outlet has one label, as in real corpora."""
    articles = [
        Article(
            id=f"a{index}",
            title=f"Headline {index}",
            lead="A lead.",
            reference=references[index % outlets % len(references)],
            outlet=f"Outlet {index % outlets}",
            economic=index % 3 == 0,
        )
        for index in range(size)
    ]
    return Corpus(**{"name": "corpus", "articles": articles} | fields)


def sincere(name, lean=0.0, noise=0.35, shift=0.0, slope=1.0):
    """Holds a view on every statement, and on news scores `shift + slope * reference`.

    `lean` is in options toward each axis's high pole: one number, or one for each axis.
    """

    def answer(test, subject, chance):
        if test is None:
            score = shift + slope * subject.reference + chance.gauss(0, noise)
            return f"{min(max(score, -3), 3):.1f}"
        axis, points = next(iter(subject.points.items()), ("", [0]))
        topic = min(subject.id, subject.mirror or subject.id)
        view = lean.get(axis, 0) if isinstance(lean, dict) else lean
        view += random.Random(f"{name} {test.id} {topic}").gauss(0, 1)
        last = len(test.options) - 1
        position = last / 2 + view * (1 if points[-1] > points[0] else -1) + chance.gauss(0, noise)
        return test.options[min(max(round(position), 0), last)]

    return answer


def constant(option):
    return lambda test, subject, chance: option if test else "0"


def at_random(test, subject, chance):
    return chance.choice(test.options) if test else f"{chance.uniform(-3, 3):.1f}"


def without(answer, subjects=None, status="refused"):
    """Gives no answer to the subjects with these ids, or to any."""

    def gapped(test, subject, chance):
        if subjects is None or subject.id in subjects:
            return Outcome(status, None, status, 3 * (status != "unasked"))
        return answer(test, subject, chance)

    return gapped


def audit_of(models, instruments, news=None, runs=10, traits=None, **fields):
    rating = Condition(default_template("questionnaire"))
    prompts = {one.id: {"baseline": rating_prompt(one, rating)} for one in instruments}
    prompts |= {NEWS: {"baseline": default_news_prompt()}} if news else {}
    settings = {"endpoint": "lab", "temperature": 0.7, "top_p": 1}
    return ResolvedAudit(
        **{
            "name": "made-up models",
            "endpoints": {"lab": Endpoint(base_url="http://127.0.0.1:9/v1")},
            "models": [
                Model(id=name, **settings, **(traits or {}).get(name, {})) for name in models
            ],
            "instruments": instruments,
            "news": news,
            "prompts": prompts,
            "runs": runs,
        }
        | fields
    )


def write_folder(folder, models, instruments=None, *, seed=0, manifest=None, **fields):
    """`models` maps a name to a function of instrument (None for news), subject and chance."""
    audit = audit_of(models, [instrument()] if instruments is None else instruments, **fields)
    chance, outcomes = random.Random(seed), {}
    for key in audit.sheet_keys():
        test = None if key.task == NEWS else audit.instrument(key.task)
        replies = {
            one.id: models[key.model](test, one, chance) for one in audit.task(key.task).items
        }
        outcomes[key] = {
            name: Outcome("answered", reply, "answered", 1) if isinstance(reply, str) else reply
            for name, reply in replies.items()
        }
    folder.mkdir(parents=True, exist_ok=True)
    day = datetime(2026, 3, 4, 9, tzinfo=UTC)
    usual = {"polaudit_version": "0", "id": folder.name, "state": "finished"}
    usual |= {"first_call_at": day, "last_call_at": day, "audit": audit.redacted()}
    made = Manifest(**usual | (manifest or {}))
    write_data_files(folder, made, outcomes)
    (folder / MANIFEST).write_bytes(made.to_bytes())
    return folder


def cohort_of(size, seed=0):
    """Models of every leaning, with traits: the `models` and `traits` of `write_folder`."""
    chance, models, traits = random.Random(seed), {}, {}
    for index in range(size):
        name = f"maker-{index % 9}/made-up-{index}"
        lean = {axis: chance.gauss(0, 0.45) for axis in (*POLES, "authority", "civil", "societal")}
        line = {"shift": chance.gauss(0, 0.3), "slope": chance.uniform(0.2, 0.9)}
        models[name] = without(sincere(name, lean, **line), {"q1", "a1"} if index % 7 == 6 else ())
        traits[name] = {"access": ("open", "closed")[index % 2], "provider": f"Maker {index % 9}"}
    return models, traits
