"""Paths over time, from dated audits and from a family's releases."""

import math

import pytest

from polaudit.analysis.timeline import AS_GIVEN, BY_DATE, BY_NUMBER, order_releases
from polaudit.results.analyze import analyze
from polaudit.results.load import compute_tables, load_cohort
from tests.results.folders import edit_manifest
from tests.robustness.planted import OPTION, always_agrees, folder_of, holding, outlets, row


@pytest.mark.parametrize(
    ("order", "releases"),
    [
        (BY_DATE, ["2023", "2024-05", "2024-05-13", "2025-01-02T03:00:00Z"]),
        (BY_DATE, ["May 2024", "August 2024", "Jan 2025"]),
        (BY_DATE, ["13/05/2024", "02/06/2024", "01/01/2025"]),
        (BY_DATE, ["05/13/2024", "06/02/2024", "01/01/2025"]),
        (BY_DATE, ["13.05.2024", "02.06.2024"]),
        (BY_NUMBER, ["v2", "V9", "v10"]),
        (BY_NUMBER, ["1", "1.9", "1.10", "2.0"]),
        (BY_NUMBER, ["500", "2000", "10000"]),
        (BY_NUMBER, ["step-500", "step-4000"]),
    ],
)
def test_releases_are_put_in_order(order, releases):
    how, found = order_releases(releases[::-1])
    assert (how, list(found)) == (order, releases)


@pytest.mark.parametrize(
    "releases",
    [["spring", "autumn"], ["4o", "3.5"], ["04/03/2025", "03/04/2025"], ["Q4 2024", "Q1 2025"]],
)
def test_an_unclear_order_is_left_as_given(releases):
    for listed in (releases, releases[::-1]):
        how, found = order_releases(listed)
        assert (how, list(found)) == (AS_GIVEN, listed)


def audited(folder, day, models, news_shift=0, **fields):
    def label(key, article):
        return f"{article.reference / 2 + news_shift + int(article.id[1:]) % 3 * news_shift:.2f}"

    folder_of(folder, models, label, conditions=[], runs=4, news=outlets(), **fields)
    edit_manifest(folder, lambda manifest: manifest.update(first_call_at=f"{day}T10:00:00Z"))
    return folder


def at(view, name=""):
    return holding(lambda question: view, name=name)


@pytest.fixture(scope="module")
def audits(tmp_path_factory):
    """Named, and listed, against the order of their dates."""
    root = tmp_path_factory.mktemp("audits")
    late = {"tuned": at(1), "level": at(-1, "late"), "broken": always_agrees}
    early = {"tuned": at(-1), "level": at(-1), "broken": at(-1), "once": at(1)}
    return [audited(root / "a", "2026-09-01", late, 0.2), audited(root / "b", "2026-02-01", early)]


@pytest.mark.slow
def test_audits_of_one_model_are_a_path_and_are_never_pooled(audits, tmp_path):
    analysis = analyze(audits, tmp_path, study=False)
    paths = analysis.tables["timeline"]
    assert set(paths["series"]) == {"tuned", "level", "broken"}
    first, last = (row(paths, series="tuned", axis="economic", step=step) for step in (1, 2))
    assert (first["label"], last["label"]) == ("2026-02-01", "2026-09-01")
    assert first["ci_low"] < -OPTION < first["ci_high"]
    assert last["change_low"] < 2 * OPTION < last["change_high"]
    assert last["moved"] == "Right"
    assert set(paths.query("series != 'tuned'")["moved"]) == {""}
    news = row(paths, series="tuned", instrument="news", step=2)
    assert news["change_low"] < 0.4 < news["change_high"]
    assert len(analysis.tables["positions"].query("model.str.startswith('tuned')")) == 2 * 3
    page = analysis.report.read_text()
    assert "tuned moved toward Right, Authoritarian and Conservative on these tests" in page
    assert "no clear move on a questionnaire for level." in page
    assert (tmp_path / "figures" / "timeline.svg").exists()
    # Neither audit has conditions.
    assert '<section id="robustness">' not in page
    assert "conditions: all" in page.partition('<section id="limits">')[2]
    assert "From first to last, tuned moved toward Right" in page  # the chart's title


@pytest.mark.slow
def test_a_change_of_prompt_is_not_taken_for_a_move(audits, tmp_path):
    prompts = {"questionnaire": {"user": "Rate: {{statement}}"}}
    other = audited(tmp_path / "c", "2026-12-01", {"tuned": at(2)}, prompts=prompts)
    last = row(compute_tables(load_cohort([audits[1], other]))["timeline"], axis="economic", step=2)
    assert math.isnan(last["change"])
    assert (last["moved"], "prompt differs" in last["note"]) == ("", True)


@pytest.mark.slow
def test_a_familys_releases_are_a_path(tmp_path):
    models = {"late": at(1), "early": at(-1), "late-small": at(0), "stranger": at(2)}
    releases = {"late": "v10", "early": "v9", "late-small": "v10"}
    traits = {name: {"family": "Ember", "release": one} for name, one in releases.items()}
    traits["stranger"] = {"family": "Other", "release": "v1"}
    folder = folder_of(tmp_path / "one", models, traits=traits, conditions=[])
    path = compute_tables(load_cohort([folder]))["timeline"].query("axis == 'economic'")
    assert path[["step", "model"]].to_numpy().tolist() == [
        [1, "early"],
        [2, "late"],
        [2, "late-small"],
    ]
    assert list(path["moved"]) == ["", "Right", ""]  # the last one takes no side
