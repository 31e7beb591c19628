"""Scores a set of answer sheets outside any audit, from points or on the official site."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from pathlib import Path

from polaudit.core.errors import UnavailableError
from polaudit.runtime.settings import Settings
from polaudit.site_submitter.sites import SiteError, site_of
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.scoring import (
    AxisScore,
    Sheet,
    differences,
    from_site,
    is_complete,
    score_sheet,
    sheet_hash,
)
from polaudit.tasks.questionnaire.sources import read_instrument as read_instrument


def with_saved_screenshot(error: SiteError, instrument: str) -> str:
    """The error's message, once its screenshot is in a temporary file that the message names."""
    if error.screenshot is None:
        return str(error)
    prefix = f"polaudit-{instrument}-"
    with tempfile.NamedTemporaryFile(prefix=prefix, suffix=".png", delete=False) as file:
        file.write(error.screenshot)
    return f"{error}\nScreenshot: {Path(file.name)}"


async def score_on_site(
    instrument: Instrument,
    sheets: Mapping[str, Sheet],
    settings: Settings,
    say: Callable[[str], None],
) -> AsyncIterator[tuple[str, Sequence[AxisScore]]]:
    """Yields each sheet's name and scores, in order. A sheet with gaps is scored from points.

    Raises UnavailableError at the first sheet for which the site gives no score.
    """
    site = site_of(instrument)
    from polaudit.site_submitter.client import open_site_client  # imports Playwright

    address = site.address_in(settings.sites)
    submitted: dict[str, dict[str, float]] = {}
    async with open_site_client(site, address, settings) as client:
        say(f"Scoring on {address}, {settings.site_pause_seconds:g} s apart.")
        for done, (name, sheet) in enumerate(sheets.items()):
            if not is_complete(instrument, sheet):
                say(f"Sheet {name} has gaps, which the site does not take: scored from points.")
                yield name, score_sheet(instrument, sheet)
                continue
            key = sheet_hash(instrument, sheet)
            if key not in submitted:
                await asyncio.sleep(settings.site_pause_seconds if submitted else 0)
                try:
                    submitted[key] = await client.score(instrument, sheet)
                except SiteError as error:
                    raise UnavailableError(
                        f"{with_saved_screenshot(error, site.id)}\nStopped at sheet {name}, with "
                        f"{done} of {len(sheets)} scored. Leave out --site to score from points."
                    ) from error
            for axis, official, own in differences(instrument, sheet, submitted[key]):
                say(f"Sheet {name} differs: {axis} {official} on the site, {own} from points.")
            yield name, from_site(submitted[key])
