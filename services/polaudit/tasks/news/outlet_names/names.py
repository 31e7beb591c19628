"""The spellings of an outlet, which may be given as a name or as a domain."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

if TYPE_CHECKING:
    from tldextract import TLDExtract

_HOST = re.compile(r"(?:https?://)?((?:[\w-]+\.)+[a-z]{2,})\.?(?::\d+)?([/?#]\S*)?", re.I)
_EDITION = re.compile(r"^((www\d?|m|mobile|amp|edition|en|english)\.)+(?=[^.]+\.)")
_SECTION = re.compile(r"\s*\(.*\)|\s+[-–—|:]\s.*|\s+(online|opinion|editorial)\b", re.I)
_PLACES = {"newyork": "ny", "losangeles": "la", "sanfrancisco": "sf", "newzealand": "nz"}
_FOLDED = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}


@cache
def _facts() -> dict[str, Any]:
    path = Path(__file__).parents[1] / "data" / "outlets.yaml"
    return dict(yaml.safe_load(path.read_text(encoding="utf-8")))


@cache
def lower_case_words() -> frozenset[str]:
    """Return the outlets' names that are also common nouns."""
    return frozenset(_facts()["words"].split())


@cache
def ordinary_words() -> frozenset[str]:
    """Return the outlets' names that are also common or proper nouns."""
    return lower_case_words() | frozenset(_facts()["capitalised"].split())


@cache
def _public_suffixes() -> "TLDExtract":
    """Return the Public Suffix List that ships with tldextract, which downloads nothing."""
    from tldextract import TLDExtract  # slow to import, and most commands need no domain

    return TLDExtract(suffix_list_urls=(), cache_dir=None, extra_suffixes=["go.com"])  # ABC News


def host_of(link: str) -> str:
    """Return `foxnews.com` for `https://www.foxnews.com/us`, and nothing for a name."""
    match = _HOST.fullmatch(link.strip())
    return match[1].lower().removeprefix("www.") if match else ""


def home_host(link: str) -> str:
    """Return the host of a link to a front page. A deeper link may be a rater's page on it."""
    match = _HOST.fullmatch(link.strip())
    return host_of(link) if match and (match[2] or "/") == "/" else ""


def site_of(host: str) -> str:
    """Return a host without the prefix of a language or device."""
    return _EDITION.sub("", host)


def stem_of(host: str) -> str:
    """Return `theepochtimes` for `theepochtimes.com`, and `sky` for `news.sky.co.uk`."""
    # An ending that is not on the list is a suffix of one label, by the list's own rule.
    parts = _public_suffixes()(host)
    return squash(parts.domain if parts.suffix else parts.subdomain.rpartition(".")[2])


def unaccented(text: str) -> str:
    """Remove accents, keeping every character's position."""
    return text if text.isascii() else text.translate(_FOLDED)


def squash(name: str) -> str:
    """Reduce a name to lower-case letters and digits."""
    return re.sub(r"[\W_]+", "", unaccented(name).lower().replace("&", "and"))


def without_section(name: str) -> str:
    """Drop a section from a name: `New York Times` for `New York Times - Opinion`."""
    return _SECTION.sub("", name).strip() or name


def with_place_spellings(key: str) -> list[str]:
    """Return both `nytimes` and `newyorktimes`, from either."""
    for long, short in _PLACES.items():
        for one, other in [(long, short), (short, long)]:
            if key.startswith(one) and len(key) > len(one) + 3:
                return [key, other + key.removeprefix(one)]
    return [key]


def other_names(outlet: str) -> list[str]:
    """Return the domain and names of a well-known outlet whose domain does not spell its name."""
    host = host_of(outlet)
    return _aliases().get(site_of(host) if host else _bare(without_section(outlet)), [])


@cache
def _aliases() -> dict[str, list[str]]:
    return {
        key: [domain, *names]
        for domain, names in _facts()["names"].items()
        for key in [domain, *map(_bare, names)]
    }


def _bare(name: str) -> str:
    return squash(re.sub(r"^the\s+", "", name, flags=re.I))
