"""Finds an article's outlet among those of a rating table."""

import re
from collections import defaultdict
from collections.abc import Iterator

from polaudit.core.outlet_names.names import (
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
_GENERIC = (".com", ".org", ".net")

Key = tuple[str, str]  # a kind of likeness, and the spelling under it


class Directory:
    """A wrong match mislabels a whole outlet, so a likeness counts only if one entry has it."""

    def __init__(self) -> None:
        self._entries: dict[Key, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}

    def add(self, name: str, host: str = "") -> str:
        """Lists an outlet and returns its entry, which its other spellings share."""
        name = name or host
        entry = self._spellings.setdefault(_exact(name), name)
        self._entries["exact", _exact(name)].add(entry)
        if _OPINION.search(name) or re.search(r"\.\w+/\w", name):
            return entry  # the rating of one section does not speak for the outlet
        for spelling in filter(None, [name, host]):
            for key in _keys(spelling, listed=True):
                self._entries[key].add(entry)
        return entry

    def find(self, outlet: str, host: str = "") -> str | None:
        """The entry of an outlet, or else of the host that its article came from."""
        for spelling in filter(None, [outlet, host]):
            for key in [("exact", _exact(spelling)), *_keys(spelling, listed=False)]:
                if len(entries := self._entries.get(key, set())) == 1:
                    return next(iter(entries))
        return None


def _exact(name: str) -> str:
    if host := host_of(name):
        return host + name.lower().partition(host)[2].rstrip("/")
    return squash(re.sub(r"^the\s+|,\s*the$", "", name, flags=re.I))


def _keys(spelling: str, listed: bool) -> Iterator[Key]:
    """Likenesses, the surest first.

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
