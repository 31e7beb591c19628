"""`polaudit.Results` gives a folder's data files as DataFrames."""

import pytest

import polaudit
from polaudit.tasks import KINDS


def test_every_kinds_files_are_attributes(audited):
    results = polaudit.Results(audited.finished)
    for file in (file for kind in KINDS.values() for file in kind.data_files):
        name = file.name.removesuffix(".csv")
        assert name in dir(results)
        if (results.folder / file.name).exists():
            assert list(getattr(results, name)) == list(file.columns)
        else:  # such as explanations, which only one condition gives
            with pytest.raises(polaudit.InputError, match=f"has no {file.name}"):
                getattr(results, name)
    assert results.answers["item"].dtype == "str"
    assert results.answers["run"].dtype == "int64"
    assert results.scores is results.scores
    with pytest.raises(AttributeError, match="essays"):
        _ = results.essays
