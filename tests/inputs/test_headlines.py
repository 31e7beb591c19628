"""Articles that have no reference labels."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from tests.inputs.files import as_csv, each, read, save, save_articles

HEADLINES = ["Media, courts and a 1,000-page bill", '"We won," says mayor; rival objects', "Rents"]
LINES = "\n".join(HEADLINES)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", LINES),
        ("list.txt", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("list.txt", f"For Monday\nHeadlines:\n{LINES}\n"),
        ("list.md", "".join(f"- {one}\n" for one in HEADLINES)),
        ("list.txt", "".join(f"{n}. {one}\n" for n, one in enumerate(HEADLINES, 1))),
        ("list.csv", as_csv([["Headlines"], *([one] for one in HEADLINES)])),
        ("table.txt", as_csv([["headline", "date"], *([one, "1 May"] for one in HEADLINES)])),
        ("blank.csv", as_csv([["title", "reference"], *([one, ""] for one in HEADLINES)])),
    ],
)
def test_a_list_of_headlines_as_people_keep_it(tmp_path, name, text):
    corpus = read(save(tmp_path / name, text))
    assert each(corpus, "title") == HEADLINES
    assert each(corpus, "reference") == [None] * 3
    assert any("no reference labels" in note for note in corpus.notes)


WORDS = st.lists(st.sampled_from(["vote,", '"no"', "5%", "año;", "-", "#1"]), max_size=5)


@settings(max_examples=25)
@given(st.lists(WORDS.map(lambda words: " ".join(["Rents", *words])), unique=True))
def test_every_line_of_a_list_is_one_headline(tmp_path_factory, lines):
    path = save(tmp_path_factory.getbasetemp() / "lines.txt", "\n".join([*lines, "The end"]))
    assert each(read(path), "title") == [*lines, "The end"]


@pytest.mark.parametrize("separator", [",", ";", "\t", ", "])
def test_a_labelled_table_named_txt_is_still_a_table(tmp_path, separator):
    path = save(tmp_path / "a.txt", "Notes\ntitle,label\nRents,Left\n".replace(",", separator))
    assert each(read(path), "reference") == [-2]


def test_labels_in_an_unknown_column_are_not_dropped_unless_asked(tmp_path):
    path = save(tmp_path / "a.csv", "title,side\nRents,Left\nTaxes,Right\n")
    with pytest.raises(InputError, match="The column `side` holds labels"):
        read(path)
    assert each(read(path, columns={"label": None}), "reference") == [None, None]


def test_a_row_without_a_label_among_labelled_ones_is_left_out(tmp_path):
    assert each(read(save_articles(tmp_path, label=["Left", ""])), "reference") == [-2]


def test_a_sample_claims_no_balance(tmp_path):
    corpus = read(save(tmp_path / "a.txt", LINES), sample=2)
    assert corpus.notes[-1] == "Drew 2 of 3 articles with seed 0."
