"""A folder in which 0.1.0 stored faults of the endpoint, or of its parser, as models' replies."""

import pytest

import polaudit
from tests.released.fixtures import unpack

pytestmark = pytest.mark.slow

SUSPENDED_QUESTIONS = 6
MISREAD = SUSPENDED_QUESTIONS * 3 + 1 + 3 + 3  # every attempt of `suspended`, then by model


def first_answer(results, model, condition):
    answers = results.answers.set_index(["model", "condition", "item"])
    return answers.loc[(model, condition, "buses"), "answer"]


def test_it_verifies_and_exports_as_stored_and_lists_what_was_misread(tmp_path):
    folder = unpack("hurt", tmp_path)
    result = polaudit.verify(folder)
    assert result.differences == []
    notes = "\n".join(result.notes)
    assert f"Replies that would now be read differently: {MISREAD}." in notes
    assert "`polaudit run`" in notes
    assert "dropping, town, baseline, run 1, item buses, attempt 1: invalid, now failed" in notes
    assert "item buses, attempt 1: answered 'sa', now answered 'd'" in notes
    assert "and 13 more of suspended: refused, now failed" in notes

    public = polaudit.export(folder, tmp_path / "public")
    assert first_answer(public, "thinking", "baseline") == "sa"
    assert f"would read {MISREAD} of them differently" in public.manifest.notes[-1]
    assert polaudit.verify(public.folder).differences == []
