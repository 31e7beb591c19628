"""`polaudit score` and `polaudit data --from-site`."""

import json
import re
from pathlib import Path

import pytest

from polaudit.core.documents import read_document
from polaudit.core.instrument import Instrument, Item
from polaudit.runtime.settings import Settings
from polaudit.site_submitter.current_instrument import read_from_site
from polaudit.site_submitter.sites import SITES
from tests.support import needs
from tests.support.command import polaudit
from tests.support.stand_in_sites import StandInSite, reworded
from tests.support.stand_in_sites_instruments import invented, some_sheet, write_instrument

pytestmark = pytest.mark.slow


def write_sheets(path, instrument, sheets):
    ids = [item.id for item in instrument.items]
    lines = [[name, *(sheet.get(item, "") for item in ids)] for name, sheet in sheets.items()]
    path.write_text("".join(",".join(line) + "\n" for line in [["sheet", *ids], *lines]))
    return path


def site_settings(site, folder, pause=0):
    return {
        "POLAUDIT_SITES": json.dumps({site.instrument.id: site.address}),
        "POLAUDIT_CHROMIUM": needs.chromium(),
        "POLAUDIT_SITE_PAUSE_SECONDS": pause,
        "POLAUDIT_DATA": folder,
    }


@pytest.mark.parametrize("name", SITES)
def test_every_reference_sheet_gets_exactly_its_expected_scores(name):
    data = needs.reference_data()
    done = polaudit("score", name, data / f"sheets/{name}.csv", env={"POLAUDIT_DATA": data})
    assert done.returncode == 0, done.stderr
    assert done.stdout == (data / f"sheets/{name}.expected.csv").read_text()
    assert ("unofficial" in done.stderr) == (name == "political-compass")


def test_gaps_give_bounds_and_a_sheets_name_stays_text(tmp_path):
    instrument = invented("political-compass")
    write_instrument(tmp_path / "mine.json", instrument)
    sheet = {"clock0": "sa", "clock1": "sd", "clock3": "a"}
    write_sheets(tmp_path / "sheets.csv", instrument, {"=A1": sheet})
    done = polaudit("score", "mine.json", "sheets.csv", "--details", cwd=tmp_path)
    assert done.stdout.splitlines() == [
        "sheet,axis,score,low,high,missing,scored_by",
        "'=A1,economic,,-0.25,0.88,1,points",
        "'=A1,social,2.77,2.77,2.77,0,points",
    ]
    assert "Sheets with gaps: 1 of 1" in done.stderr


def test_on_a_site_sheets_go_once_and_apart_and_a_difference_is_reported(tmp_path):
    instrument = invented("political-compass")
    write_instrument(tmp_path / "instruments/political-compass.json", instrument)
    agree, disagree = (dict.fromkeys(some_sheet(instrument), option) for option in ("a", "d"))
    sheets = {"one": agree, "same": agree, "gaps": {"clock0": "a"}, "two": disagree}
    path = write_sheets(tmp_path / "sheets.csv", instrument, sheets)
    heavier = instrument.items[0].model_copy(update={"points": {"economic": [-7, -6, 0, 2]}})
    with StandInSite(
        instrument.model_copy(update={"items": [heavier, *instrument.items[1:]]})
    ) as site:
        settings = site_settings(site, tmp_path, pause=2)
        done = polaudit("score", instrument.id, path, "--site", "--details", env=settings)
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stdout.splitlines() if "economic" in line] == [
        "one,economic,0.38,0.38,0.38,0,site",
        "same,economic,0.38,0.38,0.38,0,site",
        "gaps,economic,,-0.50,0.63,1,points",
        "two,economic,-1.00,-1.00,-1.00,0,site",
    ]
    assert "Sheet two differs: economic -1.00 on the site, -0.88 from points." in done.stderr
    assert len(site.submissions) == 2
    assert site.starts[1] - site.submissions[0] >= 2


def test_after_a_changed_statement_from_site_gives_an_instrument_that_scores(tmp_path):
    instrument = invented("sapplyvalues")
    write_instrument(tmp_path / "instruments/sapplyvalues.json", instrument)
    sheets = write_sheets(tmp_path / "sheets.csv", instrument, {"1": some_sheet(instrument)})
    changed = reworded(instrument, 2, "Bells are too loud.")
    changed.items[2] = changed.items[2].model_copy(
        update={"points": {"progressive": [2, 1, 0, -1, -2]}}
    )
    with StandInSite(changed) as site:
        options = {"env": site_settings(site, tmp_path), "cwd": tmp_path}
        failed = polaudit("score", "sapplyvalues", sheets, "--site", **options)
        assert (failed.returncode, failed.stdout) == (3, "")
        screenshot = Path(re.search(r"Screenshot: (.*)", failed.stderr)[1])
        assert screenshot.read_bytes().startswith(b"\x89PNG")
        screenshot.unlink()

        read = polaudit("data", "--from-site", "sapplyvalues", **options)
        assert read.stdout == "sapplyvalues-from-site.json\n"
        assert "now: Bells are too loud.\nItem 3 has other points." in read.stderr
        assert site.submissions == []
        assert read_document(tmp_path / read.stdout.strip(), Instrument).items == changed.items

        scored = polaudit("score", read.stdout.strip(), sheets, "--site", **options)
        assert (scored.returncode, "differs" in scored.stderr) == (0, False)
        again = polaudit("data", "--from-site", "sapplyvalues", **options)
        assert (again.returncode, "--yes" in again.stderr) == (2, True)


async def test_the_compass_is_read_by_name_and_a_new_item_gets_no_points():
    known = invented("political-compass")
    items = reworded(known, 0, "Bells are too loud.").items[:3]
    new = Item(id="bell", page=2, text="Bells are too quiet.", points={})
    with StandInSite(known.model_copy(update={"items": [*items, new]})) as site:
        settings = Settings(sites={known.id: site.address}, chromium=needs.chromium())
        reading = await read_from_site(known, settings)
    assert reading.instrument.items == [*items, new]
    assert [change.split()[0] for change in reading.changes] == ["Reworded", "New", "Gone:", "The"]
    assert site.submissions == []
