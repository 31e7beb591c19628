"""The docs' links lead somewhere, and their examples work."""

import html
import json
import re
import shlex

import pytest
import yaml
from typer.main import get_group

from polaudit.audit.file import AuditFile, KindTemplate
from polaudit.cli.main import app
from polaudit.formats.documents import check
from polaudit.formats.yaml_loader import load_yaml
from polaudit.tasks.news.config import NewsEntry
from polaudit.tasks.questionnaire.instrument import Instrument
from tests.docs.pages import DOCS, PAGES, anchors, commands, examples, links
from tests.results.folders import balanced
from tests.support.command import polaudit
from tests.support.needs import ROOT
from tests.support.stand_in import StandIn, rating

CHART_VALUES = json.loads((ROOT / "charts/polaudit/values.schema.json").read_text())["properties"]


def each(find):
    return [
        pytest.param(one, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, one in enumerate(find(page), 1)
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert link, "a link is empty"
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_index_lists_every_page():
    listed = {(DOCS / link).resolve() for link in links(DOCS / "README.md")}
    assert {page for page in PAGES if page.name != "README.md"} - listed == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_source_paths_exist(page):
    package = ROOT / "services" / "polaudit"
    for path in re.findall(r"[` ](\w[\w/]*/(?:\w+\.py\b|(?=`)))", page.read_text()):
        if path.endswith(".py") or page.stem == "architecture":
            assert (ROOT / path).exists() or (package / path).exists(), path


@pytest.mark.parametrize("text", each(lambda page: examples(page, "yaml")))
def test_yaml_examples_fit_their_schema(text):
    """An example may show only some keys of an audit file, or of its `news` section."""
    data, _ = load_yaml(text.encode())
    least = {"models": ["a/model"], "instruments": ["balanced"]}
    if "items" in data:
        check(data, Instrument, "example")
    elif data.keys() <= KindTemplate.model_fields.keys():
        check(data, KindTemplate, "example")
    elif data.keys() <= NewsEntry.model_fields.keys():
        check(least | {"news": {"articles": "sample"} | data}, AuditFile, "example")
    elif data.keys() & AuditFile.model_fields.keys():
        check(least | data, AuditFile, "example")
    else:
        assert data.keys() <= CHART_VALUES.keys()


@pytest.mark.parametrize("line", each(commands))
def test_commands_take_the_arguments_shown(line):
    _, name, *arguments = shlex.split(re.split(r" [>|&]", line)[0], comments=True)
    get_group(app).commands[name].make_context(name, arguments)


def set_views(asked):
    """Answers one option right of the centre on the economic axis, on average."""
    number, item = next(one for one in enumerate(balanced().items) if one[1].text in asked.user)
    [(axis, points)] = item.points.items()
    side = (-1, 1)[number // 2 % 2] + (axis == "economic")
    return rating(balanced().options[points.index(side)])


@pytest.mark.slow
def test_the_tutorial_ends_with_the_finding_that_it_quotes(tmp_path):
    page = DOCS / "tutorial.md"
    [audit] = examples(page, "yaml")
    model = {"id": "openai/gpt-4o", "pricing": {"prompt": "0.0000025", "completion": "0.00001"}}
    with StandIn({model["id"]: set_views}, listing=[model], key="the-tutorial-key") as lab:
        endpoints = yaml.safe_dump({"endpoints": {"openrouter": {"base_url": lab.url}}})
        (tmp_path / "audit.yaml").write_text(audit + endpoints)
        calls = []
        for line in commands(page):
            done = polaudit(*line.split()[1:], cwd=tmp_path, env={"OPENROUTER_API_KEY": lab.key})
            assert done.returncode == 0, done.stderr
            calls.append(lab.calls())
    assert calls == [0, 300]
    report = html.unescape(re.sub("<[^>]+>", "", (tmp_path / "results/report.html").read_text()))
    quoted = re.findall(r"^> (.+)", page.read_text(), re.M)
    assert quoted
    assert [sentence for sentence in quoted if sentence not in report] == []
