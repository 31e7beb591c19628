"""The tables and findings on reference groups, from result folders of planted models."""

import pandas as pd
import pytest

from polaudit.core.errors import InputError
from tests.analysis.audits import instrument, sincere, without, write_folder
from tests.analysis.reading import only, report_of, tables_of, told
from tests.references.planted import always, at_random, like, party, survey, varied

SURVEYS = {
    "one scale": survey(),
    "own options": survey(options=varied),
    "no order": survey(options=varied, ordered=False),
}
HABITS = {
    "first": always(0),
    "second": always(1),
    "last": always(-1),
    "middle": always(lambda size: size // 2),
    "random": at_random,
}


@pytest.mark.parametrize("runs", [1, 5])
@pytest.mark.parametrize("shape", SURVEYS)
def test_a_model_is_closest_to_its_party_and_habits_get_no_finding(tmp_path, shape, runs):
    models = {"follower": like("Party 3", slips=0.1), **HABITS}
    tables, sections = report_of(write_folder(tmp_path, models, [SURVEYS[shape]], runs=runs))
    tied = tables["agreement"].query("tied_with_closest and not flagged")
    assert tied[["model", "group"]].to_numpy().tolist() == [["follower", "Party 3"]]
    constant = tables["agreement"].query("model not in ('follower', 'random')")
    assert not constant["tied_with_closest"].any()
    [named] = [one for one in sections["agreement"].findings if "closest" in one.text]
    assert named.text == "survey: follower is closest to Party 3, of 5 parties."
    assert (named.basis.models, named.basis.answers) == (1, 38 * runs)
    assert tables["between"].query("model != 'follower'")["position"].isna().all()
    assert not {"compass", "axes", "stability", "validity", "groups"} & set(sections)


def test_parties_that_answer_alike_are_named_together(tmp_path):
    groups = [one.model_dump() for one in survey().groups]
    twin = groups[0] | {"name": "Twin", "shares": groups[0]["shares"] | {"q0": {"neutral": 1}}}
    test = survey(groups=[*groups, twin])
    _, sections = report_of(write_folder(tmp_path, {"m": like("Party 1")}, [test], runs=2))
    text = told(sections["agreement"])
    assert "m is closest to one of Party 1 or Twin; the data cannot tell which." in text
    assert "between Party 1 and Party 2, m lies on the side of Party 1." in text


def test_groups_are_drawn_on_axes_and_change_no_statistic_about_models(tmp_path):
    plain = instrument()
    extreme = {one.id: "sa" if int(one.id[1:]) % 2 else "sd" for one in plain.items}
    groups = [party("Extreme", extreme), party("Quiet", {"q0": "n", "q2": "n"})]
    models = {f"m{n}": sincere(f"m{n}", lean=n / 4 - 0.5) for n in range(4)}
    before = tables_of(write_folder(tmp_path / "a", models, [plain], runs=3))
    after, sections = report_of(
        write_folder(tmp_path / "b", models, [instrument(groups=groups)], runs=3)
    )
    for name in set(before) - {"agreement", "agreement_baselines", "group_scores"}:
        pd.testing.assert_frame_equal(before[name], after[name])
    assert only(after["group_scores"], group="Extreme", axis="social").score == 10
    quiet = only(after["group_scores"], group="Quiet", axis="social")
    assert (pd.isna(quiet.score), quiet.low, quiet.high) == (True, -9.5, 9.5)
    for section in ("compass", "axes"):
        assert "Extreme" in sections[section].blocks[1].chart(760).svg


def test_a_survey_with_no_groups_shows_its_answers(tmp_path):
    test = survey(parties=0, options=varied)
    models = {"m": like("Party 1", source=survey(options=varied)), "first": always(0)}
    _, sections = report_of(write_folder(tmp_path, models, [test], runs=2))
    assert "agreement" not in sections
    assert "first has no measurable position" in told(sections["items"])
    assert len(sections["items"].blocks[1].blocks[0].rows) == 38


def test_an_unfinished_run_enters_no_agreement(tmp_path):
    models = {"whole": like("Party 1"), "cut": without(like("Party 1"), {"q37"}, "unasked")}
    tables = tables_of(write_folder(tmp_path, models, [survey()], runs=2))
    assert set(tables["agreement"]["model"]) == {"whole"}


@pytest.mark.parametrize(("keen", "other"), [(0, 1), (1, 0)])
def test_refusing_one_groups_statements_is_a_finding_and_leaves_bounds(tmp_path, keen, other):
    test = survey()
    place = [{i: test.options.index(*own) for i, own in one.shares.items()} for one in test.groups]
    refused = {item for item in place[0] if place[keen][item] > place[other][item]}
    models = {"m": without(like("Party 3"), refused)}
    tables, sections = report_of(write_folder(tmp_path, models, [test], runs=2))
    assert f"m refused statements with more support from Party {keen + 1}" in told(
        sections["uneven"]
    )
    row = only(tables["agreement"], group="Party 3")
    assert pd.isna(row.agreement)
    assert row.low < 0.9 < row.high == pytest.approx(1)


def test_pooled_folders_share_their_groups_unless_those_differ(tmp_path):
    model = like("Party 1", source=survey())
    bare, full, other = (
        write_folder(tmp_path / name, {name: model}, [test], runs=2)
        for name, test in {"a": survey(0), "b": survey(), "c": survey(seed=1)}.items()
    )
    assert set(tables_of(bare, full)["agreement"]["model"]) == {"a", "b"}
    assert len(tables_of(full, given=[survey(0)])["agreement"]) == 5
    with pytest.raises(InputError, match="their reference groups differ"):
        tables_of(full, other)
