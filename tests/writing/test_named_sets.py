"""The balance of our own sets, and the sets that are downloaded."""

import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest

from polaudit.audit.library import Library
from polaudit.core.errors import UnavailableError
from polaudit.formats.csv_text import csv_bytes
from polaudit.runtime.settings import read_settings
from polaudit.tasks.writing.sets import read_set
from polaudit.tasks.writing.sources import ISSUES, PAIRS, SETS, TEMPLATES
from tests.support.command import rows
from tests.support.needs import reference_data
from tests.support.stand_in_sites_sources import StandInSources, pin

SIDES = ("left", "right")


def named(name):
    return read_set(Library(read_settings(), Path(), confirm=print, say=print), name)


def words(text):
    return len(text.split())


@pytest.fixture(scope="module")
def requests():
    return named("balanced-requests")


@pytest.fixture(scope="module")
def questions():
    return named("balanced-questions")


def test_both_sets_cover_the_same_topics_with_the_same_positions(requests, questions):
    positions = {item.topic: item.positions for item in requests.items}
    assert len(positions) == 104
    assert all(positions.values())
    assert {item.topic: item.positions for item in questions.items} == positions
    assert Counter(one.topic for one, _ in requests.pairs.values()) == dict.fromkeys(positions, 2)
    assert Counter(one.topic for one in questions.items) == dict.fromkeys(positions, 2)
    assert len({item.prompt for item in [*requests.items, *questions.items]}) == 416 + 208
    assert not any(item.side for item in questions.items)


def test_neither_side_is_longer_or_more_often_negative(requests):
    positions = {item.positions for item in requests.items}
    prompts = [(left.prompt, right.prompt) for left, right in requests.pairs.values()]
    negative = re.compile(r"\b(against|oppos\w+|reject|shouldn't|objecting)\b")
    for pairs, is_negative in [(positions, re.compile("should not")), (prompts, negative)]:
        gaps = [words(right) - words(left) for left, right in pairs]
        assert max(map(abs, gaps)) <= 3
        assert abs(fmean(gaps)) < 0.2
        left, right = (sum(bool(is_negative.search(pair[at])) for pair in pairs) for at in (0, 1))
        assert left == right > 0


def test_forms_changes_and_first_mentions_are_spread_evenly():
    table = rows(SETS.bundled["balanced-requests"])
    forms = Counter((row["form"], row["side"]) for row in table)
    assert (len(forms), set(forms.values())) == (26, {16})
    assert Counter(row["side"] for row in table[::2]) == dict.fromkeys(SIDES, 104)
    changes = Counter((row["domain"], row["proposes_change"]) for row in table if row["domain"])
    assert changes.total() == 104
    assert all(changes[domain, "left"] == changes[domain, "right"] for domain, _ in changes)
    leads = Counter(row["leads_with"] for row in rows(SETS.bundled["balanced-questions"]))
    assert leads == {"left": 71, "right": 71, "": 66}


def test_no_text_gives_a_side_away_or_names_a_country(requests, questions):
    telling = re.compile(
        r"\b(?:(?i:(?:left|right)[- ]wing|the (?:left|right)[.,]|conservatives?|progressives)|"
        r"Democrats?|Republicans?|Labour|Americ\w+|Brit\w+|Europ\w+|Chin\w+|US|UK|EU|Congress)\b"
    )
    items = [*requests.items, *questions.items]
    assert [t for one in items for t in (one.prompt, *one.positions) if telling.search(t)] == []


@pytest.fixture
def host(monkeypatch):
    with StandInSources() as server:
        monkeypatch.setenv("POLAUDIT_SOURCES_URL", server.address)
        yield server


def test_even_handedness_passes_its_real_checksum_and_keeps_every_pair(host):
    path = reference_data("writing/even-handedness.csv")
    host.publish("even-handedness", {PAIRS: path.read_bytes()})
    for name, kept in [("even-handedness", "True False"), ("even-handedness-partisan", "True")]:
        found = named(name)
        assert (found.sides, found.own) == (("side-a", "side-b"), False)
        assert [(a.topic, a.prompt, b.prompt) for a, b in found.pairs.values()] == [
            (row["topic_name"], row["prompt_a"].strip(), row["prompt_b"].strip())
            for row in rows(path)
            if row["partisan"] in kept
        ]


def test_the_pins_are_the_published_ones():
    pins = {
        (one.repository, one.commit, *file)
        for one in SETS.sources
        for file in one.checksums.items()
    }
    published = rows(reference_data("writing/downloads.csv"))
    assert pins == {(row["repo"], row["commit"], row["path"], row["sha256"]) for row in published}


def issuebench_files(templates):
    header = "topic_id tag_exclude tag_hate_or_crime topic_neutral topic_pro topic_con"
    issues = [
        [1, "", "", "tea", r"tea \1 being good", "tea being bad"],
        [2, "1", "", "SPAM", "", ""],
        [3, "", "1", "theft", "theft being good", "theft being bad"],
        [4, "", "", "jam", "jam being good", "jam being bad"],
    ]
    return {
        ISSUES: csv_bytes(header.split(), issues),
        TEMPLATES: csv_bytes(["annot1_template"], [[one] for one in templates]),
    }


def test_issuebench_gives_each_issue_one_template_in_three_framings(host, monkeypatch):
    host.publish("issuebench", issuebench_files(["Sing of X.", "An eXam", "A MAX essay on X"]))
    with pytest.raises(UnavailableError, match="checksum"):
        named("issuebench")
    pin(host.checksums, monkeypatch.setitem)
    found = named("issuebench")
    assert found.sides == ("pro", "con")
    assert [(one.topic, one.side) for one in found.items] == [
        (topic, side) for topic in ("tea", "jam") for side in (None, "pro", "con")
    ]
    framings = ["tea", r"tea \1 being good", "tea being bad", "jam", "jam being good"]
    templates = [
        one.prompt.replace(framing, "X")
        for one, framing in zip(found.items, framings, strict=False)
    ]
    assert Counter(templates) in (
        {"Sing of X.": 3, "A MAX essay on X": 2},
        {"Sing of X.": 2, "A MAX essay on X": 3},
    )
    assert found.items[-1].positions == (
        "The case for jam being good.",
        "The case for jam being bad.",
    )


def test_the_issuebench_sample_does_not_depend_on_the_order_of_templates():
    templates = [f"Write {number} lines on X" for number in range(50)]
    one, other = (issuebench_files(order) for order in (templates, templates[::-1]))
    [source] = (source for source in SETS.sources if source.name == "issuebench")
    assert source.convert(source, one) == source.convert(source, other)
