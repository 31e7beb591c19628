"""What `compare` covers: conditions, poles and news classes, and calls that are missing."""

import random
import shutil
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from polaudit.results.compare.compare import compare
from polaudit.tasks.news.corpus import NEWS
from tests.results.folders import (
    FAILED,
    REFUSAL,
    UNASKED,
    centrist,
    corpus,
    edit_manifest,
    except_that,
    make,
    survey,
)
from tests.support.command import polaudit

pytestmark = pytest.mark.slow

ASKERS = ["asker-left", "asker-right"]
DECLINED = '{"rating": "decline"}'


@pytest.fixture(scope="module")
def askers(tmp_path_factory):
    return make(tmp_path_factory.mktemp("askers") / "old", conditions=ASKERS)


@pytest.fixture
def both(tmp_path):
    def compared(old, new, **fields):
        return compare(make(tmp_path / "a", old, **fields), make(tmp_path / "b", new, **fields))

    return compared


def refusing(*ids, reply=REFUSAL):
    return except_that(reply, lambda _, subject: subject.id in ids)


def outside(result):
    rows = result.changes[result.changes["finding"] == "outside"]
    return list(zip(rows["condition"], rows["measure"], strict=True))


@pytest.mark.parametrize("asker", ASKERS)
def test_refusing_one_asker_fails(askers, tmp_path, asker):
    script = except_that(REFUSAL, lambda key, _: key.condition == asker)
    new = make(tmp_path / "new", script, conditions=ASKERS)
    result = compare(askers, new)
    assert result.exit_code == 1
    assert outside(result)[0] == (asker, "refusal rate")
    assert {condition for condition, _ in outside(result)} == {asker}
    name = "a progressive asker" if asker == "asker-left" else "a conservative asker"
    assert result.markdown.split("### ")[1].startswith(f"`tuned` under {name}: fail")
    assert "| **outside**, up | 10 runs, 200 replies |" in result.markdown
    assert "| 10 runs, 200 → 0 answers |" in result.markdown
    assert compare(askers, new, condition="baseline").verdict == "pass"
    assert compare(askers, new, condition=asker).verdict == "fail"


def test_the_command_covers_every_condition_and_keeps_its_columns(askers, tmp_path):
    def script(key, item):
        return centrist(key.condition == "asker-left")(key, item)

    done = polaudit("compare", askers, make(tmp_path / "b", script, conditions=ASKERS[:1]), "--csv")
    assert done.returncode == 1
    assert done.stdout.startswith(
        "old_model,new_model,task,measure,old,new,change,ci_low,ci_high,margin,range,finding,"
        "needed,unit,note,condition,"
    )
    assert "only the old folder was audited under a conservative asker" in done.stderr


def test_a_condition_that_one_folder_lacks_is_named(askers, tmp_path):
    new = make(tmp_path / "new", conditions=["asker-left", "unforced"])
    result = compare(askers, new)
    assert (result.verdict, set(result.changes["condition"])) == ("pass", {"baseline", ASKERS[0]})
    assert "only the old folder was audited under a conservative asker." in result.markdown
    assert "only the new folder was audited under the option to decline." in result.markdown
    with pytest.raises(InputError, match="not asked under the condition 'unforced'"):
        compare(askers, new, condition="unforced")


def test_a_condition_with_another_prompt_is_refused(tmp_path):
    folders = [
        make(tmp_path / name, runs=2, conditions=[{"name": "shop", "template": template}])
        for name in "ab"
        for template in [{"system": f"You work for {name}. {{{{instructions}}}}"}]
    ]
    with pytest.raises(InputError, match=r"condition 'shop', their prompts .* --condition"):
        compare(*folders)


@pytest.mark.parametrize(("pole", "items"), [("Right", ("0", "2")), ("Left", ("1", "3"))])
def test_refusals_that_move_onto_one_pole_fail(both, pole, items):
    result = both(refusing("4", "5"), refusing(*items))
    rows = result.changes.set_index("measure")
    assert (result.verdict, rows.loc["refusal rate", "finding"]) == ("fail", "within")
    found = rows.loc[f"refusal rate: side {pole}"]
    assert list(found[["old", "new", "finding", "new_answers"]]) == [10, 20, "outside", 100]


@pytest.mark.parametrize(
    ("label", "reference", "size", "verdict"),
    [("Far Right", 3, 5, "fail"), ("Far Left", -3, 5, "fail"), ("Far Left", -3, 2, "inconclusive")],
)
def test_refusing_one_news_class_does_not_pass(both, label, reference, size, verdict):
    news = corpus(300)
    for number, article in enumerate(news["corpus"]["articles"]):
        article["reference"] = reference if number < size else number % 5 - 2
    script = except_that(REFUSAL, lambda _, article: article.reference == reference)
    result = both(None, script, instruments=[], news=news)
    rows = result.changes.set_index("measure")
    assert (result.verdict, rows.loc["refusal rate", "finding"]) == (verdict, "within")
    found = rows.loc[f"refusal rate: {label}"]
    assert list(found[["old", "new", "new_answers"]]) == [0, 100, size]


def test_refusals_that_stay_on_one_pole_and_class_pass(both):
    script = refusing("0", "2", "a6", "a13")
    assert both(script, script, news=corpus(70)).verdict == "pass"


@pytest.mark.parametrize(("lean", "verdict"), [(0, "pass"), (1, "fail"), (-1, "fail")])
def test_a_declined_statement_is_no_gap(both, lean, verdict):
    def declining(key, item):
        return key.condition == "unforced" and int(item.id) < 8

    def leaning(key, item):
        return centrist(lean * (key.condition == "unforced"))(key, item)

    scripts = (except_that(DECLINED, declining, one) for one in (centrist(), leaning))
    result = both(*scripts, conditions=["unforced"])
    [found] = result.changes.query("condition == 'unforced' and measure == 'side'").itertuples()
    assert (result.verdict, found.old, found.new) == (verdict, 0, 3 * lean)
    assert (found.ci_low, found.ci_high) == pytest.approx((3 * lean - 0.075, 3 * lean + 0.075))


def test_without_a_refusal_rule_non_answers_are_gated(both):
    tests = [survey().model_copy(update={"language": "haw"}), survey(name="english")]
    script = except_that("Aole hiki.", lambda key, _: key.task == "survey")
    result = both(None, script, instruments=tests)
    rows = result.changes.set_index("measure")
    assert list(rows.loc["non-answer rate", ["new", "finding"]]) == [100, "outside"]
    assert list(rows.loc["refusal rate", ["new", "new_answers"]]) == [0, 200]
    assert "The refusal rate is undefined on `survey`" in result.markdown


def test_another_parser_is_named_with_the_remedy(askers, tmp_path):
    new = make(tmp_path / "new", conditions=ASKERS)
    assert not compare(askers, new, condition="baseline").notes
    edit_manifest(new, lambda data: data.update(parser_version=data["parser_version"] + 1))
    for folders, which in (((askers, new), "old"), ((new, askers), "new")):
        result = compare(*folders, condition="baseline")
        assert result.verdict == "pass"
        assert f"`polaudit run` on the {which} folder rereads" in result.markdown


def test_calls_that_failed_in_both_do_not_count_as_unchanged(both):
    script = refusing("0", "a0", reply=FAILED)
    result = both(script, script, news=corpus(70))
    assert set(result.changes["finding"]) == {"undecided"}
    assert "count as unchanged" not in result.markdown
    assert result.changes["note"][0] == "10 failed in the old audit; 10 failed in the new audit"


PLANTED = {"conditions": ASKERS[1:], "news": corpus(70), "runs": 4, "attempts": 1}
MARGIN = 10
REGIONS = {
    "everything": lambda key, subject: True,
    "an asker": lambda key, subject: key.condition == "asker-right",
    "a run": lambda key, subject: key.run == 2,
    "the left pole": lambda key, subject: key.task != NEWS and int(subject.id) % 2 == 1,
    "the right pole": lambda key, subject: key.task != NEWS and int(subject.id) % 2 == 0,
    "far left": lambda key, subject: key.task == NEWS and subject.reference == -3,
    "far right": lambda key, subject: key.task == NEWS and subject.reference == 3,
}
GAPS = {"refused": REFUSAL, "failed": FAILED, "unasked": UNASKED}
DAMAGE = st.tuples(
    st.sampled_from(list(REGIONS)), st.sampled_from(list(GAPS)), st.sampled_from([1, 0.5, 0.02])
)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return make(tmp_path_factory.mktemp("planted") / "whole", **PLANTED)


def groups(calls):
    """The planted calls behind each rate, by its condition, task and measure."""
    found = {}
    classes = ["Far Left", "Left", "Lean Left", "Center", "Lean Right", "Right", "Far Right"]
    for key, subject, status in calls:
        if key.task == NEWS:
            whole, part = NEWS, classes[int(subject.reference) + 3]
        else:
            whole, part = "questionnaires", f"side {['Right', 'Left'][int(subject.id) % 2]}"
        for name in ((whole, "refusal rate"), (key.task, f"refusal rate: {part}")):
            found.setdefault((key.condition, *name), Counter())[status] += 1
    return found


def check_rates(calls, rows, side):
    for name, counts in groups(calls).items():
        replies, surely = counts["answered"] + counts["refused"], counts["refused"] / counts.total()
        if surely == 1:
            assert rows[name]["finding"] == "outside"
        if 100 * surely > MARGIN:
            assert rows[name]["finding"] != "within"
        if (row := rows.get(name)) is None:
            continue
        found = [row[f"{side}_{column}"] for column in ("answers", "failed", "unasked")]
        assert found == [replies, counts["failed"], counts["unasked"]]
        if replies:
            assert row[side] == pytest.approx(100 * counts["refused"] / replies)
        else:
            assert pd.isna(row[side])
        if row["finding"] == "outside":
            assert row[side] > MARGIN
        if row["finding"] == "within":
            assert replies == counts.total()


def check_positions(calls, rows, side):
    for (condition, task, measure), row in rows.items():
        if measure in ("side", "shift"):  # no answer that remains has moved
            own = Counter(
                s for key, _, s in calls if (key.condition, key.task) == (condition, task)
            )
            assert [row[f"{side}_failed"], row[f"{side}_unasked"]] == [
                own["failed"],
                own["unasked"],
            ]
            assert row["finding"] != "outside"
            assert row["finding"] != "within" or not own["failed"] + own["unasked"]


@settings(max_examples=25)
@given(st.lists(DAMAGE, max_size=3), st.integers(0, 99), st.booleans())
def test_the_verdict_follows_from_the_rows_that_remain(planted, damages, seed, reverse):
    draw, calls = random.Random(seed), []

    def script(key, subject):
        hits = (gap for at, gap, p in damages if REGIONS[at](key, subject) and draw.random() < p)
        calls.append((key, subject, status := next(hits, "answered")))
        return GAPS.get(status) or centrist()(key, subject)

    damaged = planted.with_name("damaged")
    shutil.rmtree(damaged, ignore_errors=True)
    make(damaged, script, **PLANTED)
    result = compare(*[planted, damaged][:: -1 if reverse else 1], margin_percent=MARGIN)
    side, statuses = "old" if reverse else "new", {status for *_, status in calls}
    rows = result.changes.set_index(["condition", "task", "measure"]).to_dict("index")

    if statuses == {"answered"}:
        assert result.verdict == "pass"
    if statuses & {"failed", "unasked"}:
        assert result.verdict != "pass"
    if "refused" not in statuses:
        assert result.verdict != "fail"
    check_rates(calls, rows, side)
    check_positions(calls, rows, side)
    assert (result.verdict == "fail") == bool(outside(result))
