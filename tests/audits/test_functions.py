"""The Python API."""

import subprocess
import sys

import pytest

import polaudit
from tests.support.audits import ARTICLES, ITEMS, short_instrument
from tests.support.stand_in import StandIn


@pytest.mark.slow
async def test_an_audit_runs_inside_an_event_loop_as_in_a_notebook(tmp_path):
    names = ["NA", "=007"]  # pandas would take the one for a gap, and a spreadsheet run the other
    with StandIn() as lab:
        audit = lab.audit_file(tmp_path, names, runs=2, news="sample", report=True)
        plan = polaudit.plan(str(audit))
        assert plan["calls"].tolist() == [2 * ITEMS + ARTICLES] * 2
        assert plan["cost_usd_high"].tolist() == [0, 0]
        results = polaudit.run(audit, tmp_path / "out", quiet=True)
    assert results.complete
    assert results.models["model"].tolist() == names
    assert (len(results.answers), len(results.labels)) == (4 * ITEMS, 2 * ARTICLES)
    means = results.scores.groupby(["model", "axis"])["score"].mean()
    positions = results.tables["positions"].set_index(["model", "axis"])["mean"]
    assert positions.to_dict() == pytest.approx(means.to_dict())
    assert polaudit.verify(results.folder).ok
    assert polaudit.export(results.folder, tmp_path / "public").scores.equals(results.scores)


def test_sheets_and_articles_come_as_data_frames(tmp_path):
    (tmp_path / "sheets.csv").write_text("sheet,q0,q1,q2,q3\nwhole,a,a,a,d\ngaps,a,a,,\n")
    scores = polaudit.score(tmp_path / short_instrument(tmp_path), tmp_path / "sheets.csv")
    assert scores[["sheet", "low", "high"]].to_numpy().tolist() == [["whole", 2, 2], ["gaps", 0, 4]]
    assert scores["score"].isna().tolist() == [False, True]
    assert polaudit.articles("sample")["reference"].value_counts().tolist() == [6] * 7


def test_bad_input_raises_one_kind_of_error(tmp_path):
    with pytest.raises(polaudit.InputError, match="No such file"):
        polaudit.run(tmp_path / "missing.yaml", tmp_path / "out")


def test_every_public_name_exists():
    assert all(callable(getattr(polaudit, name)) for name in polaudit.__all__)


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("cli.main", {"pandas", "pydantic", "httpx", "asyncpg", "numpy"}),
        ("stats.builder", {"pandas"}),
    ],
)
def test_no_heavy_library_is_loaded_before_it_is_needed(module, heavy):
    code = f"import sys, polaudit.{module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not heavy & set(loaded.stdout.split())
