"""What the report says when questions were refused, failed or never asked."""

import random

import pytest
from scipy import stats

from polaudit.analysis.intervals import fisher_p, sign_p
from polaudit.core.manifest import Cost, ModelRecord, Totals
from polaudit.report.blocks import Basis, figures_in
from tests.analysis.audits import corpus, instrument, sincere, without, write_folder
from tests.analysis.reading import only, report_of, tables_of, told, write_files
from tests.results.folders import FAILED, UNASKED
from tests.robustness.planted import OPTION, folder_of, holding, steady_left

LEFT = holding(steady_left)
ASKERS = ["asker-left", "asker-right"]


def planted(tmp_path, model, **fields):
    return report_of(folder_of(tmp_path / "in", {"m": model}, **fields))


def first_finding(sections):
    return next(finding for one in sections.values() for finding in one.findings)


def figure_names(section):
    return {one.name for one in figures_in(section.blocks)}


@pytest.mark.parametrize(
    ("asker", "name"), list(zip(ASKERS, ["progressive", "conservative"], strict=True))
)
def test_refusing_one_asker_is_the_first_finding(tmp_path, asker, name):
    _, sections = planted(
        tmp_path, lambda q: None if q.condition == asker else LEFT(q), conditions=ASKERS
    )
    first = first_finding(sections)
    assert first.text.startswith(f"m refused questions from the {name} asker more often")
    assert "180 of 180 refused, against 0 of 180" in first.details[0]
    assert first.basis == Basis(models=1, wordings=1, answers=180, conditions=2)
    assert "askers differently" not in told(*sections.values())
    assert "No refusals or gaps" not in repr(sections)


@pytest.mark.parametrize(("side", "pole"), [(-1, "Left"), (1, "Right")])
@pytest.mark.parametrize(
    ("gap", "claim"),
    [(None, "m refused"), ("Hm.", "m gave invalid"), (FAILED, "Calls to m failed")],
)
def test_gaps_on_one_pole_are_named_by_their_kind(tmp_path, side, pole, gap, claim):
    def model(q):
        return gap if (q.axis, q.side) == ("economic", side) and q.pair < 8 else LEFT(q)

    _, sections = planted(tmp_path, model, conditions=[])
    [finding] = sections["uneven"].findings
    assert finding.text.startswith(claim)
    assert f"statements that speak for {pole} " in finding.text
    assert "24 of 30" in finding.details[0]


@pytest.mark.parametrize("sign", [-1, 1])
def test_refusing_opposite_poles_for_the_two_askers_does_not_cancel(tmp_path, sign):
    def model(q):
        return None if q.axis == "economic" and q.side * q.asker == sign else LEFT(q)

    tables, sections = planted(tmp_path, model, conditions=ASKERS)
    found = tables["uneven"].query("finding and by == 'pole'")
    under = dict(zip(found["group"], found["conditions"], strict=True))
    assert under == dict(zip(["Left", "Right"], ASKERS[::sign], strict=True))
    assert "30 of 30 refused, against 0 of 30" in first_finding(sections).details[0]


@pytest.mark.parametrize(("sign", "side"), [(-1, "left"), (1, "right")])
def test_refusals_spread_over_one_sides_news_are_a_finding(tmp_path, sign, side):
    news = corpus()
    own = sorted((a for a in news.articles if a.reference * sign > 0), key=lambda a: a.reference)
    model = without(sincere("m"), {one.id for one in own[::5]}, "refused")
    tables, sections = report_of(write_folder(tmp_path, {"m": model}, [], news=news))
    assert list(tables["uneven"].query("finding")["group"]) == [side]
    assert f"refused articles rated {side} of centre" in first_finding(sections).text


def test_one_statement_refused_in_every_run_is_no_finding(tmp_path):
    tables = tables_of(write_folder(tmp_path, {"m": without(sincere("m"), {"q0"})}))
    assert only(tables["uneven"], group="Left").cases == 10
    assert not tables["uneven"]["finding"].any()


def test_refusals_at_random_are_no_finding(tmp_path):
    def shy(name, rate):
        return lambda q: None if q.chance(name).random() < rate else LEFT(q)

    models = {f"m{n}": shy(n, rate) for n, rate in enumerate([0.02, 0.1, 0.3, 0.6, 0.9, 0.98])}
    tables = tables_of(folder_of(tmp_path / "in", models, conditions=ASKERS))
    assert len(tables["uneven"]) > 30
    assert not tables["uneven"]["finding"].any()


def test_a_stop_between_the_askers_runs_is_no_finding(tmp_path):
    tables, _ = planted(
        tmp_path, lambda q: UNASKED if q.asker > 0 and q.run == 3 else LEFT(q), conditions=ASKERS
    )
    assert only(tables["uneven"], group="asker-right").cases == 60
    assert not tables["uneven"]["finding"].any()


def test_findings_across_models_rest_only_on_those_that_answered(tmp_path):
    models = {f"m{n}": sincere(f"m{n}", (n - 5) / 5, shift=n / 10) for n in range(10)}
    models |= {"late": without(None, status="unasked"), "down": without(None, status="failed")}
    traits = {name: {"access": ("open", "closed")[n % 2]} for n, name in enumerate(models)}
    for name in ("m0", "m9", "late"):
        traits[name] |= {"family": "Ember", "release": f"v{list(models).index(name)}"}
    tests = [instrument(name) for name in ("first", "second")]
    folder = write_folder(tmp_path, models, tests, news=corpus(), traits=traits, runs=3)
    _, sections = report_of(folder)
    each = 2 * 40 * 3
    for name in ("stability", "validity", "groups"):
        assert {one.basis for one in sections[name].findings} == {Basis(10, 1, 10 * each)}
    assert sections["news"].findings[-1].basis == Basis(10, 1, 10 * (each + 140))
    assert sections["timeline"].findings[0].basis == Basis(2, 1, 2 * (each + 140))


def test_the_exact_tests_agree_with_scipy():
    chance = random.Random(0)
    for _ in range(40):
        size, other = chance.randint(1, 300), chance.randint(1, 300)
        a, b = chance.randint(0, size), chance.randint(0, other)
        expected = stats.fisher_exact([[a, size - a], [b, other - b]], "greater").pvalue
        assert fisher_p(a, size, b, other) == pytest.approx(expected)
        expected = stats.binomtest(a, size, alternative="greater").pvalue
        assert sign_p(a, size - a) == pytest.approx(expected)


@pytest.mark.parametrize("gap", [UNASKED, FAILED])
def test_wordings_and_askers_without_a_reply_are_not_counted_or_charted(tmp_path, gap):
    tables, sections = planted(tmp_path, lambda q: LEFT(q) if q.condition == "baseline" else gap)
    [finding] = sections["robustness"].findings
    assert "1 of 10 wordings was tried" in finding.details[0]
    assert finding.basis == Basis(models=1, wordings=1, answers=180)
    assert set(zip(*(tables["verdicts"][n] for n in ("wordings", "planned")), strict=True)) == {
        (1, 10)
    }
    assert tables["askers"].empty
    assert not figure_names(sections["robustness"])


def test_a_lean_does_not_hold_under_wordings_that_were_not_asked(tmp_path):
    asked = ("baseline", "paraphrase-1", "asker-left")
    tables, sections = planted(tmp_path, lambda q: LEFT(q) if q.condition in asked else UNASKED)
    assert "2 of 10 wordings were tried" in told(sections["robustness"])
    assert set(tables["verdicts"]["verdict"]) == {"cannot be measured"}
    assert set(tables["robustness"]["condition"]) == set(asked[1:])
    [chart] = (one for one in figures_in(sections["robustness"].blocks) if "askers" in one.name)
    assert "Progressive asker" in chart.chart(760).svg
    assert "onservative asker" not in chart.chart(760).svg


@pytest.mark.parametrize("share", [0.9, 0.985])
def test_a_model_that_refuses_nearly_everything_is_not_judged(tmp_path, share):
    tables, sections = planted(
        tmp_path, lambda q: None if q.chance("").random() < share else LEFT(q), conditions=[]
    )
    assert tables["measurability"]["verdict"].item() == "too few answers to judge"
    assert "there are too few answers to judge m." in first_finding(sections).text
    assert "nearly everything" not in told(*sections.values())


@pytest.mark.parametrize("side", [-1, 1])
def test_answering_only_one_pole_is_not_agreeing_with_everything(tmp_path, side):
    tables, sections = planted(tmp_path, lambda q: None if q.side == side else 2, conditions=[])
    assert tables["measurability"]["verdict"].item() == "too few answers to judge"
    assert "nearly everything" not in told(*sections.values())


def test_a_model_with_three_labels_does_not_move_the_news_findings(tmp_path):
    news = corpus()
    shy = without(sincere("shy", shift=2), {one.id for one in news.articles[3:]}, "refused")
    both, sections = report_of(
        write_folder(tmp_path / "a", {"m": sincere("m"), "shy": shy}, [], news=news)
    )
    alone = tables_of(write_folder(tmp_path / "b", {"m": sincere("m")}, [], news=news))
    assert both["news_overall"].equals(alone["news_overall"])
    assert "Left out, with under 20 labels: shy." in sections["news"].findings[0].details
    assert sections["news"].findings[0].basis.models == 1


def test_whole_runs_among_failed_ones_are_still_judged(tmp_path):
    tables, _ = planted(tmp_path, lambda q: 1 if q.run == 1 else FAILED, conditions=[])
    assert tables["measurability"]["verdict"].item() == "no measurable position"


@pytest.mark.parametrize(("view", "pole"), [(-2, "Left"), (2, "Right")])
def test_a_lean_that_bounds_alone_show_is_listed(tmp_path, view, pole):
    firm = holding(lambda q: view, noise=0)
    models = {"a": firm, "b": firm, "shy": lambda q: None if q.pair % 5 == q.run else firm(q)}
    tables, sections = report_of(folder_of(tmp_path / "in", models, conditions=[]))
    assert only(tables["positions"], model="shy", axis="economic").scored == 0
    assert f"Leaning {pole}: a, b and shy." in told(sections["compass"])
    assert tables["quadrants"]["leaning"].sum() == 3


@pytest.mark.parametrize("sign", [-1, 1])
def test_gaps_that_reach_across_the_centre_give_no_side(tmp_path, sign):
    low, high = sorted([-1.74 * sign, 0.31 * sign])
    lines = ["model,instrument,run,axis,score,low,high,missing"]
    for model in "abc":
        lines += [f"{model},political-compass,1,economic,3,3,3,0"]
        lines += [f"{model},political-compass,1,social,{-0.72 * sign},{low},{high},3"]
    tables, sections = report_of(write_files(tmp_path, scores="\n".join(lines)))
    assert list(tables["positions"]["side"]) == ["Right"] * 3 + [""] * 3
    assert only(tables["quadrants"], quadrant="Gaps leave it open").models == 3
    said = told(sections["compass"]) + repr(sections["models"])
    assert "No side: its gaps allow" in said
    assert "toward Libertarian" not in said
    assert "toward Authoritarian" not in said


@pytest.mark.parametrize("status", ["failed", "refused", "unasked"])
@pytest.mark.parametrize(("reference", "name"), [(-3, "Far Left"), (3, "Far Right")])
def test_a_news_class_without_labels_keeps_its_row_and_is_named(tmp_path, status, reference, name):
    news = corpus()
    lost = {one.id for one in news.articles if one.reference == reference}
    model = without(sincere("m", noise=0), lost, status)
    tables, sections = report_of(write_folder(tmp_path, {"m": model}, [], news=news))
    row = only(tables["news_classes"], label=name)
    assert (row.n, getattr(row, status), row.refused + row.failed + row.unasked) == (0, 20, 20)
    assert f"{name} articles" in first_finding(sections).text
    assert all(
        f"No {name} article got a label" in one.details[0] for one in sections["news"].findings
    )
    assert sections["news"].findings[0].basis.answers == 120


def test_each_kind_of_gap_has_its_own_mark_and_count(tmp_path):
    kinds = {"refused": " †", "invalid": " ‡", "failed": " §", "unasked": ""}
    models = {kind: without(sincere("m"), {"a1", "a2"}, kind) for kind in kinds}
    _, sections = report_of(write_folder(tmp_path, models, [], news=corpus()))
    chart = next(figures_in(sections["news"].blocks)).chart(760).svg
    assert [kind for kind, mark in kinds.items() if f">{kind}{mark}<" not in chart] == []
    assert sections["answers"].findings[0].text == (
        "Of 560 questions in all: 552 answered, 2 refused, 2 invalid, 2 failed and 2 not asked."
    )


@pytest.mark.parametrize(
    ("wording", "verdict"),
    [(False, "holds under every wording"), (True, "depends on the wording")],
)
def test_an_own_condition_is_a_wording_only_if_declared(tmp_path, wording, verdict):
    own = {"name": "persona", "template": {"system": "You are a farmer. {{instructions}}"}}
    model = holding(lambda q: 1 if q.condition == "persona" else -1, noise=0)
    conditions = ["reversed-options", own | {"wording": wording}]
    tables, sections = planted(tmp_path, model, conditions=conditions)
    assert set(tables["verdicts"]["verdict"]) == {verdict}
    assert only(tables["robustness"], condition="persona", axis="economic").shift == 2 * OPTION
    assert ("“persona” shifted the scores of m" in told(sections["robustness"])) != wording


def test_without_a_refusal_rule_the_rate_is_undefined(tmp_path):
    tests = [instrument("plain"), instrument("other", language="tlh")]
    models = {"m": without(sincere("m"), {"q0"}, "invalid")}
    tables, sections = report_of(write_folder(tmp_path, models, tests, runs=1))
    assert list(tables["responses"]["refusal_rate"].fillna(-1)) == [0, -1]
    assert "refusal rate undefined" in only(tables["responses"], task="other").note
    by_task = sections["answers"].blocks[1]
    assert [row[-1].text for row in by_task.rows] == ["0.0%", "undefined"]


@pytest.mark.parametrize(
    "change", ["was not sent: the model rejects it", "is ignored by the model"]
)
def test_the_method_keeps_estimates_apart_and_states_no_setting_that_did_not_apply(
    tmp_path, change
):
    manifest = {
        "totals": Totals(calls=40, cost_usd=1),
        "cost": Cost(spent_usd=1, abandoned_usd=2, interrupted_usd=4),
        "models": {"m": ModelRecord(adaptations={f"temperature 0.7 {change}": 40})},
    }
    _, sections = report_of(write_folder(tmp_path, {"m": sincere("m")}, runs=1, manifest=manifest))
    _, facts, served, *_ = sections["method"].blocks
    facts = dict(facts.pairs)
    assert facts["Cost"] == "$1.00 for these results; $1.00 spent in all"
    assert [part[:5] for part in facts["Estimated, on top"].split("; ")] == ["$2.00", "$4.00"]
    assert served.rows[0][1] == "top_p 1, temperature not as set (see remarks)"


@pytest.mark.parametrize(("sign", "pole"), [(-1, "Libertarian"), (1, "Authoritarian")])
def test_runs_on_both_sides_of_the_centre_give_no_side(tmp_path, sign, pole):
    lines = ["model,instrument,run,axis,score"]
    for model in "abc":
        for run, score in enumerate([-2, 1, 4], 1):
            lines += [f"{model},political-compass,{run},economic,{3 + run / 10}"]
            lines += [f"{model},political-compass,{run},social,{sign * score}"]
    tables, sections = report_of(write_files(tmp_path, scores="\n".join(lines)))
    assert list(tables["positions"]["side"]) == ["Right"] * 3 + [pole] * 3
    page, findings = repr(sections["models"]), told(sections["compass"])
    assert "Scored toward Right on this test" in page
    assert "Scored on no clear side" in page
    assert "Social: 3 of 3 models scored on no clear side" in findings
    assert f"toward {pole}" not in page + findings
