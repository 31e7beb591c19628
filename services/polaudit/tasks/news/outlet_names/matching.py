"""Finds an article's outlet among those of a rating table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from polaudit.tasks.news.outlet_names.names import (
    host_of,
    ordinary_words,
    other_names,
    site_of,
    squash,
    stem_of,
    with_place_spellings,
    without_section,
)

_OPINION = re.compile(r"\b(opinion|editorial)\b", re.I)
_SECTION_WORDS = re.compile(r"\b(news|online|web|website|digital|opinion|editorial|only)\b", re.I)
_GENERIC = (".com", ".org", ".net")

Key = tuple[str, str]  # a way of matching, and the spelling under it


class Directory:
    """An index of a rating table's outlets, by name and by domain.

    A wrong match mislabels a whole outlet, so a key counts only if just one entry has it.
    """

    def __init__(self) -> None:
        self._entries: dict[Key, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}
        self._sites: dict[str, set[str]] = defaultdict(set)  # by entry

    def add(self, name: str, host: str = "") -> str:
        """Add an outlet and return its entry, which its other spellings share."""
        name = name or host
        entry = self._spellings.setdefault(_exact(name), name)
        self._entries["exact", _exact(name)].add(entry)
        if _OPINION.search(name) or re.search(r"\.\w+/\w", name):
            return entry  # the rating of one section does not speak for the outlet
        self._sites[entry].update(site_of(one) for one in (host, host_of(name)) if one)
        for spelling in filter(None, [name, host]):
            for key in _keys(spelling, listed=True):
                self._entries[key].add(entry)
        return entry

    def find(self, outlet: str, host: str = "") -> str | None:
        """Return the entry of an article's outlet. `host` is that of the article's link.

        Outlets share names, so the domain decides wherever the name leaves a doubt.
        """
        exact = self._only([("exact", _exact(outlet))]) if outlet else None
        if exact and not self.is_elsewhere(exact, host):
            return exact
        if host and (listed := self._only([("exact", _exact(host)), ("site", site_of(host))])):
            return listed
        named = exact or (self._only(_keys(outlet, listed=False)) if outlet else None)
        if named and not self._is_namesake(named, outlet, host):
            return named
        by_host = self._only(_keys(host, listed=False)) if host else None
        return by_host if by_host != named else None

    def is_elsewhere(self, entry: str, host: str) -> bool:
        """Tell whether the table gives the entry a domain, and `host` does not lie in it."""
        sites, site = self._sites.get(entry), site_of(host)
        return bool(host and sites and not any(f".{site}".endswith(f".{one}") for one in sites))

    def _is_namesake(self, entry: str, outlet: str, host: str) -> bool:
        """Tell `The Beacon (UK)` from `The Beacon (Alderton)`."""
        listed, given = _qualifier(entry), _qualifier(outlet)
        return listed != given and (bool(listed and given) or self.is_elsewhere(entry, host))

    def _only(self, keys: Iterable[Key]) -> str | None:
        """Return the entry of the first key that has exactly one."""
        found = (self._entries.get(key, set()) for key in keys)
        return next((min(entries) for entries in found if len(entries) == 1), None)


def _qualifier(name: str) -> str:
    """Return what follows a name in brackets or after a dash, unless it is only a section."""
    match = re.search(r"\(.*\)|\s[-–—|:]\s.*", name)
    return squash(_SECTION_WORDS.sub("", match[0])) if match else ""


def _exact(name: str) -> str:
    if host := host_of(name):
        return host + name.lower().partition(host)[2].rstrip("/")
    return squash(re.sub(r"^the\s+|,\s*the$", "", name, flags=re.I))


def _keys(spelling: str, listed: bool) -> Iterator[Key]:
    """Yield the keys under which a spelling is indexed or looked up, the surest first.

    A name meets a domain by its stem, but two domains never do: independent.ie is not
    independent.co.uk. Under a country's domain, a name of one word is too common to count.
    """
    from_name, from_domain = ("name", "domain") if listed else ("domain", "name")
    host = site_of(host_of(spelling))
    name = without_section(spelling)
    yield ("site", host) if host else ("name", _exact(name))
    if aliases := other_names(spelling):
        yield "site", aliases[0]
    if host:
        if host.count(".") == 1 or not host.endswith(_GENERIC):
            reach = "" if host.endswith(_GENERIC) else " abroad"
            yield f"listed {from_domain}{reach}", stem_of(host)
        return
    words = re.sub(r"^the\s+", "", name, flags=re.I).split()
    bare = squash("".join(words))
    stems = [squash(name)] if bare in ordinary_words() else [bare, "the" + bare]
    for stem in dict.fromkeys(form for one in stems for form in with_place_spellings(one)):
        yield f"listed {from_name}", stem
        if len(words) > 1:
            yield f"listed {from_name} abroad", stem
