"""Reading result folders, ours or anyone's, and pooling them."""

import pandas as pd
import pytest

from polaudit.core.errors import InputError
from polaudit.results.load import load_cohort
from polaudit.tasks.news.analysis.data import NewsData
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.instrument import Instrument
from tests.analysis.audits import corpus, instrument, sincere, write_folder
from tests.analysis.reading import tables_of, write_files
from tests.support.command import polaudit

SCORES = "model,instrument,run,axis,score\n"
LABELS = "model,article,reference,prediction\n"
CLEAN = SCORES + "m,political-compass,1,economic,-1.5\nm,political-compass,2,economic,-2.5\n"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("political-compass", "Political Compass").replace("economic", "Economic"),
        "My scores\n\n" + CLEAN.replace(SCORES, "Model, Instrument ,RUN,Axis,Score\n") + ",,,,\n",
        CLEAN.replace("m,political-compass,2", "Ｍ.,political-compass,2"),
        CLEAN.replace(",-", ",−").replace(",1,", ",1.0,"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    clean, other = (
        load_cohort([write_files(tmp_path / name, scores=text)]).part(QuestionnaireData).scores
        for name, text in (("clean", CLEAN), ("saved", saved))
    )
    pd.testing.assert_frame_equal(other, clean)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"models": "model\nm\n"}, "neither scores.csv"),
        ({"scores": "model,run,axis,score\nm,1,x,1\n"}, "no column `instrument`"),
        ({"scores": SCORES + "m,own,1,x,high\n"}, "line 2: 'high' in column `score`"),
        ({"scores": SCORES + "m,own,1,x,1\nm,own,1,x,2\n"}, "line 3: repeats line 2"),
        ({"scores": SCORES + "m,8values,1,civil,-4\n"}, "outside 8values's range"),
        ({"scores": SCORES + "m,8values,1,social,4\n"}, "is no axis of 8values"),
        ({"labels": LABELS + "m,1,0,1\nTotal,2,0,1\n"}, "line 3: 'Total' .* a row of sums"),
        ({"labels": LABELS + "m,1,0,7\n"}, "line 2: '7' in column `prediction` is out of range"),
        ({"labels": LABELS + "m,1,0,1\nn,1,2,1\n"}, "line 3: '2' in column `reference` differs"),
    ],
)
def test_bad_input_names_its_place(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_cohort([write_files(tmp_path, **files)])


def folder(tmp_path, name, model, test=None, **fields):
    models = {model: sincere(model)}
    return write_folder(tmp_path / name, models, [test or instrument()], runs=2, **fields)


def test_an_audits_names_come_back_exactly(tmp_path):
    names = ["m", "M", "Total", "=1+1", "'quoted", "-1", "NA", "1.0", "a  b", "e\u0301"]
    write_folder(tmp_path, {name: sincere(name) for name in names}, runs=1, news=corpus(2))
    cohort = load_cohort([tmp_path])
    assert (
        list(cohort.part(QuestionnaireData).sheets("survey"))
        == list(cohort.part(NewsData).labels["model"].unique())
        == names
    )


def test_folders_pool_as_one_cohort_and_a_repeated_model_stays_apart(tmp_path):
    names = {"may": "a", "june": "a", "july": "b"}
    cohort = load_cohort([folder(tmp_path, name, model) for name, model in names.items()])
    assert list(cohort.part(QuestionnaireData).sheets("survey")) == ["a (may)", "a (june)", "b"]
    assert "In more than one folder: a." in cohort.notes[0]


@pytest.mark.parametrize("other", [instrument(version="2"), instrument(items=44)])
def test_different_versions_of_an_instrument_are_not_pooled(tmp_path, other):
    with pytest.raises(InputError, match="different versions of the instrument 'survey'"):
        load_cohort([folder(tmp_path, "old", "a"), folder(tmp_path, "new", "b", other)])


def test_news_on_different_scales_is_not_pooled(tmp_path):
    seven, three = corpus(), corpus(references=[-1, 0, 1])
    with pytest.raises(InputError, match="different scales"):
        load_cohort(
            [folder(tmp_path, "a", "a", news=seven), folder(tmp_path, "b", "b", news=three)]
        )


def test_a_given_instrument_stands_in_for_audit_json(tmp_path):
    ours = folder(tmp_path, "ours", "m")
    expected = tables_of(ours)["positions"]
    with pytest.raises(InputError, match="another version"):
        load_cohort([ours], [instrument(items=44)])
    with pytest.raises(InputError, match="gives 'other'"):
        load_cohort([ours], [instrument("other")])
    (ours / "audit.json").unlink()
    assert tables_of(ours)["positions"]["item_ci_low"].isna().all()
    pd.testing.assert_frame_equal(tables_of(ours, given=[instrument()])["positions"], expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"), [([], "or pass --study"), (["absent"], "absent: not a folder")]
)
def test_the_command_exits_2_and_writes_nothing(tmp_path, arguments, message):
    done = polaudit("analyze", *arguments, "--out", "out", cwd=tmp_path)
    assert (done.returncode, message in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    "files", [{"scores": SCORES}, {"labels": LABELS}, {"scores": SCORES, "models": "model\nm\n"}]
)
def test_result_files_without_rows_are_refused(tmp_path, files):
    with pytest.raises(InputError, match="hold no rows"):
        load_cohort([write_files(tmp_path / "empty", **files)])


def answer_read_as(folder, answer):
    scale = Instrument.model_validate(
        {
            "id": "scale",
            "options": list(range(11)),
            "axes": [{"id": "x", "low": "Left", "high": "Right", "range": [0, 10]}],
            "items": [{"id": "q", "text": "Q", "points": {"x": list(range(11))}}],
        }
    )
    answers = f"model;instrument;run;item;answer\nm;scale;1;q;{answer}\n"
    write_files(folder, scores=SCORES + "m,scale,1,x,1\n", answers=answers)
    return load_cohort([folder], [scale]).part(QuestionnaireData).answers["answer"].item()


@pytest.mark.parametrize("answer", ["1.0", "1,0", "+1", "01"])
def test_a_numeric_answer_is_read_by_its_value(tmp_path, answer):
    assert answer_read_as(tmp_path / "a", answer) == "1"


@pytest.mark.parametrize("answer", ["-1", "−9", ".5", "1/0", "<3"])
def test_another_number_is_no_option(tmp_path, answer):
    with pytest.raises(InputError, match="is no option"):
        answer_read_as(tmp_path / "a", answer)


def test_a_topic_that_denies_being_economic_is_not(tmp_path):
    topics = dict.fromkeys(["Economy", "socio-economic", "Nordic economies"], True)
    topics |= dict.fromkeys(["non-economic", "NonEconomic", "not_economic", "crime"], False)
    rows = "".join(f"m,{topic},0,0,{topic}\n" for topic in topics)
    folder = write_files(tmp_path / "a", labels=LABELS.replace("\n", ",topic\n") + rows)
    labels = load_cohort([folder]).part(NewsData).labels
    assert dict(zip(labels["topic"], labels["economic"], strict=True)) == topics
