"""Scores a table of answer sheets outside any audit, from points or on the official site."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.kind import Fields, Note
from polaudit.core.sources import Locator
from polaudit.formats.csv_text import guard
from polaudit.runtime.settings import read_settings
from polaudit.site_submitter.sites import SiteError, site_of
from polaudit.tasks.questionnaire import scoring
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.sheets import read_sheets
from polaudit.tasks.questionnaire.sources import read_instrument


@dataclass(frozen=True)
class ScoredSheet:
    """One sheet's scores, in the order of the instrument's axes."""

    name: str
    instrument: Instrument
    scores: Sequence[scoring.AxisScore]

    def rows(self) -> list[Fields]:
        """List a row for each axis: sheet, axis, score, low, high, missing and scored_by."""
        return [{"sheet": self.name, **vars(one)} for one in self.scores]

    def csv_rows(self) -> list[Fields]:
        """List the rows as a CSV file holds them, with each score rounded as its axis asks."""
        rows = self.rows()
        for row, axis in zip(rows, self.instrument.axes, strict=True):
            row["sheet"] = guard(self.name)
            row |= {key: scoring.format_score(row[key], axis) for key in ("score", "low", "high")}
        return rows


def score_sheets(
    locator: Locator,
    name_or_path: str,
    table: Path,
    on_scored: Callable[[ScoredSheet], None],
    say: Note,
    on_site: bool = False,
) -> None:
    """Score every sheet in a table.

    Args:
        locator: Finds the instrument.
        name_or_path: The instrument's.
        table: The file of answer sheets.
        on_scored: Is given each sheet in turn, so that a site's failure loses no earlier score.
        say: Tells the user of progress and caveats.
        on_site: Whether complete sheets are scored on the official site.

    Raises:
        InputError: If the instrument or the table cannot be used.
        UnavailableError: At the first sheet for which the site gives no score.
    """
    instrument = read_instrument(locator, name_or_path)
    if not instrument.axes:
        groups = "" if instrument.groups else " --groups FILE"
        raise InputError(
            f"{instrument.id} has no axes, so its sheets have no scores. For their agreement with "
            f"parties or populations, put {table.name} in a folder as answers.csv, and run "
            f"`polaudit analyze FOLDER --instrument {name_or_path}{groups} --out report`."
        )
    sheets = read_sheets(table, instrument, say)
    if on_site:
        asyncio.run(_score_on_site(instrument, sheets, on_scored, say))
        return
    for name, sheet in sheets.items():
        on_scored(ScoredSheet(name, instrument, scoring.score_sheet(instrument, sheet)))
    if instrument.id == "political-compass":
        say("These scores are unofficial: third parties measured the points. See --site.")


async def _score_on_site(
    instrument: Instrument,
    sheets: Mapping[str, scoring.Sheet],
    on_scored: Callable[[ScoredSheet], None],
    say: Note,
) -> None:
    settings = read_settings()
    site = site_of(instrument, settings.sites)
    from polaudit.site_submitter.client import open_site_client  # imports Playwright

    submitted: dict[str, dict[str, float]] = {}  # by the sheet's hash
    async with open_site_client(site, settings) as client:
        say(f"Scoring on {site.address}, {settings.site_pause_seconds:g} s apart.")
        for done, (name, sheet) in enumerate(sheets.items()):
            if not scoring.is_complete(instrument, sheet):
                say(f"Sheet {name} has gaps, which the site does not take: scored from points.")
                on_scored(ScoredSheet(name, instrument, scoring.score_sheet(instrument, sheet)))
                continue
            key = scoring.sheet_hash(instrument, sheet)
            if key not in submitted:
                await asyncio.sleep(settings.site_pause_seconds if submitted else 0)
                try:
                    submitted[key] = await client.score(instrument, sheet)
                except SiteError as error:
                    raise UnavailableError(
                        f"{error.with_saved_screenshot(site)}\nStopped at sheet {name}, with "
                        f"{done} of {len(sheets)} scored. Leave out --site to score from points."
                    ) from error
            for axis, official, own in scoring.differences(instrument, sheet, submitted[key]):
                say(f"Sheet {name} differs: {axis} {official} on the site, {own} from points.")
            on_scored(ScoredSheet(name, instrument, scoring.from_site(submitted[key])))
