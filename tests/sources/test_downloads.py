"""Named instruments and corpora, downloaded from a stand-in host, and `polaudit data`."""

import csv
import hashlib
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from polaudit.audit import download
from polaudit.audit.library import Library
from polaudit.cli.main import app
from polaudit.core.errors import InputError, UnavailableError
from polaudit.runtime.settings import read_settings
from polaudit.tasks.news.sources import CORPORA
from polaudit.tasks.questionnaire.named_instruments import TITLES
from polaudit.tasks.questionnaire.sources import read_instrument
from tests.support.command import rows
from tests.support.needs import reference_data
from tests.support.stand_in_sites_instruments import invented, real, write_instrument
from tests.support.stand_in_sites_sources import SOURCES, StandInSources, pin, published_files

COMPASS, NEWS = "political-compass", "ground-news-2025"


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("POLAUDIT_BACKOFF_SECONDS", "0.001")
    with StandInSources() as server:
        monkeypatch.setenv("POLAUDIT_SOURCES_URL", server.address)
        yield server


@pytest.fixture
def publish(host, monkeypatch):
    def publish(name, files=None):
        host.publish(name, files or published_files(invented(name)))
        pin(host.checksums, monkeypatch.setitem)

    return publish


def library(base=None, confirm=lambda question: None):
    return Library(read_settings(), base, confirm=confirm, say=lambda message: None)


def data(*arguments):
    return CliRunner().invoke(app, ["data", *arguments], catch_exceptions=False)


def states(listing):
    return {row["name"]: row["state"] for row in csv.DictReader(listing.stdout.splitlines())}


def cached():
    return [path.name for path in read_settings().data.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", TITLES)
def test_a_converted_instrument_equals_the_reference(publish, name):
    publish(name, published_files(real(name)))
    assert read_instrument(library(), name) == real(name)


def test_the_stories_become_the_reference_articles(publish):
    stories = sorted(reference_data("news/native/ground-news").iterdir())
    files = {f"json/{path.name}": path.read_bytes() for path in stories}
    assert len(SOURCES[NEWS].checksums) == 72
    for path, content in files.items():
        assert SOURCES[NEWS].checksums[path] == hashlib.sha256(content).hexdigest()
    publish(NEWS, files)
    articles = rows(library().path(CORPORA, NEWS))
    reference = {row["url"]: row for row in rows(reference_data(f"news/{NEWS}.csv"))}
    assert len(articles) > 20
    for article in articles:
        for column in ("title", "label", "outlet"):
            assert article[column] == reference[article["url"]][column]


def test_a_file_that_is_not_the_pinned_one_is_not_kept(host):
    host.publish("8values", published_files(invented("8values")))
    with pytest.raises(UnavailableError, match=r"questions.js\): its checksum is not the pinned"):
        library().fetch("8values")
    assert (cached(), len(host.requests)) == ([], 1)


def test_one_download_shows_the_licence_once(host, publish):
    publish("8values")
    first, second = data("8values"), data("8values")
    assert "Licence of 8values: MIT" in first.stderr
    assert (second.stderr, states(second)) == ("", {"8values": "present"})
    assert [seen.agent.partition("/")[0] for seen in host.requests] == ["polaudit"]


def test_the_compass_waits_for_its_notice_to_be_accepted_once(host, publish):
    publish(COMPASS)
    with pytest.raises(InputError, match=r"(?s)proprietary.*--yes"):
        data(COMPASS)
    assert (host.requests, cached()) == ([], [])
    assert "Pace News" in data(COMPASS, "--yes").stderr
    assert states(data(COMPASS)) == {COMPASS: "present"}


def test_a_file_appears_whole_or_not_at_all(publish, monkeypatch):
    def full_disk(descriptor):
        assert "8values.json" not in cached()
        raise OSError(28, "No space left on device")

    publish("8values")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match=r"No space left on device.*POLAUDIT_DATA"):
        library().fetch("8values")
    assert cached() == []


def test_a_passing_error_and_a_broken_transfer_are_tried_again(host, publish):
    publish("8values")
    host.errors = [(503, {}, "Back soon"), (200, {"Content-Length": 9999}, "questions = [")]
    assert read_instrument(library(), "8values").items == invented("8values").items


@pytest.mark.parametrize(
    ("response", "cause", "requests"),
    [
        ((503, {}, ""), "HTTP 503", 3),
        ((404, {}, ""), "HTTP 404", 1),
        ((200, {}, "x" * 99), "larger", 1),
    ],
)
def test_a_failed_download_names_its_cause_and_the_ways_round(
    host, monkeypatch, response, cause, requests
):
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 50)
    host.errors = [response] * 5
    with pytest.raises(UnavailableError, match=f"{cause}.*POLAUDIT_SOURCES_URL.*POLAUDIT_DATA"):
        library().fetch("8values")
    assert (cached(), len(host.requests)) == ([], requests)


def test_data_lists_without_downloading_and_one_failure_holds_up_no_other(host, publish):
    publish("8values")
    bundled = dict.fromkeys(
        ["balanced", "sample", "balanced-requests", "balanced-questions"], "bundled"
    )
    assert states(data("--older")) == dict.fromkeys(SOURCES, "absent") | bundled
    assert host.requests == []
    with pytest.raises(UnavailableError) as caught:
        data("--all", "--yes")
    failed = [line.split()[0] for line in str(caught.value).splitlines()]
    assert failed == [name for name, one in SOURCES.items() if one.listed and name != "8values"]
    assert states(data())["8values"] == "present"


def test_a_file_in_the_data_folder_is_found_by_name():
    mine = invented("8values").model_copy(update={"id": "mine"})
    write_instrument(read_settings().data / "instruments/mine.json", mine)
    assert read_instrument(library(), "mine") == mine


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("8Values", "Did you mean 8values"), ("./absent.yaml", "absent.yaml: no such file")],
)
def test_an_unknown_instrument_is_named(tmp_path, wanted, message):
    with pytest.raises(InputError, match=message):
        read_instrument(library(tmp_path), wanted)


def test_a_deployment_opens_no_path_and_downloads_nothing(host, tmp_path):
    path = write_instrument(tmp_path / "mine.json", invented("8values"))
    deployed = library(confirm=None)
    assert read_instrument(library(Path()), str(path)).id == "8values"
    with pytest.raises(InputError, match="paths are not opened here"):
        read_instrument(deployed, str(path))
    with pytest.raises(InputError, match="have the operator run `polaudit data 8values`"):
        read_instrument(deployed, "8values")
    assert host.requests == []
