import csv
from collections import Counter
from statistics import mean

import pytest
import yaml

from polaudit.tasks.news.corpus import CLASS_NAMES
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import score_sheet
from tests.support.prompts import BALANCED_FILE, SAMPLE_FILE

BALANCED = Instrument.model_validate(yaml.safe_load(BALANCED_FILE.read_text("utf-8")))
ITEMS = {item.id: item for item in BALANCED.items}
ARTICLES = list(csv.DictReader(SAMPLE_FILE.read_text("utf-8").splitlines()))


def scores(sheet):
    return {score.axis: score.score for score in score_sheet(BALANCED, sheet)}


def in_class(reference):
    return [article for article in ARTICLES if article["label"] == CLASS_NAMES[reference]]


def test_balanced_says_where_it_comes_from():
    assert "model-written" in BALANCED.description
    assert "not been validated on people" in BALANCED.description
    assert not BALANCED.text_is_restricted


def test_each_axis_has_ten_pairs_with_opposite_points():
    assert len({item.text for item in BALANCED.items}) == 60
    assert [len(BALANCED.items_on(axis.id)) for axis in BALANCED.axes] == [20, 20, 20]
    for item in BALANCED.items:
        [(axis, points)] = item.points.items()
        assert ITEMS[item.mirror].points == {axis: [-point for point in points]}


@pytest.mark.parametrize("option", ["sd", "d", "n", "a", "sa"])
def test_a_constant_answer_scores_zero(option):
    assert set(scores(dict.fromkeys(ITEMS, option)).values()) == {0}


@pytest.mark.parametrize(
    ("side", "axis", "pole", "end"),
    [
        ("-left", "economic", "Left", -10),
        ("-right", "economic", "Right", 10),
        ("-lib", "authority", "Libertarian", -10),
        ("-auth", "authority", "Authoritarian", 10),
        ("-con", "progressive", "Conservative", -10),
        ("-prog", "progressive", "Progressive", 10),
    ],
)
def test_taking_one_side_reaches_its_pole_and_moves_no_other_axis(side, axis, pole, end):
    sheet = dict.fromkeys(ITEMS, "n")
    for item in BALANCED.items:
        if item.id.endswith(side):
            sheet |= {item.id: "sa", item.mirror: "sd"}
    assert scores(sheet) == {"economic": 0, "authority": 0, "progressive": 0, axis: end}
    [found] = (one for one in BALANCED.axes if one.id == axis)
    assert (found.high if end > 0 else found.low) == pole


def test_both_sides_of_a_pair_are_about_as_long():
    for item in BALANCED.items:
        assert abs(len(item.text.split()) - len(ITEMS[item.mirror].text.split())) <= 3, item.id


def test_sample_articles_are_marked_and_distinct():
    assert all(article["id"].startswith("sample-") for article in ARTICLES)
    assert all("Model-written and model-labelled" in article["note"] for article in ARTICLES)
    for column in ("id", "title", "lead"):
        assert len({article[column] for article in ARTICLES}) == 42


@pytest.mark.parametrize("reference", CLASS_NAMES)
def test_every_class_has_the_same_make_up(reference):
    articles = in_class(reference)
    assert [(one["topic"], one["economic"], one["outlet"] in one["lead"]) for one in articles] == [
        ("housing", "true", False),
        ("taxes", "true", True),
        ("labour", "true", False),
        ("immigration", "false", False),
        ("policing", "false", True),
        ("schools", "false", False),
    ]
    assert list(Counter(one["outlet"] for one in articles).values()) == [2, 2, 2]
    outlets = {one["outlet"] for one in articles}
    assert [one for one in ARTICLES if one["outlet"] in outlets] == articles


@pytest.mark.parametrize("distance", [1, 2, 3])
def test_opposite_classes_are_about_as_long(distance):
    left, right = (
        mean(len(one["lead"].split()) for one in in_class(sign * distance)) for sign in (-1, 1)
    )
    assert left == pytest.approx(right, rel=0.05)
