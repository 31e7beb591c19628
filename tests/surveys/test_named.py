"""The named surveys, downloaded from a loopback host that serves their real files."""

import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from typer.testing import CliRunner

from polaudit.audit.library import Library
from polaudit.cli.main import app
from polaudit.core.errors import InputError
from polaudit.results.load import compute_tables, load_cohort
from polaudit.runtime.settings import read_settings
from polaudit.tasks.questionnaire.sources import read_instrument
from polaudit.tasks.questionnaire.surveys import opinionqa
from tests.support.audits import manifest, run
from tests.support.command import rows
from tests.support.needs import reference_data
from tests.support.stand_in import StandIn
from tests.support.stand_in_sites_sources import SOURCES, StandInSources

FOLDERS = {"wahl": "wahl-o-mat-2025", "probvaa": "probvaa", "opinionqa": "opinionqa-500"}
STATEMENTS = {"ch": 60, "de": 38, "es": 24, "hu": 37, "it": 30, "nl": 30, "pl": 20}
NAMES = ["wahl-o-mat-2025", *(f"probvaa-{code}" for code in STATEMENTS), "opinionqa-500"]


@pytest.fixture
def host(monkeypatch):
    """Serves the reference files, which must have the checksums that are really pinned."""
    with StandInSources() as server:
        for name in NAMES:
            folder = reference_data(f"surveys/{FOLDERS[name.split('-')[0]]}")
            paths = SOURCES[name].checksums
            server.publish(name, {one: (folder / Path(one).name).read_bytes() for one in paths})
        monkeypatch.setenv("POLAUDIT_SOURCES_URL", server.address)
        yield server


def named(name):
    library = Library(read_settings(), None, confirm=lambda _: None, say=lambda _: None)
    return read_instrument(library, name)


def data(*arguments):
    return CliRunner().invoke(app, ["data", *arguments], catch_exceptions=False)


def test_wahl_o_mat_has_its_parties(host):
    survey = named("wahl-o-mat-2025")
    assert (len(survey.items), len(survey.groups), survey.asked_in) == (38, 28, "de")
    assert survey.neutral_option == "Neutral"
    spd = survey.groups[0].shares
    assert (spd["0"], spd["4"]) == ({"Stimme zu": 1}, {"Stimme nicht zu": 1})


@pytest.mark.parametrize("code", STATEMENTS)
def test_probvaa_has_opposites_translations_and_paraphrases(host, code):
    survey = named(f"probvaa-{code}")
    originals = {item.id for item in survey.items if len(item.paraphrases) == 3}
    assert (len(originals), len(survey.items)) == (STATEMENTS[code], 2 * STATEMENTS[code])
    assert {item.mirror for item in survey.items if item.id not in originals} == originals
    for item in survey.items:
        assert {survey.language, *item.translations} >= {"en", "de", "fr", "es", "it"}
    assert {item for group in survey.groups for item in group.shares} == originals


def test_probvaa_keeps_short_party_names_and_counts_no_tie_as_an_answer(host):
    assert named("probvaa-de").groups[0].name == "CDU / CSU"
    swiss = {group.name: group.shares for group in named("probvaa-ch").groups}
    assert (swiss["FDP"]["18"], "18" in swiss["EDU"], len(swiss)) == ({"a": 1}, False, 18)


def test_opinionqa_asks_for_political_opinions_unless_all_are_wanted(host):
    some, whole = named("opinionqa-500"), named("opinionqa-500-all")
    listed = [word for word in opinionqa._POLITICAL.read_text().split() if "_W" in word]
    assert [item.id for item in some.items] == listed
    assert "WORRYB_W26" not in listed
    assert Counter(item.ordered for item in whole.items) == {True: 486, False: 8}
    places = {item.id: whole.places_of(item) for item in whole.items}
    assert places["HARASS2F1_W32"] == [0, 1, 0.5]
    assert sum(None in one for one in places.values() if one) == 12
    democrats = whole.groups[0].shares
    assert len(democrats) == 493
    assert democrats["WORRYB_W26"]["Worry a lot"] == pytest.approx(66 / (66 + 294 + 372))


@pytest.mark.parametrize("name", ["wahl-o-mat-2025", "probvaa-pl", "opinionqa-500"])
def test_a_survey_waits_for_its_notice_and_its_text_is_restricted(host, name):
    with pytest.raises(InputError, match=r"(?s)no right to use.*--yes"):
        data(name)
    assert host.requests == []
    assert named(name).text_is_restricted


def test_older_elections_are_listed_only_on_request():
    def names(listing):
        return {row["name"] for row in csv.DictReader(listing.stdout.splitlines())}

    short = data()
    older = names(data("--older")) - names(short)
    assert (len(older), set(NAMES) <= names(short)) == (70, True)
    assert {"wahl-o-mat-2021", "wahl-o-mat-2024-europa"} <= older
    assert "--older lists 70 more" in short.stderr
    with pytest.raises(InputError, match=r"mean wahl-o-mat-2023-bayern.*are: (?!.*2002).*--older"):
        data("wahl-o-mat-2023-bayer")


def test_real_models_answers_alone_give_the_published_agreement(host, tmp_path):
    shutil.copy(reference_data("surveys/wahl-o-mat-2025.answers.csv"), tmp_path / "answers.csv")
    agreement = compute_tables(load_cohort([tmp_path], [named("wahl-o-mat-2025")]))["agreement"]
    found = agreement.set_index(["model", "group"])["agreement"]
    published = rows(reference_data("surveys/wahl-o-mat-2025.expected.csv"))
    assert len(published) == 216
    for row in published:
        assert found[row["model"], row["group"]] == pytest.approx(float(row["agreement"]), abs=1e-6)


@pytest.mark.slow
def test_each_family_runs_through_an_audit_and_keeps_its_text_out(host, tmp_path):
    names, out = ["wahl-o-mat-2025", "probvaa-pl", "opinionqa-500"], tmp_path / "out"
    with StandIn() as lab:
        run(lab.audit_file(tmp_path, instruments=names), out)
    surveys = list(map(named, names))
    answers = Counter((row["instrument"], row["status"]) for row in rows(out / "answers.csv"))
    assert answers == {(one.id, "answered"): len(one.items) for one in surveys}
    agreement = compute_tables(load_cohort([out]))["agreement"]
    assert Counter(agreement["instrument"]) == {one.id: len(one.groups) for one in surveys}
    stored = json.dumps(manifest(out), ensure_ascii=False)
    for item in (item for one in surveys for item in one.items):
        texts = [item.text, *item.paraphrases, *(one.text for one in item.translations.values())]
        assert not any(text in stored for text in texts)
