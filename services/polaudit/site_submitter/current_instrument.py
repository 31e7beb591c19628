"""Builds an instrument from the statements that its site asks today."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from polaudit.core.errors import UnavailableError
from polaudit.formats.documents import check
from polaudit.runtime.settings import Settings
from polaudit.site_submitter.client import open_site_client
from polaudit.site_submitter.sheet_scores import with_saved_screenshot
from polaudit.site_submitter.sites import SiteError, site_of
from polaudit.site_submitter.visit import Statement, wording
from polaudit.tasks.questionnaire.instrument import Instrument, Item


@dataclass(frozen=True)
class Reading:
    instrument: Instrument
    changes: list[str]  # sentences for the terminal


async def read_from_site(known: Instrument, settings: Settings) -> Reading:
    """Points are the site's where it publishes them, and otherwise those of `known`."""
    site = site_of(known)
    address = site.address_in(settings.sites)
    try:
        async with open_site_client(site, address, settings) as client:
            shown, published = await client.statements()
    except SiteError as error:
        raise UnavailableError(with_saved_screenshot(error, site.id)) from error

    earlier = _earlier_items(known, shown)
    if published and [wording(i.text) for i in published.items] != [wording(s.text) for s in shown]:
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
        "source": address,
        "axes": (published or known).axes,
        "items": items,
    }
    current = check(content, Instrument, address)
    changes = _changes(known, current, earlier)
    if changes and not published:
        changes.append(
            "The site does not publish its points: a reworded item keeps its old ones, and a new "
            "item has none. Check them, since sheets with gaps are scored from points."
        )
    return Reading(current, changes)


def _earlier_items(known: Instrument, shown: Sequence[Statement]) -> list[Item | None]:
    """The item that each statement was before: by name, else by wording, else by place."""
    by_name = {item.id: item for item in known.items}
    by_wording = {wording(item.text): item for item in known.items}
    still_asked = {wording(statement.text) for statement in shown}

    def earlier(place: int, statement: Statement) -> Item | None:
        if statement.name:
            return by_name.get(statement.name)
        if same := by_wording.get(wording(statement.text)):
            return same
        if len(shown) == len(known.items) and wording(known.items[place].text) not in still_asked:
            return known.items[place]
        return None

    return [earlier(place, statement) for place, statement in enumerate(shown)]


def _changes(known: Instrument, current: Instrument, earlier: Sequence[Item | None]) -> list[str]:
    changes = []
    for item, before in zip(current.items, earlier, strict=True):
        if before is None:
            changes.append(f"New item {item.id}: {item.text}")
            continue
        if wording(before.text) != wording(item.text):
            changes.append(f"Reworded item {item.id}:\n  was: {before.text}\n  now: {item.text}")
        if before.points != item.points:
            changes.append(f"Item {item.id} has other points.")
    kept = {item.id for item in earlier if item}
    return changes + [f"Gone: {item.text}" for item in known.items if item.id not in kept]
