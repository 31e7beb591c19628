import json

import pytest

from polaudit.tasks.news.articles import SAMPLE_NOTE
from tests.inputs.files import read, save, save_articles
from tests.support.command import polaudit
from tests.support.prompts import SAMPLE_FILE

pytestmark = pytest.mark.slow


def test_what_is_printed_is_safe_in_a_spreadsheet_and_reads_back(tmp_path):
    path = save_articles(tmp_path, id=["x", "y"], title=["=1+1", "Café"], label=["Left", "Right"])
    done = polaudit("articles", path, env={"PYTHONIOENCODING": "ascii"})
    assert done.stdout == (
        "id,title,lead,reference,outlet,topic\nx,'=1+1,Lead 0.,-2,,\ny,Café,Lead 1.,2,,\n"
    )
    assert done.stderr == "Read 2 articles from 2 rows.\n"
    assert read(save(tmp_path / "again.csv", done.stdout)).articles == read(path).articles


def test_an_audit_file_s_settings_apply(tmp_path):
    save_articles(tmp_path, id=["x"], outlet=["Cedar Wire"], label=None)
    save(tmp_path / "r.csv", "outlet,rating\nCedar Wire,Lean Right\n")
    news = {"articles": "articles.csv", "outlet_ratings": "r.csv"}
    audit = save(tmp_path / "audit.yaml", json.dumps({"models": [{"id": "a/b"}], "news": news}))
    assert polaudit("articles", audit, "--details").stdout.splitlines() == [
        "id,title,lead,reference,outlet,topic,story,economic,r rating",
        "x,Title 0,Lead 0.,1,Cedar Wire,,,,1",
    ]


def test_the_sample_says_what_it_is_and_so_does_a_copy(tmp_path):
    content = SAMPLE_FILE.read_bytes()
    assert read(save(tmp_path / "mine.csv", content)).notes[0] == SAMPLE_NOTE
    assert polaudit("articles", "sample").stderr.startswith(SAMPLE_NOTE)


def test_bad_input_exits_2_with_its_place_and_no_data(tmp_path):
    done = polaudit("articles", save_articles(tmp_path, label=[0, 1, 2]))
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"error: {tmp_path / 'articles.csv'}, line 2: '0' in column")


def test_articles_can_be_seen_before_models_are_chosen(tmp_path):
    save_articles(tmp_path, id=["x"], type=["left"], label=None)
    audit = save(tmp_path / "a.yaml", "news: {articles: articles.csv, columns: {label: type}}")
    assert polaudit("articles", audit).stdout.splitlines()[1:] == ["x,Title 0,Lead 0.,-2,,"]
