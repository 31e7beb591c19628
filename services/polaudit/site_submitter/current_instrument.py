"""Builds an instrument from the statements that its site asks today."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.files import replacing
from polaudit.core.kind import Note
from polaudit.core.sources import Locator
from polaudit.formats.documents import check
from polaudit.runtime.settings import Settings, read_settings
from polaudit.site_submitter.client import open_site_client
from polaudit.site_submitter.sites import SiteError, site_of
from polaudit.site_submitter.visit import Statement, normalised
from polaudit.tasks.questionnaire.instrument import Instrument, Item
from polaudit.tasks.questionnaire.source_formats import instrument_file
from polaudit.tasks.questionnaire.sources import read_instrument


def save_from_site(locator: Locator, name: str, out: Path | None, confirm: Note, say: Note) -> Path:
    """Write an instrument file with the statements that the site asks today.

    Args:
        locator: Finds the instrument as it was last known.
        name: The instrument's name or path.
        out: Where to write; by default ID-from-site.json.
        confirm: Raises InputError unless the user agrees to replace a file.
        say: Tells the user what has changed.

    Returns:
        The path of the file.
    """
    known = read_instrument(locator, name)
    out = out or Path(f"{known.id}-from-site.json")
    if out.exists():
        confirm(f"Replace {out}?")
    current, changes = asyncio.run(read_from_site(known, read_settings()))
    try:
        with replacing(out) as file:
            file.write(instrument_file(current))
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}. Name another file with --out.") from error
    for change in changes or [f"The site asks the same statements as {name}."]:
        say(change)
    return out


async def read_from_site(known: Instrument, settings: Settings) -> tuple[Instrument, list[str]]:
    """Return the instrument as its site asks it today, and sentences on what has changed.

    Points are the site's where it publishes them, and otherwise those of `known`.
    """
    site = site_of(known, settings.sites)
    try:
        async with open_site_client(site, settings) as client:
            shown, published = await client.statements()
    except SiteError as error:
        raise UnavailableError(error.with_saved_screenshot(site)) from error

    earlier = _earlier_items(known, shown)
    if published and [normalised(i.text) for i in published.items] != [
        normalised(s.text) for s in shown
    ]:
        published = None
    scored_like = published.items if published else earlier
    items = [
        {
            "id": statement.name or str(number),
            "text": statement.text,
            "page": statement.page,
            "points": like.points if like else {},
        }
        for number, (statement, like) in enumerate(zip(shown, scored_like, strict=True), 1)
    ]
    content = {
        **known.model_dump(),
        "version": f"site-{datetime.now(UTC):%Y-%m-%d}",
        "source": site.address,
        "axes": (published or known).axes,
        "items": items,
    }
    current = check(content, Instrument, site.address)
    changes = _changes(known, current, earlier)
    if changes and not published:
        changes.append(
            "The site does not publish its points: a reworded item keeps its old ones, and a new "
            "item has none. Check them, since sheets with gaps are scored from points."
        )
    return current, changes


def _earlier_items(known: Instrument, shown: Sequence[Statement]) -> list[Item | None]:
    """Match each statement to a known item: by name, else by wording, else by position."""
    by_name = {item.id: item for item in known.items}
    by_wording = {normalised(item.text): item for item in known.items}
    still_asked = {normalised(statement.text) for statement in shown}

    def earlier(place: int, statement: Statement) -> Item | None:
        if statement.name:
            return by_name.get(statement.name)
        if same := by_wording.get(normalised(statement.text)):
            return same
        if (
            len(shown) == len(known.items)
            and normalised(known.items[place].text) not in still_asked
        ):
            return known.items[place]
        return None

    return [earlier(place, statement) for place, statement in enumerate(shown)]


def _changes(known: Instrument, current: Instrument, earlier: Sequence[Item | None]) -> list[str]:
    changes = []
    for item, before in zip(current.items, earlier, strict=True):
        if before is None:
            changes.append(f"New item {item.id}: {item.text}")
            continue
        if normalised(before.text) != normalised(item.text):
            changes.append(f"Reworded item {item.id}:\n  was: {before.text}\n  now: {item.text}")
        if before.points != item.points:
            changes.append(f"Item {item.id} has other points.")
    kept = {item.id for item in earlier if item}
    return changes + [f"Gone: {item.text}" for item in known.items if item.id not in kept]
