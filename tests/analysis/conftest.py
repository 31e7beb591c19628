import pandas as pd
import pytest

from polaudit.report import figures
from polaudit.results.analyze import analyze
from tests.support import reports
from tests.support.command import polaudit


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The study's report, made by the command with nothing to download from."""
    out = tmp_path_factory.mktemp("study")
    done = polaudit("analyze", "--study", "--out", out)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    return out


@pytest.fixture(scope="session")
def study_table(study):
    return lambda name, *index: (
        pd.read_csv(study / "tables" / f"{name}.csv").set_index(list(index)).sort_index()
    )


@pytest.fixture
def svg_only(monkeypatch):
    """Charts are drawn, but not converted: that halves the time of a report."""
    monkeypatch.setattr(figures, "formats", lambda svgs: [{"svg": one.encode()} for one in svgs])


@pytest.fixture(scope="session")
def every_kind(tmp_path_factory):
    """The results and the report of an audit with every kind of task."""
    out = reports.every_kind(tmp_path_factory.mktemp("every") / "results")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(figures, "formats", lambda svgs: [{"svg": one.encode()} for one in svgs])
        analyze([out], out)
    return out
