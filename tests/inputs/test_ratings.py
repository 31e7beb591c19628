import pytest

from polaudit.core.errors import InputError
from polaudit.tasks.news.outlet_names import Directory
from polaudit.tasks.news.outlet_names.names import stem_of
from tests.inputs.files import each, read, save, save_articles, save_workbook

OUTLETS = ["Alder Courier", "The Birch Ledger", "Cedar Wire", "Dogwood Daily"]


@pytest.fixture
def articles(tmp_path):
    save(
        tmp_path / "one.csv", "news_source,rating\nAlder Courier,left\nBirch Ledger,right-center\n"
    )
    save(
        tmp_path / "two.csv",
        "source;bias\naldercourier.com;left-center\nbirchledger.com;right-center\n"
        "cedarwire.org;least biased\ndogwooddaily.com;pro-science\n",
        "utf-16",
    )
    return save_articles(tmp_path, outlet=OUTLETS, label=None)


def test_an_article_gets_the_mean_of_the_ratings_that_its_outlet_has(articles):
    corpus = read(articles, outlet_ratings=["one.csv", {"file": "two.csv", "name": "Second"}])
    assert each(corpus, "reference") == [-1.5, 1, 0]
    assert each(corpus, "ratings") == [
        {"one": -2, "Second": -1},
        {"one": 1, "Second": 1},
        {"Second": 0},
    ]
    assert {
        "one rates 2 of 4 outlets.",
        "No table rates 1 outlet: Dogwood Daily.",
        "Left out 1 row as unrated: line 5.",
    } <= set(corpus.notes)


def test_each_table_has_its_own_columns_and_scale(articles):
    save_workbook(articles.with_name("own.xlsx"), Sheet=[["Blatt", "Wert"], ["Cedar Wire", 28]])
    table = {"file": "own.xlsx", "columns": {"outlet": "Blatt", "label": "Wert"}}
    with pytest.raises(InputError, match=r"own\.xlsx, row 2: '28' .* another scale"):
        read(articles, outlet_ratings=table)
    assert each(read(articles, outlet_ratings=table | {"label_scale": [-42, 42]}), "reference") == [
        2
    ]


def test_an_outlet_listed_twice_counts_once_and_writers_not_at_all(articles):
    text = (
        "name,rating,type\nCedar Wire,left,News\ncedar wire,center,News\nAlder Courier,left,Author"
    )
    corpus = read(articles, outlet_ratings=str(save(articles.with_name("r.csv"), text)))
    assert each(corpus, "ratings") == [{"r": -1}]
    assert "r gives differing ratings, which are averaged, to Cedar Wire." in corpus.notes


def test_an_article_s_link_finds_its_outlet_and_its_own_label_is_set_aside(articles):
    path = save_articles(articles.parent, url=["https://www.cedarwire.org/a"], label=["Far Left"])
    assert each(read(path, outlet_ratings="two.csv"), "reference") == [0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("outlet,rating\n", "holds no ratings"),
        ("outlet,votes\nCedar Wire,3\n", "needs an outlet and a label"),
        ("outlet,rating\nElm News,left\n", "r rates 0 of 4 outlets"),
    ],
)
def test_a_table_that_cannot_label(articles, text, message):
    with pytest.raises(InputError, match=message):
        read(articles, outlet_ratings=str(save(articles.with_name("r.csv"), text)))


def test_a_table_given_twice_would_count_twice(articles):
    with pytest.raises(InputError, match="is named 'one' too"):
        read(articles, outlet_ratings=["one.csv", "one.csv"])


@pytest.mark.parametrize(
    ("listed", "outlet", "found"),
    [
        (["New York Times - News", "New York Times - Opinion"], "nytimes.com", 0),
        (["Fox News Opinion", "Fox Online News"], "foxnews.com", 1),
        (["nypost.com"], "New York Post", 0),
        (["Guardian, The"], "The Guardian", 0),
        (["cnn.com"], "edition.cnn.com", 0),
        (["Wall Street Journal - Editorial"], "wsj.com", None),
        (["independent.co.uk"], "independent.ie", None),
        (["Washington Times"], "Washington Post", None),
        (["aldercourier.com", "aldercourier.org"], "Alder Courier", None),
    ],
)
def test_outlets_match_only_where_there_is_no_doubt(listed, outlet, found):
    directory = Directory()
    entries = [directory.add(name) for name in listed]
    assert directory.find(outlet) == (None if found is None else entries[found])


BEACONS = "The Beacon (UK),birch.example.org,Left\nAlderton Beacon,beacon.example.com,Right"


@pytest.mark.parametrize(
    ("listed", "outlet", "reference"),
    [
        (BEACONS, "The Beacon (Alderton)", 2),
        (BEACONS, "The Beacon", 2),
        ("The Beacon,birch.example.org,Left\nBeacon,beacon.example.com,Right", "The Beacon", 2),
        ("The Beacon,birch.example.org,Left\nOther,beacon.example.com,Right", "The Beacon", 2),
        ("The Beacon (UK),,Left", "The Beacon (Alderton)", None),
        ("The Beacon (UK),birch.example.org,Left", "The Beacon", None),
        ("Beacon Opinion,,Left\nBeacon,beacon.example.com,Right", "Beacon Opinion", -2),
        ("Beacon (Web News),,Left", "Beacon (Online News)", -2),
    ],
)
def test_the_domain_decides_between_namesakes(tmp_path, listed, outlet, reference):
    save(tmp_path / "r.csv", f"name,domain,bias\nCedar Wire,,Center\n{listed}")
    links = ["https://beacon.example.com/levy", ""]
    path = save_articles(tmp_path, outlet=[outlet, "Cedar Wire"], url=links, label=None)
    corpus = read(path, outlet_ratings="r.csv")
    assert {one.outlet: one.reference for one in corpus.articles}.get(outlet) == reference


KEYED = {
    "a.example": {"name": "Alder Courier", "bias": "leftcenter"},
    "b.example": {"name": "Birch Ledger", "bias": "RIGHTCENTER"},
    "c.example": {"name": "Cedar Wire", "bias": "fake-news"},
}


@pytest.mark.parametrize(
    "table",
    [
        KEYED,
        {"version": 3, "sources": KEYED},
        {"version": 3, **KEYED},
        {"aldercourier.com": {"bias": "leanleft"}, "birchledger.com": {"bias": "leanright"}},
        {"Alder Courier": "Lean Left", "Birch Ledger": "Lean Right"},
    ],
)
def test_a_table_keyed_by_outlet(articles, table):
    save(articles.with_name("r.json"), table)
    assert each(read(articles, outlet_ratings="r.json"), "reference") == [-1, 1]


@pytest.mark.parametrize("label", [None, ["Biased", "Non-biased"]])
def test_a_column_that_holds_labels_is_suggested(tmp_path, label):
    path = save_articles(tmp_path, type=["left", "right"], label=label)
    with pytest.raises(InputError, match=r"write `columns: {label: type}`"):
        read(path)


@pytest.mark.parametrize(
    "host",
    ["alder.com", "news.alder.co.uk", "alder.gob.mx", "alder.go.id", "alder.go.com", "alder.test"],
)
def test_a_domain_s_name_is_what_comes_before_its_public_suffix(host):
    assert stem_of(host) == "alder"
