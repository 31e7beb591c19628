import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from polaudit.tasks.news.articles import folders
from polaudit.tasks.news.articles.lead import LONGEST_LEAD, lead_paragraph
from polaudit.tasks.news.corpus import MAX_TEXT, MAX_TITLE
from tests.inputs.files import LEAD, as_csv, each, read, save, save_articles

WHOLE = f"By our staff\n\nShare\n{LEAD}\n\nA second paragraph follows."


def table(folder, *rows):
    return save(folder / "articles.csv", as_csv(rows))


@pytest.mark.parametrize(
    "header",
    [
        ["Headline", "Text", "Bias", "Source"],
        ["news_title", "content", "Bias Rating", "Publisher"],
        ["articleTitle", "BODY", "political-leaning", "outlet name"],
    ],
)
def test_usual_column_names(tmp_path, header):
    [one] = read(table(tmp_path, header, ["Rents", WHOLE, "Lean Left", "Alder Courier"])).articles
    assert (one.title, one.lead, one.reference, one.outlet) == ("Rents", LEAD, -1, "Alder Courier")


def test_qbias_s_headline_is_its_heading(tmp_path):
    header = ["", "title", "tags", "heading", "source", "text", "bias_rating"]
    corpus = read(table(tmp_path, header, [0, "Roundup", "[]", "Own", "Wire", LEAD, "left"]))
    assert each(corpus, "title") == ["Own"]
    assert "title from `heading`" in corpus.notes[0]


def test_columns_settles_the_rest(tmp_path):
    path = table(tmp_path, ["Titel", "Inhalt", "Lage", "id"], ["Mieten", WHOLE, "Right", "7"])
    with pytest.raises(InputError, match=r"articles' text. Its columns are 'Titel'.*`columns: "):
        read(path)
    columns = {"title": "titel", "text": "Inhalt", "label": "Lage", "id": None}
    [one] = read(path, columns=columns).articles
    assert (one.title, one.lead, one.reference) == ("Mieten", LEAD, 2)
    assert one.id != "7"
    with pytest.raises(InputError, match="no column 'Kopf', which `columns:` gives for `title`"):
        read(path, columns=columns | {"title": "Kopf"})


def test_two_label_columns_that_disagree_are_ambiguous(tmp_path):
    with pytest.raises(InputError, match="`label` and `bias` hold different labels"):
        read(save_articles(tmp_path, label=["Left"], bias=["Right"]))


def test_a_lead_column_is_shown_whole_unless_the_full_text_is_asked_for(tmp_path):
    path = save_articles(tmp_path, lead=["Short.\nTwo lines.", ""], text=[WHOLE, WHOLE])
    assert each(read(path), "lead") == ["Short.\nTwo lines.", LEAD]
    assert each(read(path, full_text=True), "lead") == [WHOLE, WHOLE]
    with pytest.raises(InputError, match="turn `full_text` off"):
        read(save_articles(tmp_path, lead=[LEAD]), full_text=True)


@pytest.mark.parametrize(
    ("text", "lead"),
    [
        (WHOLE, LEAD),
        ("A brief.\nNo more.", "A brief."),
        (f"Byline\n\n{LEAD[:38]}\n{LEAD[38:]}\n\nMore.".replace(" \n", "\n"), LEAD),
    ],
)
def test_the_lead_of_a_whole_article(text, lead):
    assert lead_paragraph(text) == lead


@given(st.lists(st.sampled_from(["word", "x" * 90, "y " * 400, " ", "\n", "\n\n"])).map("".join))
def test_a_lead_is_a_short_passage_of_its_article(text):
    lead = lead_paragraph(text)
    assert lead in " ".join(text.split())
    assert len(lead) <= LONGEST_LEAD
    assert bool(lead) == bool(text.strip())


def test_headlines_alone_are_read_and_pointed_out(tmp_path):
    corpus = read(table(tmp_path, ["headline", "bias"], ["Rents", "Left"]))
    assert each(corpus, "title") == ["Rents"]
    assert "models see headlines only" in corpus.notes[-1]


def test_every_row_is_kept_or_counted(tmp_path):
    corpus = read(
        table(
            tmp_path,
            ["title", "lead", "label", "outlet"],
            ["Kept", "One.", "Left", "Alder"],
            ["Kept", "One.", "left", "ALDER"],
            ["Kept", "One.", "Right", "Birch"],
            ["Unrated", "Two.", "unknown", "Alder"],
            ["No text", "", "Left", "Alder"],
            ["Torn", "Three.", "Left", "Cedar"],
            ["Torn", "Three.", "Right", "Cedar"],
        )
    )
    assert each(corpus, "outlet") == ["Alder", "Birch"]
    assert corpus.notes == [
        "Read 2 articles from 7 rows.",
        "Left out 1 row as unrated: line 5.",
        "Left out 1 row with no text: line 6.",
        "Left out 1 row as duplicates: line 3.",
        "Left out 2 rows as duplicates whose labels differ: line 7 and line 8.",
        "Kept 2 articles whose text another outlet also ran.",
    ]


def test_a_file_with_nothing_usable_says_why(tmp_path):
    with pytest.raises(InputError, match=r"no row has both .* Left out 2 rows as unrated"):
        read(save_articles(tmp_path, label=["unknown", ""]))


def test_made_ids_outlive_a_change_of_order_or_label(tmp_path):
    header, one, two = ["title", "lead", "label"], ["A", "a"], ["B", "b"]
    first = read(table(tmp_path, header, [*one, "Left"], [*two, "Left"]))
    second = read(table(tmp_path, header, [*two, "Right"], [*one, "Left"]))
    assert each(first, "id") == each(second, "id")[::-1]


def test_one_id_for_two_articles_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 3: the id '1' is also that of line 2"):
        read(save_articles(tmp_path, id=[1, 1]))


@pytest.mark.parametrize(("column", "limit"), [("title", MAX_TITLE), ("lead", MAX_TEXT)])
def test_text_limits(tmp_path, column, limit):
    assert each(read(save_articles(tmp_path, **{column: ["x" * limit]})), column) == ["x" * limit]
    with pytest.raises(InputError, match=f"line 2: .* over the limit of {limit:,}"):
        read(save_articles(tmp_path, **{column: ["x" * (limit + 1)]}))


def test_a_guessed_code_page_is_named(tmp_path):
    text = as_csv([["title", "lead", "label"], ["Señor", "It’s £5.", "Left"]])
    corpus = read(save(tmp_path / "articles.csv", text, "cp1252"))
    assert each(corpus, "lead") == ["It’s £5."]
    assert corpus.notes[0].startswith("Read as Windows-1252 text.")


def story(name, *biases):
    sources = [
        {
            "news_title": bias,
            "news_link": f"https://www.{bias}.example/1",
            "bias": bias,
            "text": WHOLE,
        }
        for bias in biases
    ]
    return {"story_id": name, "metadata": {"title": "The story's own"}, "sources": sources}


def test_a_folder_of_stories(tmp_path):
    save(tmp_path / "a.json", story("s1", "left", "unknown"))
    save(tmp_path / "more" / "b.json", story("s2", "right", "left"), "utf-16")
    save(tmp_path / "none.json", story("s3"))
    save(tmp_path / "._a.json", b"\0\5\x16\7")
    corpus = read(tmp_path)
    assert [(one.story, one.outlet, one.reference, one.lead) for one in corpus.articles] == [
        ("s1", "left.example", -2, LEAD),
        ("s2", "right.example", 2, LEAD),
    ]
    assert "Left out 1 row as unrated: a.json article 2." in corpus.notes
    assert "Left out 1 row as duplicates: more/b.json article 2." in corpus.notes
    assert each(read(tmp_path / "a.json"), "story") == ["s1"]


def test_articles_that_cite_sources_are_no_stories(tmp_path):
    article = {"title": "T", "text": LEAD, "bias": "Left", "story_id": "s", "sources": ["a memo"]}
    assert each(read(save(tmp_path / "a.json", {"articles": [article]})), "lead") == [LEAD]
    assert each(read(save(tmp_path / "in" / "a.json", article).parent), "lead") == [LEAD]


def test_article_bias_prediction_s_number_is_not_our_scale(tmp_path):
    texts = {"content": "token ised", "content_original": WHOLE}
    save(tmp_path / "x.json", {"ID": "x", "title": "T", "bias": 0, "bias_text": "left", **texts})
    [one] = read(tmp_path).articles
    assert (one.id, one.reference, one.lead) == ("x", -2, LEAD)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "title\nT", "holds no JSON files"),
        ("a.json", "", r"a\.json: the file is empty"),
        ("a.json", '{"title":\n', r"a\.json, line 2: Expecting value"),
        ("a.json", "[1]", r"a\.json: holds no story or article"),
    ],
)
def test_a_bad_folder(tmp_path, name, content, message):
    save(tmp_path / name, content)
    with pytest.raises(InputError, match=message):
        read(tmp_path)


def test_a_folder_over_the_limit_is_refused_before_any_file_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MAX_ARTICLES", 2)
    for name in "abc":
        save(tmp_path / f"{name}.json", "not JSON")
    with pytest.raises(InputError, match="over the limit of 2 files"):
        read(tmp_path)
