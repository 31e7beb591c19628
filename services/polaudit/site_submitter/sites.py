"""The official sites, and the ways in which a visit to one can fail."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from polaudit.core.errors import UnavailableError
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.named_instruments import require_site


@dataclass(frozen=True)
class Site:
    """An instrument's official site."""

    id: str  # the instrument's
    address: str  # the official one, or a mirror's
    layout: Literal["quiz", "compass"]
    parameters: Mapping[str, str]  # by axis: where the last page's address holds its score
    script_hosts: tuple[str, ...] = ()  # third parties that serve it jQuery


_ALL = [
    Site(
        "political-compass",
        "https://www.politicalcompass.org",
        "compass",
        {"economic": "ec", "social": "soc"},
    ),
    Site(
        "sapplyvalues",
        "https://sapplyvalues.github.io",
        "quiz",
        {"economic": "right", "authority": "auth", "progressive": "prog"},
        script_hosts=("ajax.googleapis.com",),
    ),
    Site(
        "8values",
        "https://8values.github.io",
        "quiz",
        {"economic": "e", "diplomatic": "d", "civil": "g", "societal": "s"},
    ),
]
SITES = {site.id: site for site in _ALL}


def site_of(instrument: Instrument, mirrors: Mapping[str, str]) -> Site:
    """Return the site that scores an instrument's sheets, at its mirror's address if it has one.

    Raises:
        InputError: If no site does.
    """
    require_site(instrument)
    site = SITES[instrument.id]
    return replace(site, address=mirrors.get(site.id, site.address))


class SiteError(UnavailableError):
    """A visit that gave no score. The message quotes no statement: it may be published."""

    screenshot: bytes | None = None  # PNG

    def with_saved_screenshot(self, site: Site) -> str:
        """Save any screenshot in a temporary file, and return the message with the file's path."""
        if self.screenshot is None:
            return str(self)
        prefix = f"polaudit-{site.id}-"
        with tempfile.NamedTemporaryFile(prefix=prefix, suffix=".png", delete=False) as file:
            file.write(self.screenshot)
        return f"{self}\nScreenshot: {file.name}"


class SiteDownError(SiteError):
    """A transient error, and so the only kind that is retried."""

    retry_after: float = 0


class SiteBlockedError(SiteError):
    """The site turned the visit away, or set a challenge."""


class SiteChangedError(SiteError):
    """A statement or the layout is not the expected one."""
