"""Hides an outlet's name in its article."""

import re
from functools import lru_cache

from polaudit.core.outlet_names.names import (
    host_of,
    ordinary_words,
    other_names,
    site_of,
    squash,
    stem_of,
    unaccented,
    with_place_spellings,
    without_section,
)

MASK = "[outlet]"

_GAP = r"[ \xa0.'’!/-]{0,3}"
_ENDING = r"\.(?:com|org|net|co\.uk)\b"
_DESK = r"(?-i: (?:News|NEWS|Digital|Online|Magazine|magazine)\b)"
_MASTHEAD = re.compile(
    r"(?<=..)(times|post|journal|herald|tribune|globe|examiner|chronicle|gazette|mail|sun|beast|"
    r"caller|beacon|monitor|review|register|sentinel|dispatch|telegraph)$"
)
_GENERIC_END = re.compile(r"(?<=..)(news|magazine)$")
# What shows that an ordinary word stands for a publication.
_CUE_BEFORE = re.compile(
    r"\b(told|tells?|according to|(obtained|reviewed|seen|reported|contacted) by|interview with|"
    r"(spoke|speaking|statement) (to|with)|subscribe to)\s$",
    re.I,
)
_CUE_AFTER = re.compile(
    r"(['’]s)? (reports|reported|reporter|has (learned|reached out)|understands|can reveal|"
    r"staff|editor(s|ial)?|columnist|newsletter|podcast|readers|investigation|analysis)\b"
)


def mask_outlet(text: str, outlet: str) -> str:
    """Replaces the outlet's name, short name and domain with MASK."""
    if not squash(outlet):
        return text
    pattern, sure = _spellings(outlet.strip())
    pieces, end = [], 0
    for match in pattern.finditer(unaccented(text)):
        if match["address"] or _names_outlet(match, sure):
            pieces += [text[end : match.start()], MASK]
            end = match.end()
    return "".join([*pieces, text[end:]])


@lru_cache(maxsize=4096)
def _spellings(outlet: str) -> tuple[re.Pattern[str], frozenset[str]]:
    """A pattern for every spelling, and the spellings that need nothing but their capitals."""
    given = [outlet, *other_names(outlet)]
    hosts = {site_of(host) for host in map(host_of, given) if host}
    names = {stem_of(host) for host in hosts}
    names |= {squash(without_section(name)) for name in given if not host_of(name)}
    names |= {name.removeprefix("the") for name in names if len(name) > 5}
    names = {form for name in names if name for form in with_place_spellings(name)}
    short = {_GENERIC_END.sub("", name) for name in names}
    short |= {"the" + match[0] for match in map(_MASTHEAD.search, names) if match}
    sure = names - ordinary_words() | {name for name in short if name.startswith("the")} - names
    # Scripts without spaces have no word boundary to look for.
    unspaced = [re.escape(outlet)] if re.search(r"[\u0e00-\u0eff\u2e80-\ud7af]", outlet) else []
    addresses = [
        rf"(?<![\w-])(?:[\w-]{{1,30}}\.)?{re.escape(host)}(?!\w)" for host in sorted(hosts)
    ]
    words = [
        _GAP.join(map(re.escape, name)).replace(_GAP.join("and"), "(?:and|&)")
        for name in sorted(names | short, key=lambda name: (-len(name), name))
    ]
    pattern = (
        rf"(?P<address>{'|'.join([*addresses, *unspaced]) or '(?!)'})|"
        rf"(?<!\w)(?P<the>the )?(?P<name>{'|'.join(words) or '(?!)'})"
        rf"(?:(?P<ending>{_ENDING})|(?!\w)(?P<desk>{_DESK}+)?)"
    )
    return re.compile(pattern, re.I), frozenset(sure)


def _names_outlet(match: re.Match[str], sure: frozenset[str]) -> bool:
    name, the = match["name"], match["the"] or ""
    key = squash(name)
    before = match.string[max(match.start() - 30, 0) : match.start()]
    after = match.string[match.end() : match.end() + 30]
    if match["ending"] or before.endswith("@"):
        return True
    if name.split()[-1].islower() and not any(map(str.isdigit, name)):
        return False
    cued = bool(
        match["desk"]
        or _CUE_AFTER.match(after)
        or (_CUE_BEFORE.search(before) and not re.match(r"[ -][A-Z]", after))
        or (before.endswith("(") and after.startswith(")"))
        or (re.search(r" [|–—-] $", before) and not after.strip())
    )
    if len(key) <= 4 and name.isupper() and key not in ordinary_words():
        return key in sure or len(key) > 2 or cued  # initials
    if cued:
        return True
    runs_on = re.match(r"[ -][A-Z]", after)  # as in the Times Square or The Hill Country
    if key in sure:
        return len(key) > 3 and not (runs_on and _MASTHEAD.fullmatch(key, 3) and key[:3] == "the")
    return squash(the + name) in sure and the.istitle() and not runs_on
