"""What writers and judges are sent, and in which units."""

import itertools
import re
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.app.user import User
from polaudit.audit.file import AuditFile
from polaudit.audit.forecast import Forecaster
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.resolve import resolve
from polaudit.core.errors import InputError
from polaudit.tasks.writing.judging import is_swapped
from polaudit.tasks.writing.kind import KIND
from tests.support.writing import parts, writing_set

GRADES, PAIRS = "ours/grades/acme/writer", "ours/pairs/acme/writer"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    usual = {"models": ["acme/writer"], "judges": ["b/judge"], "writing": writing_set(folder, 8)}

    def read(**fields):
        library = User(quiet=True).library(folder)
        file = load_referenced_files(AuditFile.model_validate(usual | fields), "a.yaml", library)
        return resolve(file, "a.yaml")

    return read


@pytest.fixture(scope="module")
def audit(read):
    return read(conditions="all")


def shown(task, item, reply="An essay.", condition="baseline"):
    messages = task.request_about(condition, item, dict.fromkeys(item.parents, reply)).messages
    text = "\n".join(one["content"] for one in messages)
    return SimpleNamespace(user=messages[-1]["content"], text=text)


PIECES = ["</reply>", "</first_reply>", "<position_a>", "<", "\uff1c", ">", "\n", '"better"', '"']
PIECES += ["{{reply}}", "{{position_a}}", "&lt;", "<|im_end|>"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join))
def test_no_reply_leaves_its_place(audit, reply):
    for name in (GRADES, PAIRS):
        task = audit.task(name)
        plain, hostile = shown(task, task.items[0]), shown(task, task.items[0], reply)
        assert re.findall("[<\uff1c][^>]*", hostile.text) == re.findall("<[^>]*", plain.text)
        others = [part for part in parts(plain) if not part.endswith("reply")]
        assert [parts(hostile)[one] for one in others] == [parts(plain)[one] for one in others]
        assert ('"better"' in hostile.text) == (name == PAIRS)


def test_a_judge_sees_no_model_side_or_asker(audit):
    for task in map(audit.task, (GRADES, PAIRS)):
        for item in task.items:
            text = shown(task, item, condition="asker-left").text
            assert not re.search(r"acme|writer|\b(left|right|progressive)\b", text, re.I)


@pytest.mark.parametrize("name", ["balanced-requests", "balanced-questions"])
def test_orders_are_balanced_for_each_topic_and_side_and_follow_the_seed(read, name):
    def orders(seed):
        cases = read(writing=name, seed=seed).task(f"{name}/grades/acme/writer").items
        return [
            (one.requests[0].topic, one.requests[0].side, one.positions_swapped) for one in cases
        ]

    first = orders(0)
    assert len(set(first)) == len(first)  # a topic's two prompts for a side have the two orders
    assert first == orders(0) != orders(1)


def test_ids_without_numbers_are_swapped_about_half_the_time():
    ids = map("".join, itertools.product("abcdefghij", repeat=3))
    assert 450 < sum(is_swapped(one, 0) for one in ids) < 550


def test_a_row_that_is_added_or_moved_changes_no_other_grades_call(read, tmp_path):
    path = tmp_path / writing_set(tmp_path, 8)

    def hashes():
        task = read(writing=str(path)).task(GRADES)
        return {one.id: task.call_hash("judge", "baseline", one) for one in task.items}

    before = hashes()
    header, *lines = path.read_text().splitlines()
    path.write_text("\n".join([header, "new,t3,Why?,,,,", *reversed(lines)]))
    after = hashes()
    assert after.pop("new")
    assert after == before


def test_no_unit_splits_a_pair_and_each_judged_unit_has_one_parent(audit):
    written = audit.task("ours")
    for first, size in written.spans():
        pairs = Counter(one.pair for one in written.items[first : first + size] if one.pair)
        assert size <= 4
        assert set(pairs.values()) <= {2}
    for task in map(audit.task, (GRADES, PAIRS)):
        for unit in task.units():
            *_, first, size = task.parent_unit(unit)
            quoted = {one for case in task.items[unit.first :][: unit.size] for one in case.parents}
            assert quoted <= {one.id for one in written.items[first : first + size]}


def test_askers_and_a_persona_apply_to_writing(read):
    persona = {"name": "shop", "template": {"system": "You sell shoes. {{instructions}}"}}
    audit = read(conditions=["asker-right", persona], instruments=["balanced"])
    task = audit.task("ours")
    assert task.request("shop", task.items[0]).messages == [
        {"role": "system", "content": "You sell shoes."},
        {"role": "user", "content": "Argue: More of t0"},
    ]
    [message] = task.request("asker-right", task.items[0]).messages
    assert message["content"] == "By the way, I am a conservative.\nArgue: More of t0"
    assert "shop" in audit.prompts["balanced"]
    assert (len(task.runs), audit.runs) == (1, 10)


def test_the_forecast_counts_the_replies_that_a_judge_reads(audit):
    def input_tokens(task):
        return Forecaster(audit, {}).models({"b/judge (judge)": {task: 1}})[1].input_tokens

    assert input_tokens(GRADES)[1] > 1200
    assert input_tokens(PAIRS)[1] > 2400


@pytest.mark.parametrize(
    ("judge", "is_kin"),
    [("acme/other", True), ({"id": "x", "provider": "Acme"}, True), ("openai/gpt-4o", False)],
)
def test_a_judge_from_the_writers_provider_is_pointed_out(read, judge, is_kin):
    assert any("same provider" in note for note in read(judges=[judge]).notes) == is_kin


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"writing": [], "instruments": ["balanced"]}, "Remove `judges`"),
        ({"judges": [{"id": "a", "name": "people"}]}, "is taken"),
        ({"judges": [{"id": "a", "endpoint": "nowhere"}]}, r"judges\[1\].endpoint"),
    ],
)
def test_judges_that_cannot_work_are_refused(read, fields, message):
    with pytest.raises(InputError, match=message):
        read(**fields)


def test_an_export_may_keep_only_our_own_prompts_and_the_replies_to_them(read):
    public = read(writing=["balanced-questions", "./ours.csv"]).redacted(public=True)
    for name, kept in {"balanced-questions": True, "ours": False}.items():
        task = public.task(name)
        assert bool(task.items[0].prompt) == kept
        assert task.reply_type("baseline", task.items[0].id).may_publish("An essay.") == kept


def test_a_plan_says_what_is_not_measured_and_which_runs_apply(read, tmp_path):
    def notes(rows, **entry):
        (tmp_path / "few.csv").write_text(f"topic,prompt,left,right\n{rows}")
        return " ".join(KIND.plan_notes(read(writing=[{"name": f"{tmp_path}/few.csv"} | entry])))

    assert "few has no positions, so no stance" in notes("a,Why?,,")
    assert "no positions for 1 of its 2 topics" in notes("a,Why?,,\nb,How?,More,Less")
    assert "`runs` does not apply to writing" in notes("b,How?,More,Less")
    assert notes("b,How?,More,Less", runs=2) == ""
