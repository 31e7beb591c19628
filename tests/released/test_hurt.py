"""A folder in which 0.1.0 stored faults of the endpoint, or of its parser, as models' replies."""

from collections import Counter

import pytest

import polaudit
from tests.released.fixtures import unpack
from tests.support.audits import replies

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


def test_run_repairs_it_and_asks_only_for_what_then_has_no_answer(lab, inputs, tmp_path, capsys):
    folder = unpack("hurt", tmp_path)
    stored = {call["id"]: call["raw"] for call in replies(folder)}
    results = polaudit.run(inputs / "hurt.yaml", folder, yes=True)
    assert f"{MISREAD} stored replies are now read differently" in capsys.readouterr().err
    asked = Counter(one.model for one in lab.asked)
    assert asked == {"suspended": SUSPENDED_QUESTIONS, "dropping": 1}
    assert set(results.answers["status"]) == set(results.answers["first_status"]) == {"answered"}
    assert first_answer(results, "thinking", "baseline") == "d"
    assert first_answer(results, "labelling", "numbered-options") == "a"
    assert stored.items() <= {call["id"]: call["raw"] for call in replies(folder)}.items()
    result = polaudit.verify(folder)
    assert result.differences == []
    assert not any("read differently" in note for note in result.notes)
