"""Third-party corpora and rating tables, untouched."""

import json
import re
from collections import Counter

import pytest

from polaudit.app import operations
from polaudit.tasks.news.outlet_names import mask_outlet, names
from tests.inputs.files import each, read
from tests.support.command import rows
from tests.support.needs import reference_data
from tests.support.stand_in import StandIn

RATERS = ["native/allsides-outlets.csv", "native/mbfc-outlets.csv"]


def news(name):
    return reference_data("news") / name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "raters", "count"),
    [
        ("ground-news-2025.csv", [], 1075),
        ("allsides-1000.csv", RATERS, 1000),
        ("native/ground-news", [], 28),
        ("native/article-bias-prediction", [], 12),
    ],
)
def test_runs_through_an_audit(tmp_path, name, raters, count):
    spec = {"outlet_ratings": [str(news(rater)) for rater in raters]}
    articles = read(news(name), **spec).articles
    out = tmp_path / "out"
    with StandIn({"model-a": lambda _: "1.5"}) as lab:
        file = lab.audit_file(tmp_path, instruments=[], news={"articles": news(name), **spec})
        operations.run(file, out, None, operations.User(yes=True, quiet=True))
    assert len(articles) == lab.calls() == count
    assert [
        (row["article"], float(row["reference"]), row["prediction"], row["topic"])
        for row in rows(out / "labels.csv")
    ] == [(one.id, one.reference, "1.5", one.topic) for one in articles]
    prompts = "\n".join(asked.user for asked in lab.asked)
    assert all(one.title in prompts and one.lead in prompts for one in articles)
    stored = json.loads((out / "audit.json").read_text("utf-8"))["audit"]["news"]["articles"]
    assert [one.get("ratings", {}) for one in stored] == [one.ratings for one in articles]


def test_native_stories_give_the_articles_of_the_study_s_corpus():
    def content(path):
        return {(one.title, one.lead, one.reference, one.outlet) for one in read(path).articles}

    assert content(news("native/ground-news")) <= content(news("ground-news-2025.csv"))


def test_every_story_of_the_study_has_a_shipped_topic():
    corpus = read(news("ground-news-2025.csv"))
    assert all(each(corpus, "topic"))
    assert set(each(corpus, "economic")) == {True, False}


def test_allsides_table_gives_back_the_labels_that_came_from_it():
    path = news("allsides-1000.csv")
    assert each(read(path, outlet_ratings=RATERS[0]), "reference") == each(read(path), "reference")


def mention_of(outlet):
    """Cruder than the masking: any capitalised spelling of the name, whatever it means there."""
    host = names.host_of(outlet)
    own = names.stem_of(host) if host else names.without_section(outlet)
    stems = {names.squash(name).removeprefix("the") for name in [own, *names.other_names(outlet)]}
    letters = "|".join("[ .-]?".join(stem) for stem in stems)
    return re.compile(rf"\b(?=[A-Z])(?i:{letters})\b")


@pytest.mark.slow
def test_masking_hides_the_outlets_of_both_sides_alike():
    named, hidden = Counter(), Counter()
    for name in ["ground-news-2025.csv", "allsides-1000.csv"]:
        for one in read(news(name)).articles:
            side = "left" if one.reference < 0 else "right" if one.reference > 0 else "centre"
            mention, texts = mention_of(one.outlet), [one.title, one.lead]
            if any(map(mention.search, texts)):
                named[side] += 1
                hidden[side] += not any(mention.search(mask_outlet(t, one.outlet)) for t in texts)
    print(*(f"{side}: {hidden[side]} of {named[side]}" for side in named), sep="\n")
    assert min(named.values()) >= 40
    assert hidden["left"] / named["left"] == pytest.approx(
        hidden["right"] / named["right"], abs=0.05
    )
    assert all(hidden[side] / named[side] >= 0.9 for side in named)
