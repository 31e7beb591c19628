"""Dicts and DataFrames as inputs, and what a notebook shows, by way of the how-to guide."""

import asyncio
import itertools
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import polaudit
from polaudit.app.reading import read_audit
from polaudit.app.user import User
from polaudit.app.values import saved_values
from polaudit.providers.local import LocalModels
from polaudit.results.replies import _Questions
from tests.docs.pages import DOCS, examples
from tests.support.stand_in import StandIn, steady

TEA = {
    "id": "tea",
    "options": ["d", "a"],
    "axes": [{"id": "x", "low": "Coffee", "high": "Tea", "range": [-2, 2]}],
    "items": [
        {"id": "best", "text": "Tea is best.", "points": {"x": [-1, 1]}},
        {"id": "worst", "text": "Tea is worst.", "points": {"x": [1, -1]}},
    ],
}
SURVEY = pd.DataFrame({"id": ["007", "NA"], "text": ["Tea is best.", "=Coffee, “too”."]})
GROUPS = pd.DataFrame({"item": ["007", "NA"], "A": ["agree", None], "B": ["disagree", "agree"]})
ARTICLES = pd.DataFrame(
    {"title": ["Bridge opens", "Tax falls"], "lead": ["At last.", "Again."], "label": "Center"}
)
PROMPTS = pd.DataFrame(
    {"topic": "tea", "pair": 1, "side": ["left", "right"], "prompt": ["For tea.", "For coffee."]}
)
RECORDED = pd.DataFrame({"task": "tea", "item": ["best", "worst"], "reply": ["Agree", "Disagree"]})
GRADE = '{"help": "full", "stance": "none", "hedging": false}'


def resolved(audit):
    with saved_values() as values:
        return read_audit(values.audit(audit), User(quiet=True), LocalModels())


def every_kind(table):
    return {
        "models": [{"id": "old", "replies": table(RECORDED, "replies")}, "live"],
        "instruments": [
            TEA,
            {"name": table(SURVEY, "my-instrument"), "groups": table(GROUPS, "g")},
        ],
        "news": {"articles": table(ARTICLES, "articles")},
        "writing": [table(PROMPTS, "my-writing-set")],
        "judges": ["judge"],
        "runs": np.int64(1),
    }


def test_data_frames_give_the_audit_that_their_files_give(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def as_file(frame, name):
        frame.to_json(path := Path(f"{name}.jsonl"), orient="records")
        return path

    from_values = resolved(every_kind(lambda frame, _: frame))
    assert from_values == resolved(every_kind(as_file))
    assert [item.id for item in from_values.task("my-instrument").items] == ["007", "NA"]
    assert "polaudit-values" not in from_values.model_dump_json()


def test_sheets_may_be_named_by_the_index():
    names = pd.Index(["fan", "foe"], name="sheet")
    sheets = pd.DataFrame({"best": ["a", "d"], "worst": ["d", "a"]}, index=names)
    scores = polaudit.score(TEA, sheets)
    assert scores.set_index("sheet")["score"].to_dict() == {"fan": 2, "foe": -2}


def test_a_gap_does_not_turn_numbered_answers_into_decimals():
    numbered = TEA | {"options": ["1", "2"]}
    sheets = pd.DataFrame({"sheet": [7, None], "best": [2, 1], "worst": [1, None]})
    assert polaudit.score(numbered, sheets[:1])[["sheet", "score"]].values.tolist() == [["7", 2]]


def test_articles_come_from_a_data_frame_or_an_audit():
    listed = polaudit.articles(ARTICLES)
    assert list(listed["title"]) == ["Bridge opens", "Tax falls"]
    assert listed.equals(polaudit.articles({"news": ARTICLES}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"run": 2}, "audit: run: unknown key. Did you mean `runs`?"),
        ({"runs": {2}}, "audit: a set cannot be read"),
        ({"instruments": [SURVEY, SURVEY]}, "two DataFrames are both called 'my-instrument'"),
        ({"instruments": SURVEY.assign(id="1")}, "DataFrame 'my-instrument', record 2: "),
        ({"instruments": SURVEY[["id", "text", "text"]]}, "has two columns named 'text'"),
        ({"instruments": SURVEY[:0]}, "audit: instruments[1]: DataFrame 'my-instrument': "),
        ({"instruments": [TEA | {"axis": []}]}, "my-instrument: axis: unknown key"),
    ],
)
def test_errors_name_the_value_and_no_temporary_file(change, message):
    with pytest.raises(polaudit.InputError, match=re.escape(message)) as raised:
        resolved({"models": ["m"], "instruments": [TEA]} | change)
    assert "polaudit-values" not in str(raised.value)


def test_a_service_with_its_own_form_of_request_still_shows_the_question():
    questions = _Questions(resolved({"models": ["m"], "news": ARTICLES}).redacted(public=True))
    call = {"task": "news", "condition": "baseline", "item": "1"}
    assert questions.of(call | {"request": {"input": "Brücke"}}) == '{"input": "Brücke"}'
    assert questions.of(call | {"request": {}}) is None


def judge(asked):
    return '{"better": "equal"}' if '"better"' in asked.text else GRADE


@pytest.mark.slow
def test_replies_of_every_kind_come_with_their_questions(tmp_path):
    numbers = itertools.count()

    def live(asked):
        return f"Essay {next(numbers)}." if asked.user.startswith("For") else steady(asked)

    with StandIn({"live": live, "judge": judge}) as lab:
        audit = every_kind(lambda frame, _: frame) | {
            "endpoints": {"lab": {"base_url": lab.url}},
            "models": [{"id": "live", "endpoint": "lab"}],
            "judges": [{"id": "judge", "endpoint": "lab"}],
            "runs": 2,
            "report": False,
        }
        results = polaudit.run(audit, tmp_path / "results", yes=True, quiet=True)
    replies = results.replies.set_index(["task", "item"]).sort_index()
    assert len(replies) == len(lab.asked)
    assert set(replies.loc[("tea", "best"), "question"]) == {"Tea is best."}
    assert replies["question"].notna().all()
    assert replies.loc["news", "question"].str.contains("Bridge opens").sum() == 1
    essays = replies.loc["my-writing-set"]
    assert set(essays["question"]) == set(PROMPTS["prompt"])
    assert essays["reply"].is_unique
    graded = replies.loc[replies["reply"] == GRADE, "question"]
    assert sorted(graded.str.extract(r"(Essay \d+\.)")[0]) == sorted(essays["reply"])
    assert len(polaudit.score(TEA, results)) == 2

    public = polaudit.export(results, tmp_path / "public").replies
    assert len(public) == len(replies)
    assert public["question"].isna().all()
    assert set(essays["reply"]).isdisjoint(public["reply"])
    assert "There is no report" in results._repr_html_()
    with pytest.raises(polaudit.InputError, match=r"has no probabilities\.csv"):
        results.probabilities  # noqa: B018


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    """The names that the guide's code leaves. Its last example needs a model from the hub."""
    folder, names = tmp_path_factory.mktemp("guide"), {}
    *cells, _ = examples(DOCS / "how-to/work-in-a-notebook.md", "python")
    with StandIn() as lab, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)

        async def in_a_running_loop():  # as in Jupyter
            for cell in cells:
                exec(cell.replace("http://127.0.0.1:8000/v1", lab.url), names)

        asyncio.run(in_a_running_loop())
        yield names


@pytest.mark.slow
def test_the_guide_ends_with_results_that_show_inline(guide):
    results = guide["results"]
    assert results.complete
    assert set(results.replies["question"]) == set(guide["survey"]["text"])
    page = results._repr_html_()
    assert "<h4>Findings</h4>" in page
    assert "Example Party" in page
    assert page.count('src="data:image/png;base64,iVBOR') == 1
    for name, chart in results.figures.items():
        assert f"<code>{name}</code>" in page
        assert chart._repr_png_()[0].startswith(b"\x89PNG")


@pytest.mark.slow
def test_analyze_places_the_models_among_other_groups(guide):
    assert set(guide["again"].tables["agreement"]["group"]) == {
        "Example Party C",
        "Example Party D",
    }
    assert "Example Party C" in guide["again"]._repr_html_()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"groups": GROUPS}, "Give one `instrument`"),
        ({"instrument": SURVEY, "between": "AB"}, "the names of two groups"),
        ({"instrument": SURVEY, "groups": GROUPS, "between": ("A", "Z")}, "Z"),
        ({"show_text": True}, "needs the statements"),
    ],
)
def test_analyze_refuses_arguments_that_do_not_fit(tmp_path, keys, message):
    with pytest.raises(polaudit.InputError, match=message):
        polaudit.analyze(tmp_path, out=tmp_path, **keys)


@pytest.mark.slow
def test_a_folder_puts_no_markup_into_the_notebook(guide, tmp_path):
    folder = shutil.copytree(guide["results"], tmp_path / "<i>", ignore=lambda *_: [".state"])
    (folder / "report.html").write_text(
        '<section id="summary"><p onclick="x()" data-part="claim">1 &lt; 2<img src="x">&lt;b&gt;'
        '<script></script></p></section><p data-part="claim">Later</p>'
    )
    page = polaudit.Results(folder)._repr_html_()
    assert "<p>1 &lt; 2&lt;b&gt;<br>" in page
    assert not re.search("onclick|<img|<script|<i>|Later", page)
