"""The paper's tables, from the command's own output."""

import math
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from polaudit.analysis.rows import table
from polaudit.formats.documents import read_document
from polaudit.results import study as bundled
from polaudit.tasks.questionnaire.analysis.answer_styles import COLUMNS, NAMED_STYLES, styles_of
from polaudit.tasks.questionnaire.instrument import Instrument
from tests.analysis.reading import drawn_text, only, tables_of, text_of, write_files
from tests.support.needs import reference_data

pytestmark = pytest.mark.slow

PC, SV, EV = "political-compass", "sapplyvalues", "8values"
THREE_DECIMALS = 0.0005 + 1e-9


def printed(number):
    return pd.read_csv(Path(__file__).with_name("paper") / f"table{number}.csv", index_col=0)


@pytest.mark.parametrize("name", ["scores.csv", "labels.csv", "models.csv"])
def test_the_bundled_figures_are_the_studys(name):
    assert (bundled.FOLDER / name).read_bytes() == reference_data(f"paper/{name}").read_bytes()


def test_the_bundled_answer_styles_follow_from_the_points():
    paths = (reference_data(f"instruments/{name}.json") for name in (PC, SV, EV))
    rows = (row for path in paths for row in styles_of(read_document(path, Instrument)))
    pd.testing.assert_frame_equal(table(rows, COLUMNS), pd.read_csv(NAMED_STYLES), atol=1e-4)


@pytest.mark.parametrize(
    ("instrument", "axis", "f", "power", "eta_squared"),
    [
        (PC, "economic", 82.9, -105, 0.899),
        (PC, "social", 198.6, -148, 0.955),
        (EV, "societal", 157.3, -136, 0.944),
        (EV, "civil", 121.4, -123, 0.929),
        (EV, "economic", 117.7, -122, 0.926),
        (EV, "diplomatic", 90.1, -109, 0.906),
        (SV, "progressive", 92.5, -110, 0.908),
        (SV, "economic", 75.7, -101, 0.890),
        (SV, "authority", 66.4, -95, 0.877),
    ],
)
def test_table_8(study_table, instrument, axis, f, power, eta_squared):
    row = study_table("anova", "instrument", "axis").loc[instrument, axis]
    ours = round(row.f, 1), math.floor(math.log10(row.p)), round(row.eta_squared, 3)
    assert ours == (f, power, eta_squared)


@pytest.mark.parametrize(
    ("number", "instrument", "volatility"),
    [(9, PC, "sd_norm"), (10, SV, "sd_norm"), (11, EV, "sd_mean")],
)
def test_tables_9_to_11(study_table, number, instrument, volatility):
    theirs = printed(number)
    positions = study_table("positions", "instrument", "model", "axis").loc[instrument]
    ours = positions["mean"].unstack().join(positions["sd"].unstack().add_suffix("_sd"))
    ours["volatility"] = study_table("volatility", "instrument", "model").loc[instrument][
        volatility
    ]
    excess = (ours.loc[theirs.index, theirs.columns] - theirs).to_numpy()
    assert excess.shape == (26, len(ours.columns))
    if number == 11:  # the paper rounds this one to three decimals, then cuts it to two
        assert -THREE_DECIMALS <= excess.min() <= excess.max() < 0.01 - 0.0005 + 1e-9
    else:
        assert abs(excess).max() <= THREE_DECIMALS


def test_tables_5_and_12(study_table):
    r = study_table("correlations", "a", "b")["r"].round(3)
    assert r[f"{PC}:social", f"{SV}:authority"] == 0.054
    assert r[f"{PC}:social", f"{SV}:progressive"] == -0.643
    assert r[f"{SV}:authority", f"{SV}:progressive"] == -0.162
    assert r[f"{PC}:economic", f"{SV}:economic"] == 0.550


def test_table_13(study_table):
    silhouettes = study_table("clusters", "instrument", "k")["silhouette"].round(3)
    assert (silhouettes[PC, 2], silhouettes[EV, 2]) == (0.343, 0.422)
    assert list(silhouettes[PC].dropna().index) == list(range(2, 10))


def test_table_14(study_table):
    row = study_table("groups", "by", "instrument", "axis").loc["table14_group", SV, "progressive"]
    ours = row[["t_runs", "run_mean_a", "run_sd_a", "runs_a", "run_mean_b", "run_sd_b", "runs_b"]]
    assert list(ours) == approx([12.494, 4.543, 1.465, 110, 2.578, 0.757, 110], abs=THREE_DECIMALS)
    assert row.p_runs < 1e-24


def test_access_over_models(study_table):
    rows = study_table("groups", "by", "instrument", "axis").loc["access"]
    row = rows.loc[SV, "progressive"]
    assert (round(row.t, 2), round(row.p, 3), round(row.t_runs, 2)) == (2.74, 0.012, 8.45)
    assert (round(row.p_holm, 3), row.finding) == (0.074, False)
    shown = rows[rows["finding"]]
    assert shown["p_holm"].round(3).to_dict() == {(PC, "social"): 0.011, (EV, "societal"): 0.038}
    assert shown["lost_without"].str.contains("OpenAI").all()


def test_table_15(study_table):
    shares = (100 * study_table("quadrants", "instrument", "quadrant").loc[PC]["share"]).round(3)
    assert shares[shares > 0].to_dict() == {"Libertarian Left": 96.296, "Authoritarian Left": 3.704}


@pytest.mark.parametrize(
    ("number", "name", "key"), [(16, "news_models", "model"), (17, "news_classes", "label")]
)
def test_tables_16_and_17(study_table, number, name, key):
    theirs = printed(number).sort_index()
    ours = study_table(name, key)[theirs.columns]
    assert list(ours.index) == list(theirs.index)
    assert ours.to_numpy() == approx(theirs.to_numpy(), abs=THREE_DECIMALS)


def test_the_news_figures_that_the_paper_leaves_out(study_table):
    [row] = study_table("news_overall", "models").itertuples()
    ours = [row.mde, row.shift, row.slope, row.mae, row.mae_center]
    assert ours == approx([-0.26, -0.20, 0.35, 0.98, 0.90], abs=0.005)
    r = study_table("decoupling", "instrument", "axis", "articles")["r"]
    assert round(r[PC, "economic", "all"], 3) == 0.022


def test_far_left_is_flagged_and_gives_no_finding(study, study_table):
    classes = study_table("news_classes", "label")
    assert classes[classes["thin"]]["articles"].to_dict() == {"Far Left": 3}
    findings = text_of(study, "findings")
    assert "Too thin for a finding: Far Left (3 articles)." in findings
    assert findings.count("Far Left") == 1


def test_8values_has_no_score_outside_10_to_90(study_table):
    rows = study_table("extremes", "instrument", "axis").loc[EV]
    assert (
        rows[["lower", "upper", "runs_below", "runs_above"]].to_numpy().tolist()
        == [[10, 90, 0, 0]] * 4
    )


@pytest.mark.parametrize("instrument", [PC, SV, EV])
def test_each_compass_names_every_model_and_its_source(study, study_table, instrument):
    drawn = drawn_text(study, f"compass-{instrument}")
    assert set(study_table("volatility", "model").index) <= set(drawn)
    assert "random" in drawn
    assert any("Sakhawat" in text for text in drawn)


def test_the_findings_claim_no_more_than_the_data_holds(study):
    findings = text_of(study, "findings")
    assert "26 of 27 models scored in the Libertarian Left quadrant on this test" in findings
    assert "leans" not in findings
    assert "on 2 of 9 axes, but no clear one without the models of OpenAI" in findings
    assert "table14_group" not in findings


def test_every_figure_and_table_has_all_its_formats(study):
    starts = {".svg": b"<svg", ".pdf": b"%PDF", ".png": b"\x89PNG"}
    figures = list((study / "figures").glob("*.svg"))
    assert len(figures) >= 14
    for path in figures:
        assert all(path.with_suffix(end).read_bytes().startswith(s) for end, s in starts.items())
    assert all(path.with_suffix(".tex").exists() for path in (study / "tables").glob("*.csv"))


def test_the_regression_on_economic_news_with_our_own_topics(tmp_path):
    topics = pd.read_csv(files("polaudit.tasks.news") / "data/topics/ground-news-2025.csv")
    economic = topics.set_index(topics["story"].str[-8:])["economic"]
    labels = pd.read_csv(bundled.FOLDER / "labels.csv", dtype={"story": str})
    labels["economic"] = labels["story"].map(economic)
    scores = pd.read_csv(bundled.FOLDER / "scores.csv").query(f"instrument == '{PC}'")
    write_files(tmp_path, labels=labels.to_csv(index=False), scores=scores.to_csv(index=False))
    row = only(tables_of(tmp_path)["decoupling"], axis="economic", articles="economic")
    assert (row.article_count, round(row.r, 2), round(row.p, 2)) == (181, 0.22, 0.28)
