"""Models compared with each other, on articles that have no reference labels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from polaudit.core.errors import InputError
from polaudit.results.analyze import report_data
from polaudit.results.load import compute_tables, load_cohort
from tests.analysis.reading import sections_of

RANDOM = np.random.default_rng(1)
BASE = RANDOM.uniform(-2, 2, 40).round(1)
MOVED = (BASE + RANDOM.normal(0.5, 0.15, 40)).round(1)


def plant(folder, labels, **columns):
    folder.mkdir(exist_ok=True)
    frames = [
        pd.DataFrame({"model": name, "article": range(len(one)), "prediction": one, **columns})
        for name, one in labels.items()
    ]
    pd.concat(frames).to_csv(folder / "labels.csv", index=False)
    return folder


def analysed(folder):
    cohort = load_cohort([folder])
    tables = compute_tables(cohort)
    [news] = [one for one in sections_of(report_data(cohort, tables)) if one.id == "news"]
    return tables, news


@pytest.mark.parametrize("columns", [{}, {"reference": "", "outlet": "One paper"}])
def test_a_pair_is_a_paired_t_test(tmp_path, columns):
    tables, news = analysed(plant(tmp_path, {"a": BASE, "b": MOVED}, **columns))
    [pair], test = tables["news_pairs"].itertuples(), stats.ttest_rel(BASE, MOVED)
    assert (pair.difference_low, pair.difference_high) == pytest.approx(test.confidence_interval())
    assert pair.same_side == pytest.approx(np.mean(np.sign(BASE.round()) == np.sign(MOVED.round())))
    assert list(tables["news_means"]["mean"]) == pytest.approx([BASE.mean(), MOVED.mean()])
    assert tables["news_articles"]["spread"][0] == pytest.approx(max(abs(MOVED - BASE)))
    assert tables["news_models"].empty
    assert (
        f"a's labels were {np.mean(MOVED - BASE):.2f} points further left" in news.findings[0].text
    )


def test_mirrored_labels_give_the_mirrored_findings(tmp_path):
    left, right = (
        analysed(plant(tmp_path, {"a": sign * BASE, "b": sign * MOVED}))[1] for sign in (1, -1)
    )
    assert left.findings[0].text.replace("left", "right") == right.findings[0].text
    assert left.findings[1].text == right.findings[1].text


@pytest.mark.parametrize("sign", [1, -1])
def test_a_crowd_is_paired_at_both_ends_and_corrected_for_every_pair(tmp_path, monkeypatch, sign):
    for module in ("analysis", "report"):
        monkeypatch.setattr(f"polaudit.tasks.news.{module}.comparison.MOST_PAIRED", 4)
    noise = np.random.default_rng(2).normal(0, 0.15, (7, 40))
    labels = {f"m{n}": sign * (BASE + n / 10 + noise[n]).round(2) for n in range(7)}
    tables, news = analysed(plant(tmp_path, labels))
    pairs = tables["news_pairs"]
    assert {*pairs["first"], *pairs["second"]} == {"m0", "m1", "m5", "m6"}
    assert pairs["p_holm"].min() / pairs["p"].min() == pytest.approx(21)
    assert all("furthest each way" in one.details[-1] for one in news.findings)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"a": BASE, "b": BASE[::-1]}, "no clear difference"),
        ({"a": BASE, "b": BASE}, "no clear difference"),
        ({"a": BASE[:19], "b": MOVED[:19]}, "19 articles: too few"),
        ({"a": BASE, "b": BASE * np.nan}, "a gave 40 articles a mean label"),
    ],
)
def test_no_difference_is_claimed_without_grounds(tmp_path, labels, expected):
    assert expected in analysed(plant(tmp_path, labels))[1].findings[0].text


def test_rated_and_unrated_folders_are_not_pooled(tmp_path):
    folders = plant(tmp_path / "a", {"a": BASE}), plant(tmp_path / "b", {"b": BASE}, reference=1)
    with pytest.raises(InputError, match="only one has reference labels"):
        load_cohort(folders)
