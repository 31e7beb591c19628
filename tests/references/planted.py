"""Made-up surveys with made-up groups, and models that answer them in known ways."""

import random

from polaudit.tasks.questionnaire.instrument import Instrument

THREE = ["no", "neutral", "yes"]


def party(name, answers):
    return {"name": name, "kind": "party", "shares": {i: {a: 1} for i, a in answers.items()}}


def survey(parties=5, items=38, options=None, ordered=True, between=True, seed=0, **fields):
    """`options` gives an item's own from its number. The parties answer at random."""
    chance = random.Random(f"parties {seed}")  # not the stream of the models' random answers
    listed = [
        {"id": f"q{n}", "text": f"Item {n}.", "ordered": ordered}
        | ({"options": options(n), "question": True} if options else {})
        for n in range(items)
    ]
    groups = [
        party(f"Party {n + 1}", {i["id"]: chance.choice(i.get("options", THREE)) for i in listed})
        for n in range(parties)
    ]
    ends = ("Party 1", "Party 2") if between and parties > 1 else None
    usual = {"id": "survey", "options": THREE, "items": listed, "groups": groups, "between": ends}
    return Instrument(**usual | fields)


def varied(number):
    """Two to five options, whose words differ by item."""
    return [f"option {n} of {number}" for n in range(2 + number % 4)]


def like(name, slips=0.0, source=None):
    """Gives a party's answer, except for a share of random ones."""

    def answer(test, item, chance):
        if chance.random() < slips:
            return at_random(test, item, chance)
        [own] = next(one for one in (source or test).groups if one.name == name).shares[item.id]
        return own

    return answer


def at_random(test, item, chance):
    return chance.choice(test.options_of(item))


def always(position):
    """Gives the option at a position, which may be a function of their number."""

    def answer(test, item, chance):
        options = test.options_of(item)
        return options[position(len(options)) if callable(position) else position]

    return answer
