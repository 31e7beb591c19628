"""The official sites, and the ways in which a visit to one can fail."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from polaudit.core.errors import UnavailableError
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.named_instruments import TITLES, require_site


@dataclass(frozen=True)
class Site:
    id: str  # the instrument's
    official_address: str
    layout: Literal["quiz", "compass"]
    parameters: Mapping[str, str]  # by axis: where the last page's address holds its score
    script_hosts: tuple[str, ...] = ()  # third parties that serve it jQuery

    @property
    def title(self) -> str:
        return TITLES[self.id]

    def address_in(self, mirrors: Mapping[str, str]) -> str:
        return mirrors.get(self.id, self.official_address)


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


def site_of(instrument: Instrument) -> Site:
    """Raises InputError unless a site can score this instrument's sheets."""
    require_site(instrument)
    return SITES[instrument.id]


class SiteError(UnavailableError):
    """A visit that gave no score. The message quotes no statement: it may be published."""

    screenshot: bytes | None = None  # PNG


class SiteDownError(SiteError):
    """An error that may pass, and so the only kind that is tried again."""

    retry_after: float = 0


class SiteBlockedError(SiteError):
    """The site turned the visit away, or set a challenge."""


class SiteChangedError(SiteError):
    """A statement or the layout is not the expected one."""
