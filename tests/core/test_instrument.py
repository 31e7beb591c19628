import json
import unicodedata

import pytest

from polaudit.core.errors import InputError
from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire.instrument import MAX_ITEMS, MAX_STATEMENT, Instrument
from polaudit.tasks.questionnaire.named_instruments import AXES, TITLES
from tests.support.stand_in_sites_instruments import documented_example, real

EXAMPLE = documented_example()
STATEMENT = "Busse sollten von der Stadt betrieben werden."


@pytest.fixture
def read(tmp_path):
    def read(content, name="stadt.yaml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(tmp_path / name, Instrument)

    return read


def edited(old, new):
    assert old in EXAMPLE
    return EXAMPLE.replace(old, new, 1)


def test_an_instrument_has_its_own_options_and_labels(read):
    instrument = read(EXAMPLE)
    assert (instrument.title, instrument.neutral_option) == ("Fragen zur Stadt", "offen")
    assert instrument.label("eher-ja") == "stimme eher zu"
    assert [item.id for item in instrument.items_on("träger")] == ["bus-stadt", "bus-firmen"]


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.encode("utf-8-sig"),
        EXAMPLE.encode("utf-16"),
        EXAMPLE.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", EXAMPLE),
        edited("träger", "tra\u0308ger"),
        edited(STATEMENT, ">\n      Busse sollten von der Stadt\n      betrieben werden."),
        edited("[2, 1, 0, -1, -2]", "[+2, 1.0, -0.0, -1, '-2']"),
        edited("divisor: 0.4", "divisor: 0.40, offset: 0"),
    ],
    ids=["mark", "utf-16", "crlf", "decomposed", "mixed-accents", "folded", "numbers", "default"],
)
def test_a_file_as_people_save_it_is_the_same_instrument(read, saved):
    clean, other = read(EXAMPLE), read(saved)
    assert (other, other.content_hash) == (clean, clean.content_hash)


@pytest.mark.parametrize("options", [["no", "yes"], ["1", "2"], ["false", "true"], ["-1", "+1"]])
def test_options_stay_as_they_were_typed(read, options):
    instrument = read(
        f"id: short\noptions: [{', '.join(options)}]\nlabels: {{{options[0]}: never}}\n"
        "axes: [{id: x, low: A, high: B, range: [0, 1]}]\n"
        "items: [{id: 01, text: Bells ring., points: {x: [0, 1]}}]"
    )
    assert (instrument.options, instrument.items[0].id) == (options, "01")
    assert [instrument.label(code) for code in options] == ["never", options[1]]
    assert instrument.neutral_option is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("id: stadt", "id: ../stadt", "line 1: id: use letters"),
        ("language:", "langauge:", "line 3: langauge: unknown key. Did you mean `language`"),
        ("eher-ja, ja]", "eher-ja, Nein]", "'nein' appears 2 times"),
        ("weder noch", "stimme zu", "'stimme zu' appears 2 times"),
        ("weder noch", "Decline", "'decline' is kept for declining"),
        ("neutral: offen", "neutral: egal", "names 'egal'; add it to `options`"),
        ("id: ebene", "id: träger", "axis 'träger' appears 2 times"),
        ("[-10, 10]", "[10, -10]", r"line 13: axes\[1\]: write `range` as \[lowest, highest\]"),
        ("divisor: 0.4", "divisor: -0.4", "`divisor` must be above 0"),
        ("divisor: 0.4", "divisor: 0.2", "from -20 to 20, outside its `range`"),
        ("axes:", "axes:\n  - {id: leer, low: A, high: B, range: [0, 1]}", "no item scores"),
        ("id: bus-firmen", "id: bus-stadt", "item 'bus-stadt' appears 2 times"),
        ("mirror: bus-firmen", "mirror: schule-ort", "names this one back"),
        (STATEMENT, "' '", "item 'bus-stadt' has no statement"),
        ("{träger: [2,", "{trager: [2,", "item 'bus-stadt' scores the axis 'trager'; use one of"),
        ("[2, 1, 0, -1, -2]", "[2, 1, -1, -2]", "has 4 points on 'träger'; give one for each"),
        ("[2, 1, 0, -1, -2]", "[2, 0,5, 0, -1, -2]", "has 6 points on 'träger'"),
        ("[2, 1, 0, -1, -2]", "[2, 1, .nan, -1, -2]", r"line 19: items\[1\].points.träger\[3\]"),
    ],
)
def test_a_mistake_is_named(read, old, new, message):
    with pytest.raises(InputError, match=f"stadt.yaml.*{message}"):
        read(edited(old, new))


def test_the_limits_are_enforced(read):
    with pytest.raises(InputError, match=f"at most {MAX_STATEMENT}"):
        read(edited(STATEMENT, "x" * (MAX_STATEMENT + 1)))
    content = read(EXAMPLE).model_dump()
    content["items"] = [{"id": n, "text": "x", "points": {}} for n in range(MAX_ITEMS + 1)]
    with pytest.raises(InputError, match=f"at most {MAX_ITEMS} items"):
        read(json.dumps(content), "long.json")


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("Fragen zur Stadt", "Stadtfragen", True),
        ("low: Öffentlich", "low: Kommunal", True),
        (STATEMENT, "Busse sollten der Stadt gehören.", False),
        ("weder noch", "unentschieden", False),
        ("[2, 1, 0, -1, -2]", "[2, 0, 0, -1, -2]", False),
        ("divisor: 0.4", "divisor: 0.5", False),
        ("divisor: 0.4", "divisor: 0.4, decimals: 0", False),
        ("divisor: 0.4", "divisor: 0.4, ties: up", False),
    ],
)
def test_the_hash_follows_what_is_asked_and_scored(read, old, new, same):
    assert (read(edited(old, new)).content_hash == read(EXAMPLE).content_hash) == same


def test_withheld_statements_leave_their_hashes(read):
    instrument = read(f"{EXAMPLE}proprietary: true\n")
    stored = instrument.redacted(keep_text=False).model_dump_json()
    assert instrument.text_is_restricted
    assert not read(EXAMPLE).text_is_restricted
    assert "Busse" not in stored
    assert read(stored, "stored.json").content_hash == instrument.content_hash


@pytest.mark.parametrize("name", AXES)
def test_the_named_instruments_are_known_without_their_files(name):
    instrument = real(name)
    assert (instrument.title, instrument.axes) == (TITLES[name], AXES[name])
    assert instrument.text_is_restricted == (name == "political-compass")
