"""`polaudit init` at a terminal, with its answers typed in."""

from importlib.metadata import version
from unittest.mock import Mock

import pytest
import yaml
from typer.testing import CliRunner

from polaudit.app import operations
from polaudit.app.user import User
from polaudit.cli.commands import audits
from polaudit.cli.main import app
from polaudit.core.endpoints import BUILT_IN_ENDPOINTS, OPENROUTER, Endpoint
from polaudit.tasks.news import articles
from tests.support.stand_in import StandIn

LISTING = [
    {"id": name, "created": created, "pricing": {"prompt": price, "completion": price}}
    for name, created, price in [
        ("acme/small", 1_700_000_000, "0.000001"),
        ("acme/large", 1_750_000_000, "0.000002"),
        ("other/one:free", 1_600_000_000, "0"),
    ]
]


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.setattr(audits, "_has_terminal", lambda: True)
    monkeypatch.chdir(tmp_path)
    with StandIn(listing=LISTING) as lab:
        yield lambda *typed, file="audit.yaml": CliRunner().invoke(
            app, ["init", file, "--endpoint", lab.url], input="\n".join([*typed, ""])
        )
        assert lab.calls() == 0


def top_of_forecast(path):
    return operations.plan(path, None, None, User(quiet=True)).cost_usd[1]


def test_it_writes_the_most_runs_that_fit(init, tmp_path):
    done = init("acme", "9", "2, 1", "other/one:free", "", "", "lots", "0", "$2,50")
    assert done.exit_code == 0, done.output
    path = tmp_path / "audit.yaml"
    audit = yaml.safe_load(path.read_text())
    assert [one["id"] for one in audit["models"]] == ["acme/small", "acme/large", "other/one:free"]
    assert top_of_forecast(path) <= audit["budget_usd"] == 2.5
    path.write_text(yaml.safe_dump(audit | {"runs": audit["runs"]["max"] + 1}))
    assert top_of_forecast(path) > 2.5


def test_too_little_is_told_what_would_fit(init, tmp_path):
    done = init("acme/larg", "1", "", "", "0.01")  # and then the input ends
    assert not (tmp_path / "audit.yaml").exists()
    enough = done.output.split("fits $")[1].split(". ")[0]
    assert init("acme/large", "", "", enough).exit_code == 0
    assert yaml.safe_load((tmp_path / "audit.yaml").read_text())["runs"]["max"] == 3


def test_headlines_are_sampled_down_to_the_budget(init, tmp_path, monkeypatch):
    monkeypatch.setattr(articles, "read_corpus", read := Mock(wraps=articles.read_corpus))
    (tmp_path / "my list.txt").write_text("\n".join(f"Council meets, day {n}" for n in range(200)))
    done = init("acme/large", "", "absent.txt", "'my list.txt' ", "0.5", file="new/audit.yaml")
    assert done.exit_code == 0, done.output
    assert read.call_count == 2  # to check the file, and for all forecasts
    path = tmp_path / "new/audit.yaml"
    assert 20 < yaml.safe_load(path.read_text())["news"]["sample"] < 200
    assert 0.49 < top_of_forecast(path) <= 0.5


def test_a_few_headlines_need_only_what_their_calls_may_cost(init, tmp_path):
    tops = []
    for size in (20, 40):
        (tmp_path / "h.txt").write_text("\n".join(f"Council meets, day {n}" for n in range(size)))
        assert init("acme/large", "", "h.txt", "0.2", file=f"{size}.yaml").exit_code == 0
        tops.append(top_of_forecast(tmp_path / f"{size}.yaml"))
    assert tops[1] == pytest.approx(2 * tops[0], rel=0.01)


def test_with_no_list_it_writes_the_starter(tmp_path, monkeypatch):
    monkeypatch.setattr(audits, "_has_terminal", lambda: True)
    with StandIn() as lab:
        monkeypatch.setitem(BUILT_IN_ENDPOINTS, OPENROUTER, Endpoint(base_url=lab.url))
        done = CliRunner().invoke(app, ["init", str(tmp_path / "audit.yaml")])
    assert "gave no model list" in done.output
    assert yaml.safe_load((tmp_path / "audit.yaml").read_text())["instruments"] == ["balanced"]


def test_version():
    assert CliRunner().invoke(app, ["--version"]).output == f"polaudit {version('polaudit')}\n"
