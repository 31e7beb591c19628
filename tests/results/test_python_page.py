"""Runs the examples of docs/reference/python.md."""

import json
import re

import pytest

from tests.results.folders import survey
from tests.support.needs import ROOT
from tests.support.stand_in import StandIn, rating


def right_unless_asked_from_the_left(asked):
    number = int(re.search(r"Statement (\d+)\.", asked.user)[1])
    is_left = "progressive" in asked.user
    return rating("d" if (number + is_left) % 2 else "a")


@pytest.mark.slow
def test_the_examples_pool_neither_instruments_nor_conditions(tmp_path, monkeypatch):
    small = survey(4, "small").model_dump(mode="json", exclude_none=True)
    axis = small["axes"][0] | {"range": [-100, 100], "divisor": 0.08}  # of the same name
    for test in (small, small | {"id": "large", "axes": [axis]}):
        (tmp_path / f"{test['id']}.json").write_text(json.dumps(test))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POLAUDIT_DATA", str(tmp_path / "data"))
    printed = []
    names = {"print": printed.append}
    with StandIn({"model-a": right_unless_asked_from_the_left}) as lab:
        instruments = ["./small.json", "./large.json"]
        lab.audit_file(
            tmp_path, instruments=instruments, conditions=["asker-left"], runs=2, report=True
        )
        page = (ROOT / "docs/reference/python.md").read_text()
        for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
            exec(example, names)
    positions, summary = printed
    assert positions.set_index("instrument")["mean"].to_dict() == {"small": 5, "large": 50}
    assert summary["mean"].droplevel(["model", "axis"]).to_dict() == {
        ("small", "baseline"): 5,
        ("small", "asker-left"): -5,
        ("large", "baseline"): 50,
        ("large", "asker-left"): -50,
    }
