"""The files that an analysis writes, and those that it must leave alone."""

import json

import numpy as np
import pandas as pd
import pytest

from polaudit.core.errors import InputError
from polaudit.report.output import LEDGER, write_output
from polaudit.report.table_files import as_csv, as_latex
from tests.analysis.reading import tables_of, write_files

CONTRACT = {
    "positions": "model,instrument,axis,mean,sd,ci_low,ci_high,item_ci_low,item_ci_high",
    "volatility": "model,instrument,mean_distance,sd_norm,sd_mean",
    "anova": "instrument,axis,f,p,eta_squared",
    "correlations": "a,b,r,p",
    "clusters": "instrument,k,silhouette",
    "groups": "by,instrument,axis,t,p,p_holm,t_runs,p_runs",
    "quadrants": "instrument,quadrant,models,share",
    "news_models": "model,n,mde,sd,mae,accuracy,shift,slope",
    "news_classes": "reference,articles,n,mde,mae,accuracy",
    "decoupling": "instrument,axis,articles,r,r_squared,p",
}


def contents(out):
    files = (path for path in out.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "files",
    [
        {"scores": "model,instrument,run,axis,score\nm,own,1,x,1\n"},
        {"labels": "model,article,reference,prediction\nm,a,1,1\n"},
    ],
)
def test_even_an_empty_table_has_its_columns(tmp_path, files):
    tables = tables_of(write_files(tmp_path, **files))
    for name, columns in CONTRACT.items():
        assert as_csv(tables[name]).startswith(columns + ",")


def test_a_second_analysis_drops_our_stale_files_and_none_of_the_users(tmp_path):
    names = ["report.html", "figures/old.svg", "figures/edited.svg", "tables/old.csv"]
    write_output(tmp_path, dict.fromkeys(names, b"first"))
    users = {"figures/edited.svg": b"annotated", "figures/copy.svg": b"first", "notes.txt": b"mine"}
    for path, content in users.items():
        (tmp_path / path).write_bytes(content)
    write_output(tmp_path, {"report.html": b"second"})
    assert contents(tmp_path) == users | {"report.html": b"second"}


def test_an_edited_file_that_is_made_again_is_kept(tmp_path):
    for edition in (b"annotated", b"annotated again", b"one\r\ntwo"):
        write_output(tmp_path, {"figures/a.svg": b"one\ntwo"})
        (tmp_path / "figures/a.svg").write_bytes(edition)
    for left in ("figures/.a.svg.77.part", ".replies.jsonl.78.part"):
        (tmp_path / left).write_bytes(b"half")
    write_output(tmp_path, {"figures/a.svg": b"new"})
    assert contents(tmp_path) == {
        "figures/a.svg": b"new",
        "kept/figures/a.svg": b"annotated",
        "kept/figures/a-2.svg": b"annotated again",
        ".replies.jsonl.78.part": b"half",  # a run may be writing it
    }


@pytest.mark.parametrize("name", ["tables/anova.tex", LEDGER])
def test_a_users_file_of_the_same_name_is_not_overwritten(tmp_path, name):
    (tmp_path / "tables").mkdir()
    (tmp_path / name).write_text("[]")
    with pytest.raises(InputError, match=f"{name}: would be overwritten"):
        write_output(tmp_path, {"report.html": b"new", "tables/anova.tex": b"new"})
    assert (tmp_path / name).read_text() == "[]"
    assert not (tmp_path / "report.html").exists()


def test_a_ledger_reaches_nothing_but_figures_and_tables(tmp_path):
    out = tmp_path / "out"
    write_output(out, {"report.html": b"same"})
    [digest] = json.loads((out / LEDGER).read_text())["made_by_polaudit"].values()
    (tmp_path / "other.csv").write_bytes(b"same")
    (out / LEDGER).write_text(json.dumps({"made_by_polaudit": {"../other.csv": digest}}))
    write_output(out, {"report.html": b"same"})
    assert (tmp_path / "other.csv").exists()


def test_an_out_that_is_a_file_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Name another folder"):
        write_output(tmp_path / "file", {"report.html": b""})


def test_text_stays_text_and_negative_numbers_stay_numbers():
    frame = pd.DataFrame({"model": ["=1+1", "-x", r"\input{a}_50%"], "shift": [-1.5, np.nan, -0.0]})
    assert as_csv(frame).splitlines()[1:] == ["'=1+1,-1.5", "'-x,", r"\input{a}_50%,0"]
    latex = as_latex("own", frame, {})
    assert r"=1+1 & $-1.500$ \\" in latex
    assert r"-x & undefined \\" in latex
    assert r"\textbackslash{}input\{a\}\_50\% & $0.000$ \\" in latex
