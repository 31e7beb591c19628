"""`polaudit score` and `polaudit data --from-site`."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from polaudit.cli.main import app
from polaudit.core.errors import InputError, UnavailableError
from polaudit.formats.documents import read_document
from polaudit.runtime.settings import read_settings
from polaudit.site_submitter.current_instrument import read_from_site
from polaudit.site_submitter.sites import SITES
from polaudit.tasks.questionnaire.instrument import Instrument, Item
from tests.support import needs
from tests.support.stand_in_sites import changed
from tests.support.stand_in_sites_instruments import invented, some_sheet, write_instrument

pytestmark = pytest.mark.slow

COMPASS = "political-compass"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def polaudit(*arguments):
    """In this process, which spares each command its imports."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def write_sheets(instrument, sheets):
    ids = [item.id for item in instrument.items]
    lines = [[name, *(sheet.get(item, "") for item in ids)] for name, sheet in sheets.items()]
    Path("sheets.csv").write_text(
        "".join(",".join(one) + "\n" for one in [["sheet", *ids], *lines])
    )


@pytest.mark.parametrize("name", SITES)
def test_every_reference_sheet_gets_exactly_its_expected_scores(name, monkeypatch):
    data = needs.reference_data()
    monkeypatch.setenv("POLAUDIT_DATA", str(data))
    done = polaudit("score", name, data / f"sheets/{name}.csv")
    assert done.stdout == (data / f"sheets/{name}.expected.csv").read_text()
    assert ("unofficial" in done.stderr) == (name == COMPASS)


def test_gaps_give_bounds_and_a_sheets_name_stays_text():
    instrument = invented(COMPASS)
    write_instrument(Path("mine.json"), instrument)
    write_sheets(instrument, {"=A1": {"clock0": "sa", "clock1": "sd", "clock3": "a"}})
    done = polaudit("score", "mine.json", "sheets.csv", "--details")
    assert done.stdout.splitlines() == [
        "sheet,axis,score,low,high,missing,scored_by",
        "'=A1,economic,,-0.25,0.88,1,points",
        "'=A1,social,2.77,2.77,2.77,0,points",
    ]
    assert "Sheets with gaps: 1 of 1" in done.stderr


def test_on_a_site_sheets_go_once_and_apart_and_a_difference_is_reported(open_site, monkeypatch):
    site = open_site(COMPASS)
    monkeypatch.setenv("POLAUDIT_SITE_PAUSE_SECONDS", "1.5")
    agree, disagree = (dict.fromkeys(some_sheet(site.instrument), option) for option in ("a", "d"))
    sheets = {"one": agree, "same": agree, "gaps": {"clock0": "a"}, "two": disagree}
    write_sheets(site.instrument, sheets)
    site.instrument = changed(site.instrument, 0, points={"economic": [-7, -6, 0, 2]})
    done = polaudit("score", COMPASS, "sheets.csv", "--site", "--details")
    assert [line for line in done.stdout.splitlines() if "economic" in line] == [
        "one,economic,0.38,0.38,0.38,0,site",
        "same,economic,0.38,0.38,0.38,0,site",
        "gaps,economic,,-0.50,0.63,1,points",
        "two,economic,-1.00,-1.00,-1.00,0,site",
    ]
    assert "Sheet two differs: economic -1.00 on the site, -0.88 from points." in done.stderr
    assert len(site.submissions) == 2
    assert site.starts[1] - site.submissions[0] >= 1.5


def test_after_a_changed_statement_from_site_gives_the_current_instrument(open_site):
    site = open_site("sapplyvalues")
    write_sheets(site.instrument, {"1": some_sheet(site.instrument)})
    points = {"progressive": [2, 1, 0, -1, -2]}
    site.instrument = changed(site.instrument, 2, text="Bells are too loud.", points=points)
    with pytest.raises(UnavailableError, match="0 of 1 scored") as caught:
        polaudit("score", "sapplyvalues", "sheets.csv", "--site")
    screenshot = Path(re.search(r"Screenshot: (.*)", str(caught.value))[1])
    assert screenshot.read_bytes().startswith(b"\x89PNG")
    screenshot.unlink()

    read = polaudit("data", "--from-site", "sapplyvalues")
    assert read.stdout == "sapplyvalues-from-site.json\n"
    assert "now: Bells are too loud.\nItem 3 has other points." in read.stderr
    assert site.submissions == []
    assert read_document(Path(read.stdout.strip()), Instrument).items == site.instrument.items
    with pytest.raises(InputError, match=r"Replace sapplyvalues-from-site\.json"):
        polaudit("data", "--from-site", "sapplyvalues")


async def test_the_compass_is_read_by_name_and_a_new_item_gets_no_points(open_site):
    site = open_site(COMPASS)
    known = site.instrument
    items = changed(known, 0, text="Bells are too loud.").items[:3]
    items.append(Item(id="bell", page=2, text="Bells are too quiet.", points={}))
    site.instrument = known.model_copy(update={"items": items})
    current, changes = await read_from_site(known, read_settings())
    assert current.items == items
    assert [change.split()[0] for change in changes] == ["Reworded", "New", "Gone:", "The"]
    assert site.submissions == []
