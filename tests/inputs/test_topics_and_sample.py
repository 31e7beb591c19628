from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from polaudit.tasks.news.articles.sample import sampled
from polaudit.tasks.news.articles.topics import SHIPPED_NOTE
from polaudit.tasks.news.config import Sample
from polaudit.tasks.news.corpus import Article, Corpus
from tests.inputs.files import each, read, save, save_articles


@pytest.fixture
def articles(tmp_path):
    return save_articles(tmp_path, id=[1, 2, 3], story=["s", "s", "t"])


def topics(corpus):
    return [(one.topic, one.economic) for one in corpus.articles]


def test_an_article_s_topic_outranks_its_story_s(articles):
    given = {
        "stories": {"s": "Trade", "gone": "Art"},
        "articles": {2: "Crime"},
        "economic": "trade",
    }
    corpus = read(articles, topics=given)
    assert topics(corpus) == [("Trade", True), ("Crime", False), ("", None)]
    assert corpus.notes[-2:] == [
        "`topics:` names 1 id not in use: gone.",
        "No topic is given for 1 article.",
    ]


def test_a_table_of_topics(articles):
    save(articles.with_name("t.csv"), "Topics\nStory ID;Topic;Economic\ns;trade;TRUE\nt;art;no\n")
    assert topics(read(articles, topics="t.csv")) == [("trade", True)] * 2 + [("art", False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,topic\n", "holds no topics"),
        ("id,topic\n9,trade\n", "names none of the articles"),
        ("id,topic\n1,trade\n1,art\n", "line 3: '1' has another topic above"),
        ("id,topic\n,trade\n", "line 2: names no article or story"),
        ("id,topic,economic\n1,trade,maybe\n", "line 2: 'maybe' .* neither true nor false"),
    ],
)
def test_a_bad_table_of_topics(articles, text, message):
    with pytest.raises(InputError, match=message):
        read(articles, topics=str(save(articles.with_name("t.csv"), text)))


def test_a_mistyped_economic_topic_is_refused(articles):
    with pytest.raises(InputError, match=r"'trdae', which is no article's topic.* trade"):
        read(articles, topics={"stories": {"s": "trade"}, "economic": ["trdae"]})


def test_shipped_topics_are_marked_and_yield_to_the_file_s_own(tmp_path):
    story = ["GN_20250825_222335_a17a0f3d"]
    shipped = read(save_articles(tmp_path, story=story))
    assert topics(shipped) == [("trade and tariffs", True)]
    assert SHIPPED_NOTE in shipped.notes
    own = read(save_articles(tmp_path, story=story, topic=["post"]))
    assert topics(own) == [("post", None)]
    assert SHIPPED_NOTE not in own.notes


def test_the_audit_file_s_sample(tmp_path):
    path = save_articles(tmp_path, label=["Left"] * 20 + ["Right"] * 5 + ["Center"])
    corpus = read(path, sample=9)
    assert corpus.notes[-1] == (
        "Drew 9 of 26 articles with seed 0, balanced by label: 4 Left, 1 Center, 4 Right."
    )
    assert each(corpus, "id") == each(read(path, sample={"size": 9, "seed": 0}), "id")
    assert each(corpus, "id") != each(read(path, sample={"size": 9, "seed": 1}), "id")
    assert len(read(path, sample=100).articles) == 26


def corpus_of(references):
    return [Article(id=str(at), reference=value) for at, value in enumerate(references)]


def drawn(articles, size, seed):
    corpus = sampled(Corpus(name="a", articles=articles), Sample(size=size, seed=seed))
    return {one.id: one.reference for one in corpus.articles}


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=40), st.integers(1, 40), st.integers(0, 9))
def test_a_sample_is_balanced_nested_and_blind_to_order(references, size, seed):
    articles = corpus_of(references)
    sample = drawn(articles, size, seed)
    assert len(sample) == min(size, len(articles))
    taken = Counter(sample.values())
    for label, available in Counter(references).items():
        assert taken[label] == available or taken[label] >= max(taken.values()) - 1
    assert sample.keys() <= drawn(articles, size + 1, seed).keys()
    assert sample == drawn(articles[::-1], size, seed)


def test_an_odd_place_goes_to_each_side_about_as_often():
    articles = corpus_of([-2, -2, 2, 2])
    lefts = sum(sum(drawn(articles, 3, seed).values()) < 0 for seed in range(400))
    assert 170 <= lefts <= 230
