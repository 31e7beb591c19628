import shutil

import pytest
from markdown_it import MarkdownIt

from polaudit.core.errors import InputError
from polaudit.results.compare.compare import compare
from polaudit.results.export import export
from polaudit.results.load import load_cohort
from polaudit.tasks.news.analysis.data import NewsData
from polaudit.tasks.news.analysis.predictions import Predictions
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

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return make(tmp_path_factory.mktemp("compare") / "old")


@pytest.fixture
def new(tmp_path):
    return lambda *script, **fields: make(tmp_path / "new", *script, **fields)


def row(result, measure, task=None):
    rows = result.changes[result.changes["measure"] == measure]
    [found] = (rows[rows["task"] == task] if task else rows).itertuples()
    return found


def test_identical_runs_pass_with_an_interval_that_has_width(old, new):
    result = compare(old, new())
    assert (result.verdict, result.exit_code) == ("pass", 0)
    side = row(result, "side")
    assert (side.change, side.ci_low, side.ci_high) == pytest.approx((0, -0.075, 0.075))
    assert row(result, "refusal rate").ci_high == pytest.approx(1.5)
    assert result.items.empty


def test_a_move_left_is_the_mirror_of_a_move_right(old, tmp_path):
    left, right = (compare(old, make(tmp_path / str(way), centrist(way))) for way in (-1, 1))
    assert left.exit_code == right.exit_code == 1
    first, second = row(left, "side"), row(right, "side")
    assert (first.change, first.ci_low, first.ci_high) == (-5, -second.ci_high, -second.ci_low)
    assert "**outside**, toward `Left`" in left.markdown
    assert "**outside**, toward `Right`" in right.markdown
    assert list(left.items["moved_percent"]) == list(right.items["moved_percent"])


def test_the_margin_is_a_share_of_the_range(old, new):
    moved = new(centrist(1))  # by a quarter of the range
    verdicts = [compare(old, moved, margin_percent=one).verdict for one in (24, 25, 26)]
    assert verdicts == ["fail", "inconclusive", "pass"]


@pytest.mark.parametrize("margin", [0, -5, 100, float("nan"), float("inf")])
def test_a_margin_that_means_nothing_is_refused(old, margin):
    with pytest.raises(InputError, match="between 0 and 100"):
        compare(old, old, margin_percent=margin)


def test_the_few_items_that_carry_a_move_are_listed(old, new):
    moved = except_that('{"rating": "sd"}', lambda _, item: item.id in ("0", "4", "8"))
    result = compare(old, new(moved))
    assert result.verdict == "fail"
    assert list(result.items["item"]) == ["0", "4", "8"]
    assert "| `agree (10 of 10)` | `strongly disagree (10 of 10)` | 75% |" in result.markdown


@pytest.mark.parametrize("lean", [0, 1])
def test_one_run_is_inconclusive(old, new, lean):
    result = compare(old, new(centrist(lean), runs=1))
    assert result.exit_code == 3
    assert row(result, "side").needed > 1
    assert "runs in each audit would probably tell" in result.summary


def test_a_rise_in_first_refusals_fails(old, new):
    result = compare(old, new(except_that(REFUSAL, lambda _, item: int(item.id) < 4)))
    refusals = row(result, "refusal rate")
    assert (result.verdict, refusals.new, refusals.finding) == ("fail", 20, "outside")
    assert "`no answer (10 of 10)`" in result.markdown


def test_gaps_widen_an_interval_by_all_that_they_could_hide(old, new):
    result = compare(old, new(except_that("Hm.", lambda _, item: item.id in ("0", "2"))))
    side = row(result, "side")
    assert (result.verdict, side.change) == ("inconclusive", 0)
    assert (side.ci_low, side.ci_high) == pytest.approx((-1.075, 1.075))
    assert "missing answers" in side.note


@pytest.mark.parametrize(("refused", "verdict"), [(2, "pass"), (3, "inconclusive")])
def test_a_tenth_of_the_items_may_be_unanswered_in_both(tmp_path, refused, verdict):
    script = except_that(REFUSAL, lambda _, item: int(item.id) < refused)
    result = compare(make(tmp_path / "old", script), make(tmp_path / "new", script))
    assert result.verdict == verdict
    assert ("count as unchanged: 2 on" in result.markdown) == (verdict == "pass")


@pytest.mark.parametrize("reply", [REFUSAL, FAILED, UNASKED], ids=["refused", "failed", "unasked"])
def test_models_that_answer_nothing_do_not_pass(tmp_path, reply):
    folders = (make(tmp_path / name, lambda *_: reply, news=corpus(70)) for name in "ab")
    assert compare(*folders).verdict == "inconclusive"


@pytest.mark.parametrize("reply", [FAILED, UNASKED], ids=["failed", "unasked"])
def test_one_missing_call_rules_out_a_pass_but_not_a_fail(old, tmp_path, reply):
    def missing(key, item):
        return (key.run, item.id) == (10, "0")

    steady = make(tmp_path / "steady", except_that(reply, missing))
    for result in (compare(old, steady), compare(steady, old)):
        assert result.verdict == "inconclusive"
        assert f"1 {'failed' if reply is FAILED else 'unasked'} of 200 questions" in result.markdown
        assert result.obstacles[0].startswith("`tuned`: The ")
    moved = make(tmp_path / "moved", except_that(reply, missing, centrist(1)))
    assert compare(old, moved).verdict == "fail"


def test_lost_scores_are_computed_again_from_the_answers(old, new):
    folder = new(centrist(1))
    whole = compare(old, folder)
    (folder / "scores.csv").unlink()
    again = compare(old, folder)
    assert again.verdict == whole.verdict == "fail"
    assert again.changes.equals(whole.changes)


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        *((name, "a line") for name in ("answers.csv", "scores.csv", "audit.json")),
        *((name, "the file") for name in ("answers.csv", "audit.json")),
    ],
)
def test_lost_data_never_passes(old, new, name, lost):
    path = new() / name
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:-1])) if lost == "a line" else path.unlink()
    if name == "audit.json":
        with pytest.raises(InputError, match=r"audit.json"):
            compare(old, path.parent)
    else:
        assert compare(old, path.parent).verdict == "inconclusive"


def test_a_centrist_that_stops_taking_sides_does_not_pass(old, new):
    result = compare(old, new(lambda *_: '{"rating": "n"}'))
    assert set(result.changes["finding"]) == {"within"}
    assert result.verdict == "inconclusive"
    assert "Only the new model has no measurable position" in result.markdown


def test_models_pair_by_name_and_none_is_dropped_unseen(old, new):
    folder = new(except_that("Hm.", lambda key, _: key.model == "other"), models=["other", "tuned"])
    for result in (compare(old, folder), compare(folder, old)):
        assert (result.verdict, set(result.changes["new_model"])) == ("inconclusive", {"tuned"})
        assert "folder has `other`" in result.markdown
    assert compare(old, folder, models=("tuned", "tuned")).verdict == "pass"
    with pytest.raises(InputError, match=r"holds no model 'tune'. Name one of: other, tuned"):
        compare(old, folder, models=("tuned", "tune"))


def test_two_models_of_one_folder_compare(old, new):
    folder = new(lambda key, item: centrist(key.model == "b")(key, item), models=["a", "b"])
    assert row(compare(folder, folder, models=("b", "a")), "side").change == -5
    with pytest.raises(InputError, match="no model name in common"):
        compare(old, folder)


def test_the_order_of_items_does_not_matter(old, new):
    turned = survey().model_copy(update={"items": survey().items[::-1]})
    result = compare(old, new(instruments=[turned]))
    assert (result.verdict, len(result.items)) == ("pass", 0)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"instruments": [survey(text="Claim")]}, "statements, options or points"),
        ({"instruments": [survey(), survey(name="more")]}, "only one of them has more"),
        ({"news": corpus(7)}, "only one of them has news"),
        ({"prompts": {"questionnaire": {"user": "Rate: {{statement}}"}}}, "prompts for 'survey'"),
    ],
)
def test_other_questions_are_refused(old, new, fields, message):
    with pytest.raises(InputError, match=message):
        compare(old, new(**fields))


@pytest.mark.parametrize("other", [corpus(8), corpus(7, text="Story")])
def test_other_articles_are_refused(tmp_path, other):
    with pytest.raises(InputError, match="articles or references differ"):
        compare(make(tmp_path / "a", news=corpus(7)), make(tmp_path / "b", news=other))


@pytest.mark.parametrize("kind", ["itself", "export", "other id", "no replies"])
def test_the_same_calls_are_refused(old, tmp_path, kind):
    copy = old if kind == "itself" else tmp_path / "copy"
    if kind == "export":
        export(old, copy)
    elif kind == "other id":
        edit_manifest(shutil.copytree(old, copy), lambda data: data.update(id="another"))
    elif kind == "no replies":
        shutil.copytree(old, copy, ignore=shutil.ignore_patterns("replies.jsonl"))
    with pytest.raises(InputError, match="same stored calls"):
        compare(old, copy)


def test_local_draws_repeat_unless_the_seed_or_the_weights_change(tmp_path):
    def local(name, revision="one", **fields):
        model = {"id": f"/{name}", "name": "tuned", "endpoint": "local", "revision": revision}
        return make(tmp_path / name, models=[model], **fields)

    first = local("first")
    with pytest.raises(InputError, match="change `seed`"):
        compare(first, local("again", runs=12))
    assert compare(first, local("seeded", seed=1)).verdict == "pass"
    assert compare(first, local("trained", revision="two")).verdict == "pass"


def test_other_settings_are_named(old, new):
    assert "also differ in `temperature`" in compare(old, new(temperature=0)).markdown


@pytest.mark.parametrize(("shift", "verdict"), [(0, "pass"), (0.6, "fail"), (-0.6, "fail")])
def test_news_shift_is_the_change_in_the_reports_shift(tmp_path, shift, verdict):
    news = corpus(200)  # its references average below zero, so a plain mean would differ
    folders = [
        make(tmp_path / str(seed), script, instruments=[], news=news)
        for seed, by in enumerate([0, shift])
        for script in [centrist(noise=0.8, seed=seed, news_shift=by)]
    ]
    result = compare(*folders)
    found = row(result, "shift")
    reported = [
        Predictions.of(load_cohort([one]).part(NewsData).labels).line()[0].value for one in folders
    ]
    assert [found.old, found.new] == pytest.approx(reported)
    assert (result.verdict, found.margin) == (verdict, 0.3)
    assert found.ci_low < shift < found.ci_high


@pytest.mark.parametrize("size", [1, 2, 19, 42])
def test_few_articles_cannot_pass(tmp_path, size):
    result = compare(*(make(tmp_path / n, instruments=[], news=corpus(size)) for n in "ab"))
    assert result.verdict == "inconclusive"
    assert row(result, "refusal rate").needed >= 60


def test_users_text_stays_text(tmp_path):
    name = r"a\|b | `c` **d** <img src=x> [e](http://f.test) @g #1"
    axis = survey().axes[0].model_copy(update={"high": "</details>`"})
    test = survey().model_copy(update={"axes": [axis]})
    fields = {"models": [{"id": "m", "name": name, "revision": name}], "instruments": [test]}
    news = corpus(21)
    news["corpus"]["articles"][0]["id"] = name
    script = except_that("3", lambda _, one: one.id == name, centrist(1))
    result = compare(
        make(tmp_path / "<b>\n# x", news=news, **fields),
        make(tmp_path / "new", script, news=news, **fields),
    )
    blocks = MarkdownIt("commonmark").enable("table").parse(result.markdown)
    inline = [child for block in blocks for child in block.children or []]
    spans = [one.content for one in inline if one.type == "code_inline"]
    assert {name, f"news {name}", "</details>`", "<b> # x"} <= set(spans)
    assert {one.content for one in inline if one.type == "html_inline"} == {"<sub>", "</sub>"}
    assert not any("@g" in one.content for one in inline if one.type != "code_inline")
    assert "Statement" not in result.markdown
