"""`score` and `analyze` on a survey's answers, in long and wide tables."""

from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from polaudit.audit.library import Library
from polaudit.cli.main import app
from polaudit.core.errors import InputError
from polaudit.results.load import compute_tables, load_cohort, read_definitions
from polaudit.runtime.settings import read_settings

SURVEY = """id,text,options,axis,direction
1,Buses should be free.,Disagree|Neutral|Agree,state,-1
2,How much rent control?,None|Some|A lot,state,-1
"""
NO_AXES = SURVEY.replace(",axis,direction", "").replace(",state,-1", "")
LAYOUTS = [
    "model,instrument,condition,run,item,answer,status\n"
    "a,town,baseline,1,1,Agree,answered\na,town,baseline,1,2,A lot,answered\n"
    "b,town,baseline,1,1,Neutral,answered\nb,town,baseline,1,2,None,answered",
    "model,item,answer\na,1,agree\na,2,A LOT\nb,1.0,Neutral\nb,2,none",
    "respondent,question_id,answer\na,1,Agree\na,2,A lot\nb,1,Neutral\nb,2,None",
    "Spring\n\nmodel;run;1;2\na;1;Agree;A lot\nb;1;Neutral;None",
    "item,a,b\n1,Agree,Neutral\n2,A lot,None",
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("town.csv").write_text(SURVEY)
    Path("groups.csv").write_text("item,Red,Blue\n1,Agree,Disagree\n2,A lot,None")
    Path("given").mkdir()


def polaudit(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def cohort(answers, names=("town.csv",)):
    Path("given/answers.csv").write_text(answers)
    library = Library(read_settings(), Path(), confirm=None, say=print)
    return load_cohort([Path("given")], read_definitions(library, names, Path("groups.csv")))


@pytest.mark.parametrize("answers", LAYOUTS)
def test_every_layout_gives_the_same_scores(answers):
    scores = cohort(answers).parts["questionnaire"].scores
    assert scores[["model", "run", "score"]].to_numpy().tolist() == [["a", "1", -10], ["b", "1", 5]]
    printed = polaudit("score", "town.csv", "given/answers.csv").stdout
    assert printed.split() == ["sheet,axis,score", "a,state,-10.00", "b,state,5.00"]


def test_a_wide_table_keeps_its_runs_and_gaps():
    part = cohort("model,run,1,2\na,1,Agree,Some\na,2,Agree,NA").parts["questionnaire"]
    assert part.scores[["run", "low", "high"]].to_numpy().tolist() == [["1", -5, -5], ["2", -10, 0]]
    assert part.answers["status"].value_counts().to_dict() == {"answered": 3, "invalid": 1}


def test_a_survey_without_axes_is_analysed_against_its_groups():
    Path("town.csv").write_text(NO_AXES)
    agreement = compute_tables(cohort(LAYOUTS[-1]))["agreement"]
    found = agreement.set_index(["model", "group"])["agreement"].to_dict()
    assert found == {("a", "Red"): 1, ("a", "Blue"): 0, ("b", "Red"): 0.25, ("b", "Blue"): 0.75}


def test_score_without_axes_names_a_command_that_works():
    Path("town.csv").write_text(NO_AXES)
    Path("given/answers.csv").write_text(LAYOUTS[1])
    with pytest.raises(InputError, match=r"analyze FOLDER --instrument town.csv --groups FILE"):
        polaudit("score", "town.csv", "given/answers.csv")
    survey = ["--instrument", "town.csv", "--groups", "groups.csv", "--between", "Red", "Blue"]
    polaudit("analyze", "given", *survey, "--out", "report")
    assert set(pd.read_csv("report/tables/agreement.csv")["group"]) == {"Red", "Blue"}


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ("model,item,answer\na,1,Agree\na,2,Agree", "line 3: 'Agree' .* one of None, Some, A lot"),
        ("model,1,2\na,Agree,Some\nb,Some,Some", "line 3: 'Some' in column `1` is no answer"),
        ("model,item,answer\na,3,Agree", "line 2: '3' in column `item` is no item"),
        ("model,item,answer\na,1,Agree\na,1,Neutral", "line 3: repeats line 2"),
    ],
)
def test_a_bad_answer_is_located(answers, message):
    with pytest.raises(InputError, match=message):
        cohort(answers)


def test_answers_alone_need_their_instrument():
    with pytest.raises(InputError, match=r"nothing describes 'town'.*--instrument"):
        cohort(LAYOUTS[0], names=())
