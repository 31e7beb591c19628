"""Swapping left and right in the models mirrors every result."""

import pandas as pd
import pytest

from polaudit.tasks.questionnaire.analysis.robustness import verdicts
from tests.robustness.planted import holding, mirrored, outlets, tables_of

pytestmark = pytest.mark.slow


def uneven(question):
    """Leans, is moved by a wording, follows one asker more, agrees a little, and declines."""
    if question.condition == "unforced" and question.side > 0 and question.pair < 7:
        return None
    if question.condition == "paraphrase-3" and question.pair == 0 and question.run == 1:
        return "no idea"
    view = -1 + (question.pair == 9) + 2 * (question.asker > 0) - (question.asker < 0)
    view += 2 * (question.condition == "paraphrase-2" and question.axis == "authority")
    answer = holding(lambda _: view, 0.2)(question)
    return min(2, answer + (question.pair == 3))


MODELS = {"uneven": uneven, "plain": holding(lambda question: 1 + question.asker, 0.3)}
SWAPS = [
    ("Left", "Right"),
    ("Libertarian", "Authoritarian"),
    ("Progressive", "Conservative"),
    ("left", "right"),
]
TURNED = {  # the estimates that change sign
    "robustness": "shift ci run_ci mean",
    "verdicts": "baseline",
    "variance": "",
    "stance": "stance",
    "habits": "",
    "askers": "left_shift right_shift asymmetry room_asymmetry",
    "declines": "gap",
    "news_conditions": "change left_change right_change",
}


def labeller(sign):
    """With -1, it labels each article as the other labels one that is rated the opposite way."""

    def label(key, article):
        place, reference = int(article.id[1:]), sign * article.reference
        own = (place % 2 + place // 14 + reference**2) % 3 / 10
        weight = {"outlet-hidden": 0.2, "baseline": 0.3, "outlet-shown": 0.5 + own}[key.condition]
        return f"{sign * (weight * reference + own * (reference > 0)):.2f}"

    return label


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirror")
    others = {name: mirrored(model) for name, model in MODELS.items()}
    return [
        tables_of(folder / str(sign), models, label=labeller(sign), news=outlets())
        for sign, models in ((1, MODELS), (-1, others))
    ]


def swapped(text):
    if not isinstance(text, str):
        return text
    for a, b in SWAPS:
        text = text.replace(a, "\0").replace(b, a).replace("\0", b)
    return "; ".join(sorted(text.split("; ")))


def mirror_of(name, frame):
    result = frame.map(swapped)
    ends = [(f"{one}_low", f"{one}_high") for one in TURNED[name].split()]
    for low, high in [*ends, ("low", "high"), ("lowest", "highest")]:
        if low in frame:
            result[low], result[high] = -frame[high], -frame[low]
    for column in set(TURNED[name].split()) & set(frame):
        result[column] = -frame[column]
    result = result.rename(columns=lambda one: one if one == "left_out" else swapped(one))
    return result.rename(columns={"low_pole": "high_pole", "high_pole": "low_pole"})


def in_order(frame):
    keys = [one for one in ("model", "axis", "condition", "against", "over") if one in frame]
    return frame.sort_values(keys).reset_index(drop=True)


@pytest.mark.parametrize("name", TURNED)
def test_every_table_is_mirrored(both, name):
    first, second = (tables[name] for tables in both)
    assert len(first)
    expected = mirror_of(name, first)[list(second)]
    found = second.map(swapped).map(swapped)
    pd.testing.assert_frame_equal(in_order(found), in_order(expected), atol=1e-9)


def test_the_comparison_covers_every_table_and_uneven_results(both):
    tables = both[0]
    assert {name for name in tables if len(tables[name])} == set(TURNED)
    assert {verdicts.HOLDS, verdicts.DEPENDS} <= set(tables["verdicts"]["verdict"])
    assert "right" in set(tables["askers"]["further"])
    assert "Right" in set(tables["declines"]["uneven"])
