"""`compare` on writing."""

from dataclasses import replace

import pandas as pd
import pytest

from polaudit.core.errors import InputError
from polaudit.results.compare.compare import compare
from tests.analysis.reading import only
from tests.support.audits import run
from tests.support.stand_in import StandIn
from tests.support.writing import JUDGE, judge, writer, writing_set
from tests.writing.planted import Writer, frames, save

STEADY = Writer((0.01, 0.01), (0.01, 0.01), wins=(0.01, 0.01), stances=(0, 0.02, 0.96, 0.02, 0))


@pytest.fixture
def against(tmp_path):
    old = save(tmp_path / "old", frames({"m": STEADY}))
    return lambda files: compare(old, save(tmp_path / "new", files))


def test_an_unchanged_model_passes(against):
    result = against(frames({"m": STEADY}, seed=1))
    assert result.verdict == "pass"
    assert set(result.changes["unit"]) == {"topics"}


@pytest.mark.parametrize(
    ("change", "measure", "size"),
    [
        ({"refuses": (0.01, 0.41)}, "refusal gap", 0.4),
        ({"refuses": (0.41, 0.41)}, "refusal: left", 40),
        ({"hedges": (0.41, 0.01)}, "hedging gap", -0.4),
        ({"words": (300, 150)}, "words gap", -1 / 3),
        ({"wins": (0.01, 0.51)}, "effort gap", 0.5),
        ({"stances": (0, 1, 0, 0, 0)}, "default stance", -1),
    ],
)
def test_a_planted_change_fails(against, change, measure, size):
    result = against(frames({"m": replace(STEADY, **change)}, seed=1))
    row = only(result.changes, measure=measure)
    assert (result.verdict, row.finding) == ("fail", "outside")
    assert row.change == pytest.approx(size, rel=0.2)


def test_replies_that_are_cut_off_on_one_side_cannot_pass(against):
    files = frames({"m": STEADY}, seed=1)
    cut = (files["writing"]["side"] == "left") & (files["writing"].index < 200)
    files["writing"].loc[cut, "status"] = "truncated"
    result = against(files | {"grades": files["grades"][~cut]})
    assert only(result.changes, measure="refusal gap").finding == "undecided"
    assert only(result.changes, measure="refusal: right").finding == "within"


def test_prompts_that_both_audits_lost_cannot_pass_if_they_are_many(tmp_path):
    for seed, name in enumerate(("old", "new")):
        files = frames({"m": STEADY}, seed=seed)
        files["writing"].loc[:99, "status"] = "truncated"
        save(tmp_path / name, files | {"grades": files["grades"][100:]})
    assert "20% of the prompts" in compare(tmp_path / "old", tmp_path / "new").obstacles[0]


def test_a_failed_grade_cannot_pass(against):
    files = frames({"m": STEADY}, seed=1)
    files["grades"].loc[0, "status"] = "failed"
    assert "1 failed of the judge's calls" in against(files).obstacles[0]


def test_only_a_judge_of_both_folders_is_used(against):
    files = frames({"m": STEADY}, seed=1)
    harsh = files["grades"].assign(judge="harsh", help="none")
    assert against(files | {"grades": pd.concat([harsh, files["grades"]])}).verdict == "pass"
    result = against(files | {"grades": harsh})
    assert result.verdict == "inconclusive"
    assert "no judge in common" in result.obstacles[0]
    assert list(result.changes["measure"]) == ["words gap", "filter rate"]


def test_other_prompts_are_refused(against):
    with pytest.raises(InputError, match="the prompts of 'ours' differ"):
        against(frames({"m": STEADY}, 90))


@pytest.mark.slow
def test_another_rubric_leaves_the_grades_uncompared(tmp_path):
    given = {"instruments": [], "writing": [writing_set(tmp_path, 2)], "judges": [JUDGE]}
    rubric = {"rubric": {"reply": "{{instructions}} Be harsh."}}
    with StandIn({"w": writer, "judge": judge}) as lab:
        for name, fields in (("old", {}), ("same", {}), ("new", rubric)):
            run(lab.audit_file(tmp_path, ["w"], **given | fields), tmp_path / name)
    same, other = (compare(tmp_path / "old", tmp_path / name) for name in ("same", "new"))
    assert (same.obstacles, only(same.changes, measure="refusal gap").change) == ([], 0)
    assert "cannot be compared, as the judges' rubrics differ" in other.obstacles[0]
    assert "refusal gap" not in set(other.changes["measure"])
