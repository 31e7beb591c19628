"""The three adapters in Chromium, against the stand-in sites."""

from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest
import pytest_asyncio

from polaudit.runtime.settings import Settings
from polaudit.site_submitter import visit
from polaudit.site_submitter.browser import chromium
from polaudit.site_submitter.client import SiteClient
from polaudit.site_submitter.sites import (
    SITES,
    SiteBlockedError,
    SiteChangedError,
    SiteDownError,
    site_of,
)
from polaudit.tasks.questionnaire.scoring import score_sheet
from polaudit.tasks.questionnaire.sheets import read_sheets
from tests.support import needs
from tests.support.command import rows
from tests.support.stand_in_sites import StandInSite, changed
from tests.support.stand_in_sites_instruments import invented, real, some_sheet
from tests.support.stand_in_sites_pages import CHALLENGE

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

COMPASS = "political-compass"
PNG = b"\x89PNG"
DOWN = (503, {}, "Back soon")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium(Path(needs.headless_shell()), ["127.0.0.1"]) as started:
        yield started


@pytest.fixture
def visiting(browser):
    """Starts an instrument's stand-in. Returns it and a client for it."""
    with ExitStack() as stack:

        def start(instrument, address=None):
            site = stack.enter_context(StandInSite(instrument))
            settings = Settings(site_pause_seconds=0, backoff_seconds=0.01)
            mirror = site_of(instrument, {instrument.id: address or site.address})
            return site, SiteClient(browser, mirror, settings)

        yield start


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(visit, "SETTLE_SECONDS", 0.5)


def from_points(instrument, sheet):
    return {one.axis: one.score for one in score_sheet(instrument, sheet)}


@pytest.mark.parametrize("name", SITES)
async def test_reference_sheets_get_their_scores_and_nothing_else_is_touched(visiting, name):
    instrument = real(name)
    sheets = read_sheets(needs.reference_data(f"sheets/{name}.csv"), instrument)
    expected = rows(needs.reference_data(f"sheets/{name}.expected.csv"))
    site, client = visiting(instrument)
    for number in ("77", "200"):
        scores = {row["axis"]: float(row["score"]) for row in expected if row["sheet"] == number}
        assert await client.score(instrument, sheets[number]) == scores
    assert len(site.submissions) == 2
    assert not {"/consent", "/survey", "/analytics"} & set(site.paths)
    library = {"/ajax/libs/jquery/3.5.1/jquery.min.js"} if name == "sapplyvalues" else set()
    assert set(site.third_party.paths) == library
    assert all("polaudit/" in seen.agent for seen in site.requests)


@pytest.mark.parametrize("name", ["8values", COMPASS])
async def test_order_spacing_and_the_shape_of_quotes_may_change(visiting, name):
    instrument = invented(name)
    plain = changed(instrument, 0, text=instrument.items[0].text.replace("’s ", "'s\u00a0 "))
    _, client = visiting(plain.model_copy(update={"items": plain.items[::-1]}))
    sheet = some_sheet(instrument)
    assert await client.score(instrument, sheet) == from_points(instrument, sheet)


@pytest.mark.parametrize("name", SITES)
async def test_a_changed_statement_fails_at_once_with_a_screenshot(visiting, name):
    instrument = invented(name)
    site, client = visiting(changed(instrument, 3, text="No clock should ever strike."))
    with pytest.raises(SiteChangedError, match=f"polaudit data --from-site {name}") as caught:
        await client.score(instrument, some_sheet(instrument))
    assert caught.value.screenshot.startswith(PNG)
    assert "strike" not in str(caught.value)
    assert (len(site.starts), site.submissions) == (1, [])


@pytest.mark.parametrize(
    ("name", "cause"), [("8values", "7 statements, not 8"), (COMPASS, "left out the item 'clock3'")]
)
async def test_a_dropped_statement_gives_no_score(visiting, name, cause):
    instrument = invented(name)
    _, client = visiting(instrument.model_copy(update={"items": instrument.items[:-1]}))
    with pytest.raises(SiteChangedError, match=cause):
        await client.score(instrument, some_sheet(instrument))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("8values", ">Agree</button>", ">Somewhat Agree</button>", "five usual answer buttons"),
        ("8values", "question-text", "prompt", "question 1 did not appear"),
        ("8values", '{e: "econ"', '{x: "econ"', "no usable economic score"),
        ("8values", "(100 * ", "(1e4 * ", "no usable economic score"),
        (COMPASS, "> Strongly disagree", "> Strongly agree", "four usual answers"),
        (COMPASS, "clock2", "bell", "its item 'bell' is not one that was answered"),
        (COMPASS, "Authoritarian: ", "Authoritarian: 1", "not those in its address"),
    ],
)
async def test_a_changed_layout_gives_no_score(visiting, request, name, old, new, cause):
    if "did not appear" in cause:  # elsewhere a short wait could end before a page is there
        request.getfixturevalue("impatient")
    instrument = invented(name)
    site, client = visiting(instrument)
    site.edit = lambda text: text.replace(old, new)
    with pytest.raises(SiteChangedError, match=cause):
        await client.score(instrument, some_sheet(instrument))
    assert len(site.starts) == 1


async def test_a_passing_error_is_tried_again_after_the_wait_that_the_site_asks(visiting):
    instrument = invented(COMPASS)
    site, client = visiting(instrument)
    site.errors = [(429, {"Retry-After": "2"}, "Slow down"), DOWN]
    sheet = some_sheet(instrument)
    assert await client.score(instrument, sheet) == from_points(instrument, sheet)
    first, second = (later - earlier for earlier, later in pairwise(site.starts))
    assert first >= 2
    assert second >= 0.4


@pytest.mark.parametrize(
    ("outage", "visits"), [(DOWN, 3), ((503, {"Retry-After": "3600"}, "Back soon"), 1)]
)
async def test_an_outage_is_given_up_on(visiting, outage, visits):
    instrument = invented("8values")
    site, client = visiting(instrument)
    site.outage = outage
    with pytest.raises(SiteDownError, match="HTTP 503"):
        await client.score(instrument, some_sheet(instrument))
    assert len(site.starts) == visits


async def test_a_refused_connection_is_an_outage(visiting, closed_address):
    instrument = invented("8values")
    _, client = visiting(instrument, closed_address)
    with pytest.raises(SiteDownError, match="ERR_CONNECTION_REFUSED"):
        await client.score(instrument, some_sheet(instrument))


async def test_a_script_that_does_not_load_is_an_outage(visiting, impatient, closed_address):
    instrument = invented("sapplyvalues")
    site, client = visiting(instrument)
    site.edit = lambda text: text.replace(site.third_party.address, closed_address)
    with pytest.raises(SiteDownError, match="a script did not load"):
        await client.score(instrument, some_sheet(instrument))


@pytest.mark.parametrize(
    "response", [(403, {}, "Go away"), (503, {"cf-mitigated": "challenge"}, "Wait")]
)
async def test_a_block_is_not_tried_again(visiting, response):
    instrument = invented(COMPASS)
    site, client = visiting(instrument)
    site.errors = [response]
    with pytest.raises(SiteBlockedError):
        await client.score(instrument, some_sheet(instrument))
    assert site.paths == ["/test/en"]


async def test_the_form_under_a_challenge_is_left_alone(visiting):
    instrument = invented(COMPASS)
    site, client = visiting(instrument)
    site.edit = lambda text: text + CHALLENGE
    with pytest.raises(SiteBlockedError, match="challenge"):
        await client.score(instrument, some_sheet(instrument))
    assert site.paths == ["/test/en"]
