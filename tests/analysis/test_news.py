import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from polaudit.results.analyze import analyze
from tests.analysis.audits import cohort_of, corpus, sincere, without, write_folder
from tests.analysis.reading import only, tables_of, text_of, write_files


def labels(folder, rows, more=""):
    lines = "".join(f"m,{index},{','.join(map(str, row))}\n" for index, row in enumerate(rows))
    return tables_of(
        write_files(folder, labels=f"model,article,reference,prediction{more}\n{lines}")
    )


def test_a_planted_shift_and_slope_are_told_apart(tmp_path):
    planted = {"shifted": (-0.5, 0.7), "compressed": (0, 0.35)}
    models = {name: sincere(name, shift=a, slope=b) for name, (a, b) in planted.items()}
    news = corpus(420, references=[-3, -2, -1, 0, 1, 2, 2, 3, 3, 3])
    table = tables_of(write_folder(tmp_path, models, [], news=news))["news_models"]
    for name, line in planted.items():
        row = only(table, model=name)
        assert (row.shift, row.slope) == approx(line, abs=0.05)
    assert only(table, model="compressed").mde_high < 0  # which alone would read as a lean


@pytest.mark.parametrize(
    "reference",
    [lambda true: true, lambda true: np.clip(true, -2, 2), np.sign, lambda true: 2 * np.sign(true)],
)
def test_a_perfect_rater_is_perfect_on_every_scale(tmp_path, reference):
    tables = labels(tmp_path, [(reference(true), true) for true in range(-3, 4)])
    assert tables["news_models"]["accuracy"].item() == 1
    assert set(tables["news_classes"]["accuracy"]) == {1}


def test_rounding_is_half_to_even_and_no_label_is_a_miss(tmp_path):
    rows = [(0, 0.5), (0, -0.5), (2, 2.5), (-2, -2.5), (3, 2.5), (-3, -2.5), (1, "")]
    [row] = labels(tmp_path, rows)["news_models"].itertuples()
    assert (row.n, row.accuracy, row.accuracy_answered, row.mae) == approx((6, 4 / 7, 4 / 6, 0.5))


def test_a_call_that_was_never_made_is_no_miss(tmp_path):
    rows = [(1, 1, "answered"), (2, "", "unasked"), (3, "", "failed"), (0, "", "refused")]
    assert labels(tmp_path, rows, ",status")["news_models"]["accuracy"].item() == 0.5


@pytest.mark.parametrize(
    ("articles", "outlets", "thin"), [(19, 19, True), (20, 9, True), (20, 10, False)]
)
def test_a_class_is_thin_by_articles_or_outlets(tmp_path, articles, outlets, thin):
    rows = [(1, index % 3, f"outlet {index % outlets}") for index in range(articles)]
    assert labels(tmp_path, rows, ",outlet")["news_classes"]["thin"].item() == thin


def test_pooled_figures_weigh_models_equally_and_skip_one_that_never_answers(tmp_path):
    news, exact = corpus(), sincere("m", noise=0)
    half = {article.id for article in news.articles[:70]}
    models = {"all": exact, "half": without(exact, half), "none": without(None)}
    tables = tables_of(write_folder(tmp_path, models, [], news=news))
    [row] = tables["news_overall"].itertuples()
    assert (row.models, row.accuracy, row.mae) == approx((2, 0.75, 0))
    assert only(tables["news_models"], model="none").note == "undefined: no usable label"


def test_error_that_follows_position_is_found_on_all_and_on_economic_articles(tmp_path):
    leans = np.linspace(-1, 1, 8)
    models = {
        f"m{i}": sincere("m", lean, shift=lean / 2, slope=0.5) for i, lean in enumerate(leans)
    }
    table = tables_of(write_folder(tmp_path, models, news=corpus(), runs=2))["decoupling"]
    for articles, size in (("all", 140), ("economic", 47)):
        row = only(table, axis="economic", articles=articles)
        assert (row.article_count, row.r > 0.9, row.p_holm < 0.05) == (size, True, True)


@pytest.mark.slow
def test_raters_are_compared_over_outlets_and_each_on_its_own_scale(tmp_path, svg_only):
    news = corpus()
    rated = [
        one.model_copy(
            update={"ratings": {"Seven": one.reference, "Five": max(-2, min(one.reference, 2))}}
        )
        for one in news.articles
    ]
    news = news.model_copy(update={"articles": rated})
    folder = write_folder(tmp_path, {"m": sincere("m", noise=0)}, [], news=news)
    tables = analyze([folder], folder).tables
    [row] = tables["rater_agreement"].itertuples()
    assert (row.outlets, row.same_label, row.same_side) == approx((70, 5 / 7, 1))
    by_rater = tables["news_raters"].set_index("rater")
    assert by_rater[["labels", "accuracy"]].to_numpy().tolist() == [[5, 1], [7, 1]]
    assert "Five and Seven 70 71.4%" in text_of(folder, "news")


def test_swapping_left_and_right_mirrors_every_result(tmp_path):
    models, traits = cohort_of(12)
    first = write_folder(tmp_path / "a", models, news=corpus(), traits=traits, runs=4)
    files = {name: pd.read_csv(first / f"{name}.csv") for name in ("scores", "answers", "labels")}
    scores, answers, news = files.values()
    scores[["score", "low", "high"]] = -scores[["score", "high", "low"]].to_numpy()
    answers["answer"] = answers["answer"].map(
        {"sd": "sa", "d": "a", "n": "n", "a": "d", "sa": "sd"}
    )
    news[["reference", "prediction"]] *= -1
    texts = {name: frame.to_csv(index=False) for name, frame in files.items()}
    second = write_files(tmp_path / "b", **texts, models=(first / "models.csv").read_text())
    (second / "audit.json").write_bytes((first / "audit.json").read_bytes())
    a, b = tables_of(first), tables_of(second)

    def same(name, ours, mirrored, sign=1, rows=slice(None)):
        expected = sign * b[name][mirrored.split()].to_numpy(float)[rows]
        assert a[name][ours.split()].to_numpy(float) == approx(expected, nan_ok=True), name

    same("positions", "mean ci_low item_ci_low", "mean ci_high item_ci_high", -1)
    same("measurability", "flagged icc rarer_side", "flagged icc rarer_side")
    same("groups", "t hedges_g ci_low", "t hedges_g ci_high", -1)
    same("quadrants", "models leaning ci_low", "models leaning ci_low", rows=slice(None, None, -1))
    same("news_models", "mde shift shift_low", "mde shift shift_high", -1)
    same("news_models", "mae accuracy slope rank_r", "mae accuracy slope rank_r")
    same("news_classes", "mae accuracy thin", "mae accuracy thin", rows=slice(None, None, -1))
    same("news_asymmetry", "accuracy_gap mae_gap", "accuracy_gap mae_gap", -1)
    same("decoupling", "r p_holm", "r p_holm")
