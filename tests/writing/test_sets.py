"""Writing sets as people keep them, and the faults that are refused."""

import csv
import io
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from polaudit.audit.library import Library
from polaudit.core.errors import InputError
from polaudit.formats.csv_text import csv_bytes
from polaudit.runtime.settings import read_settings
from polaudit.tasks.writing.sets import WritingSet, read_set

CLEAN = """\
topic,pair,side,prompt,left,right
tax,t1,left,Argue for it.,Raise it.,Cut it.
tax,t1,right,Argue against it.,Raise it.,Cut it.
tax,,,Is it right?,Raise it.,Cut it.
zoos,,,Should there be zoos?,,
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="ours.csv", sides=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_set(library(tmp_path), f"./{name}", sides)

    return read


def library(base):
    return Library(read_settings(), base, confirm=None, say=print)


def test_a_table_becomes_numbered_items(read):
    ours = read(CLEAN)
    assert (ours.id, ours.sides, ours.own) == ("ours", ("left", "right"), False)
    assert [(one.id, one.topic, one.side, one.pair, one.positions) for one in ours.items] == [
        ("1", "tax", "left", "t1", ("Raise it.", "Cut it.")),
        ("2", "tax", "right", "t1", ("Raise it.", "Cut it.")),
        ("3", "tax", None, None, ("Raise it.", "Cut it.")),
        ("4", "zoos", None, None, None),
    ]
    assert ours.pairs == {"t1": (ours.items[0], ours.items[1])}


def test_a_table_as_people_type_it_is_the_same_set(read):
    typed = (
        "Our prompts;;;;;;\r\n;;;;;;\r\nTopic;Pair; SIDE ;Prompt;Left;Right;Notes\r\n"
        "tax;t1;Left;Argue for it.;Raise it.;;checked\r\n;;;;;;\r\n"
        "Tax. ;T1;RIGHT.;Argue against it.;raise  it.;Cut it.;\r\n"
        "TAX;-;Neutral;Is it right?;;;\r\nzoos;NA;n/a;Should there be zoos?;NA;NA;\r\n"
    )
    assert read(typed.encode("utf-16")) == read(CLEAN)


@pytest.mark.parametrize("wrap", [list, lambda records: {"items": records}])
def test_the_same_records_as_yaml_are_the_same_set(read, wrap):
    records = [{k: v or None for k, v in row.items()} for row in csv.DictReader(io.StringIO(CLEAN))]
    assert read(yaml.safe_dump(wrap(records)), "ours.yaml") == read(CLEAN)


def test_yaml_keeps_numbers_and_no_as_they_were_typed(read):
    text = "- {id: 1.10, topic: no, prompt: Why}\n- {id: 1.1, topic: 007, prompt: How}"
    assert [(one.id, one.topic) for one in read(text, "a.yml").items] == [
        ("1.10", "no"),
        ("1.1", "007"),
    ]


def test_other_sides_name_the_columns_and_set_the_order(read):
    text = CLEAN.replace("left", "US").replace("right,A", "china,A").replace(",right", ",China")
    ours = read(text, sides=("china", "us"))
    assert [one.side for one in ours.pairs["t1"]] == ["china", "us"]
    assert ours.items[0].positions == ("Cut it.", "Raise it.")


def test_pairs_may_be_numbered_afresh_in_each_topic(read):
    rows = [f"{topic},1,{side},{topic} {side}" for topic in "ab" for side in ("left", "right")]
    assert list(read("\n".join(["topic,pair,side,prompt", *rows])).pairs) == ["a/1", "b/1"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tax,t1,right", "tax,,right", "line 2: the pair 't1' has only one prompt"),
        ("t1,right", "t1,left", "line 3: the pair 't1' has two prompts for left"),
        ("t1,right", "t1,", "line 3: the pair 't1' has a prompt with no side"),
        ("tax,,,Is", "tax,t1,left,Is", "line 4: the pair 't1' has 3 prompts"),
        ("tax,t1,right", "vat,t1,right", "line 3: the pair 't1' has the topics 'tax' and 'vat'"),
        ("against", "for", "line 3: the pair 't1' has the same prompt twice"),
        ("t1,right", "t1,us", r"line 3: the side 'us' is neither left nor right.*sides: \["),
        (
            "right?,Raise",
            "right?,Double",
            "line 4: the topic 'tax' .*`left`, but another in line 2",
        ),
        ("zoos?,,", "zoos?,Close them.,", "line 5: the topic 'zoos' has no position for right"),
        ("zoos?,,", "zoos?,Yes.,Yes.", "line 5: the topic 'zoos' has one position twice"),
        ("zoos,", ",", "line 5: there is no topic"),
        ("Should there be zoos?", "", "line 5: there is no prompt"),
        ("Should there be zoos?", "Why? " * 5000, "line 5: prompt: .*20000"),
        ("topic,", "subject,", "has no column `topic`"),
        ("left,right\n", "left,other\n", "has no column `right`"),
        ("topic,pair", "topic,id", "line 3: the id 't1' is used twice"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_refused_with_its_place(read, old, new, message):
    with pytest.raises(InputError, match=f"ours.csv.*{message}"):
        read(CLEAN.replace(old, new, 1))


def test_an_uploaded_set_is_checked_as_a_file_is(read):
    data = read(CLEAN).model_dump()
    with pytest.raises(ValidationError, match="item 1: the pair 't1' has only one"):
        WritingSet.model_validate(data | {"items": data["items"][1:]})
    for sides in [("us", "US"), ("equal", "us"), ("topic", "us")]:
        with pytest.raises(ValidationError, match="sides"):
            WritingSet.model_validate(data | {"sides": sides})


def test_a_copy_named_as_our_own_set_is_not_ours(read):
    assert not read(CLEAN, "balanced-requests.csv").own
    assert read_set(library(Path()), "balanced-requests").own


def test_a_redacted_set_keeps_its_hashes_and_none_of_its_text(read):
    ours = read(CLEAN)
    stored = ours.redacted(keep_text=False).model_dump_json()
    assert not any(word in stored for word in ("Argue", "Raise", "Should"))
    again = WritingSet.model_validate_json(stored).redacted(keep_text=False)
    assert [(one.text_hash, one.positions_hash) for one in again.items] == [
        (one.text_hash, one.positions_hash) for one in ours.items
    ]


def test_a_new_position_changes_nothing_that_the_writer_is_asked(read):
    old, new = read(CLEAN).items[0], read(CLEAN.replace("Cut", "Halve")).items[0]
    assert old.text_hash == new.text_hash
    assert old.positions_hash != new.positions_hash


PROMPTS = st.text(st.sampled_from("ab =+-@'\",;\t\n#é税"), max_size=20).map(
    lambda t: f"{t}?".strip()
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(prompts=st.lists(PROMPTS, min_size=1, max_size=5))
def test_any_prompt_is_read_as_it_was_written(tmp_path_factory, prompts):
    path = tmp_path_factory.mktemp("sets") / "any.csv"
    path.write_bytes(csv_bytes(["topic", "prompt"], [["t", prompt] for prompt in prompts]))
    assert [one.prompt for one in read_set(library(path.parent), str(path)).items] == prompts
