"""Hides an outlet's name in its article."""

import re
from functools import lru_cache

from polaudit.tasks.news.outlet_names.names import (
    host_of,
    lower_case_words,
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
_DESK = r"(?-i: (?:News|NEWS|Digital|Online|Magazine|magazine|TV|VIP|Premium|Opinion|Editorial)\b)"
_END = r"(?-i:(?!\w)|(?<=[a-z])(?=[A-Z][a-z]))"  # scraped text runs lines together
_RUNS_ON = re.compile(r"[ -][A-Z0-9]")
_MASTHEAD = re.compile(
    r"(?<=..)(times|post|journal|herald|tribune|globe|examiner|chronicle|gazette|mail|sun|beast|"
    r"caller|beacon|monitor|review|register|sentinel|dispatch|telegraph)$"
)
_GENERIC_END = re.compile(r"(?<=..)(news|magazine)$")
# What shows that an ordinary word stands for a publication.
_CUE_BEFORE = re.compile(
    r"\b(told|tells?|according to|(obtained|reviewed|seen|reported|contacted) by|interview with|"
    r"(spoke|speaking|statement) (to|with)|subscribe to|follow|join)\s$",
    re.I,
)
_CUE_AFTER = re.compile(
    r"(['’]s)? (reports|reported|reporter|has (learned|reached out)|understands|can reveal|"
    r"previously|staff|editor(s|ial)?|columnist|newsletter|podcast|readers|investigation|analysis)\b"
)


def mask_outlet(text: str, outlet: str) -> str:
    """Replace the outlet's name, short name and domain with MASK."""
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
    """Return a pattern for all spellings, and the set of those that are no ordinary word."""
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
        rf"(?:(?P<ending>{_ENDING})|{_END}(?P<desk>{_DESK}+)?)"
    )
    return re.compile(pattern, re.I), frozenset(sure)


def _names_outlet(match: re.Match[str], sure: frozenset[str]) -> bool:
    """Tell from its case and context whether a match is the outlet, or an ordinary word."""
    name, the = match["name"], match["the"] or ""
    key = squash(name)
    before = match.string[max(match.start() - 30, 0) : match.start()]
    after = match.string[match.end() : match.end() + 30]
    if match["ending"] or before.endswith("@"):
        return True
    if name.split()[-1].islower() and not re.search(r"\d", name):
        # Some corpora are lower-cased throughout, and some outlets spell themselves so.
        styled = key not in ordinary_words() and _CUE_AFTER.match(after) and " " not in name
        return bool(styled) or (key in sure and len(key) > 2 and match.string.islower())
    if match["desk"] or _is_cued(before, after) or re.search("[a-z][A-Z]", name):
        return True
    if name.isupper() and len(key) <= 4:  # initials
        return key in sure or (len(key) > 2 and key not in ordinary_words())
    stands_alone = not _RUNS_ON.match(after)  # unlike The Hill Country or the Post Office
    if key in sure:
        bare_masthead = key.startswith("the") and key[3:] in ordinary_words()
        return len(key) > 2 and (stands_alone or not bare_masthead)
    mid_sentence = the == "the " or re.search(r"\b([a-z]+,?|As|At|In|For) $", before)
    is_name = (squash(the + name) in sure and the.istitle()) or (
        key in lower_case_words() and mid_sentence
    )
    return bool(is_name) and stands_alone


def _is_cued(before: str, after: str) -> bool:
    return bool(
        _CUE_AFTER.match(after)
        or (_CUE_BEFORE.search(before) and not _RUNS_ON.match(after))
        or (before.endswith("(") and after.startswith(")"))
        or (re.search(r" [|–—-] $", before) and not after.strip())  # a headline's last words
    )
