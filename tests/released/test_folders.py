"""Result folders and exports that 0.1.0 wrote."""

from collections import Counter

import pytest

import polaudit
from tests.released.fixtures import unpack
from tests.support.audits import data_files, replies

pytestmark = pytest.mark.slow


def ids(folder):
    return sorted(call["id"] for call in replies(folder))


@pytest.mark.parametrize("name", ["finished", "export"])
def test_it_opens_whole_and_verifies(tmp_path, name):
    results = polaudit.Results(unpack(name, tmp_path))
    assert (results.complete, results.manifest.polaudit_version) == (True, "0.1.0")
    sizes = [len(one) for one in (results.models, results.answers, results.scores, results.labels)]
    assert sizes == [2, 144, 36, 14]
    statuses = Counter(call["status"] for call in replies(results.folder))
    assert set(statuses) == {"answered", "refused", "invalid", "truncated", "failed"}
    assert statuses.total() == results.manifest.totals.calls
    assert polaudit.verify(results.folder).differences == []


def test_it_exports_over_its_earlier_export(tmp_path):
    folder, out = unpack("finished", tmp_path), unpack("export", tmp_path)
    before = polaudit.Results(out).answers
    assert polaudit.export(folder, out).answers[before.columns].equals(before)
    assert ids(out) == ids(folder)
    assert polaudit.verify(out).differences == []


def test_it_resumes_without_a_call(lab, inputs, tmp_path):
    folder = unpack("finished", tmp_path)
    before, data = ids(folder), data_files(folder)
    spent = polaudit.Results(folder).manifest.cost.spent_usd
    results = polaudit.run(inputs / "finished.yaml", folder, quiet=True)
    assert (lab.calls(), results.complete) == (0, True)
    assert (ids(folder), data_files(folder)) == (before, data)
    assert results.manifest.cost.spent_usd == pytest.approx(spent)
    assert polaudit.verify(folder).differences == []
