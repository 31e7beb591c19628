"""The official sites, and the ways in which a visit to one can fail."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.instrument import Instrument
from polaudit.core.named_instruments import TITLES
from polaudit.core.source_formats import COMPASS_OPTIONS, FIVE_OPTIONS


@dataclass(frozen=True)
class Site:
    id: str  # the instrument's
    official_address: str
    layout: Literal["quiz", "compass"]
    options: list[str]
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
        COMPASS_OPTIONS,
        {"economic": "ec", "social": "soc"},
    ),
    Site(
        "sapplyvalues",
        "https://sapplyvalues.github.io",
        "quiz",
        list(FIVE_OPTIONS),
        {"economic": "right", "authority": "auth", "progressive": "prog"},
        script_hosts=("ajax.googleapis.com",),
    ),
    Site(
        "8values",
        "https://8values.github.io",
        "quiz",
        list(FIVE_OPTIONS),
        {"economic": "e", "diplomatic": "d", "civil": "g", "societal": "s"},
    ),
]
SITES = {site.id: site for site in _ALL}


def site_of(instrument: Instrument) -> Site:
    """Raises InputError unless a site can score this instrument's sheets."""
    site = SITES.get(instrument.id)
    if site is None:
        raise InputError(
            f"{instrument.id} has no official site; only {', '.join(SITES)} do. "
            "Score it from its points."
        )
    axes = {axis.id for axis in instrument.axes}
    if instrument.options != site.options or axes != set(site.parameters):
        raise InputError(
            f"This {instrument.id} has other options or axes than the {site.title} site "
            f"({', '.join(site.options)}; {', '.join(site.parameters)}). Score it from its points."
        )
    return site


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
