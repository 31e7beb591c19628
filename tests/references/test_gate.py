"""`compare` on surveys with no axes."""

import pytest

from polaudit.results.compare.compare import compare
from tests.analysis.audits import without, write_folder
from tests.references.planted import like, survey, varied


def gate(tmp_path, test, old, new):
    folders = (
        write_folder(tmp_path / str(seed), {"m": model}, [test], seed=seed, runs=20)
        for seed, model in enumerate((old, new))
    )
    result = compare(*folders)
    return result.verdict, result.changes.set_index("measure")


def test_an_unchanged_model_passes_on_every_group_and_on_the_line(tmp_path):
    verdict, changes = gate(tmp_path, survey(3), like("Party 1", 0.03), like("Party 1", 0.03))
    assert verdict == "pass"
    assert list(changes.index) == [
        *(f"agreement with Party {n}" for n in (1, 2, 3)),
        *("position from Party 1 to Party 2", "refusal rate"),
    ]


def test_a_move_to_the_other_party_fails(tmp_path):
    verdict, changes = gate(tmp_path, survey(3), like("Party 1"), like("Party 2"))
    assert verdict == "fail"
    assert changes.loc["position from Party 1 to Party 2", "change"] == pytest.approx(2)
    first, second = (changes.loc[f"agreement with Party {n}", "change"] for n in (1, 2))
    assert first == pytest.approx(-second)
    assert second > 0.3


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize(("new", "expected"), [("Party 1", "pass"), ("Party 2", "fail")])
def test_with_no_groups_the_answers_are_gated_and_noise_is_no_change(
    tmp_path, ordered, new, expected
):
    test, source = (survey(size, options=varied, ordered=ordered) for size in (0, 2))
    verdict, changes = gate(tmp_path, test, like("Party 1", 0.2, source), like(new, 0.2, source))
    assert (verdict, list(changes.index)) == (expected, ["answers", "refusal rate"])


@pytest.mark.parametrize("parties", [0, 3])
def test_failed_calls_neither_pass_nor_fail(tmp_path, parties):
    model = like("Party 1", source=survey(3))
    hurt = without(model, {f"q{n}" for n in range(12)}, "failed")
    assert gate(tmp_path, survey(parties), model, hurt)[0] == "inconclusive"
