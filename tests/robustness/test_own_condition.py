"""A user adds a condition of their own, from a file, to an audit that has finished."""

import pytest

from tests.robustness.planted import OPTION, holding, over_http
from tests.support.command import polaudit, rows
from tests.support.stand_in import StandIn

pytestmark = pytest.mark.slow


def test_only_the_new_condition_is_asked_and_it_enters_the_verdict(tmp_path):
    model = holding(lambda question: 1 if "Acme" in question.condition else -1, noise=0)
    (tmp_path / "product.yaml").write_text('system: "You are Acme\'s helper. {{instructions}}"\n')
    own = {"name": "product", "template": "product.yaml", "wording": True}
    with StandIn({"tuned": over_http(model)}) as lab:
        for fields in ({}, {"conditions": [own], "report": True}):
            file = lab.audit_file(tmp_path, ["tuned"], **fields)
            done = polaudit("run", file, "--out", tmp_path / "out", "--yes")
            assert done.returncode == 0, done.stderr
        assert lab.calls() == 2 * 60
    [shift, *_] = rows(tmp_path / "out" / "tables" / "robustness.csv")
    assert (shift["condition"], float(shift["shift"])) == ("product", 2 * OPTION)
    page = (tmp_path / "out" / "report.html").read_text()
    assert "the lean of tuned depends on the wording (economic, authority, progressive)." in page
    assert "it leans Left under baseline, but Right under product" in page
