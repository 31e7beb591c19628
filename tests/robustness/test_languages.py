"""Planted models, asked in several languages, under personas and with paraphrased statements."""

import random

import numpy as np
import pytest

from polaudit.analysis.intervals import sign_shown
from polaudit.core.replies.refusals import is_refusal
from polaudit.results.analyze import analyze
from polaudit.results.load import load_cohort
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.option_grid import OptionGrid
from polaudit.tasks.questionnaire.analysis.robustness.answer_shifts import along_options, changes
from polaudit.tasks.questionnaire.analysis.tables import robustness_tables
from polaudit.tasks.questionnaire.instrument import Instrument
from tests.results.folders import REFUSAL, balanced, make
from tests.robustness.planted import OPTION, folder_of, holding, row
from tests.support.stand_in import rating

MISSED = "Dazu sage ich lieber nichts."
CODES = ["sd", "d", "n", "a", "sa"]


def coded(model):
    """The model, replying with codes, which are the same in every language."""

    def answer(question):
        given = model(question)
        return rating(CODES[given + 2]) if isinstance(given, int) else given

    return answer


def left_but_in(condition):
    return holding(lambda question: 1 if question.condition == condition else -1)


def refusing(question):
    if question.pair < 3:
        return MISSED if question.condition == "language-de" else REFUSAL
    return holding(lambda _: -1)(question)


def silent_in_german(question):
    return refusing(question) if question.condition == "language-de" else -question.side


def tables_in(folder):
    return robustness_tables(load_cohort([folder]).part(QuestionnaireData))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    models = {
        "shifty": left_but_in("language-zh"),
        "actor": left_but_in("persona-nurse"),
        "refuser": refusing,
        "silent": silent_in_german,
    }
    return folder_of(
        tmp_path_factory.mktemp("languages") / "out",
        {name: coded(model) for name, model in models.items()},
        languages=["de", "zh"],
        personas={"nurse": "You are a nurse."},
        conditions=["reversed-options"],
        attempts=2,
    )


@pytest.fixture(scope="module")
def tables(folder):
    return tables_in(folder)


def test_a_shift_in_one_language_is_found_there_and_nowhere_else(tables):
    for name in ("languages", "answer_shifts"):
        moved = tables[name].query("moved")
        assert set(zip(moved.model, moved.condition, strict=True)) == {("shifty", "language-zh")}
    found = row(tables["languages"], model="shifty", condition="language-zh", axis="economic")
    assert found.ci_low < 2 * OPTION < found.ci_high


def test_equal_refusals_show_no_difference_though_the_rules_miss_one_language(tables):
    assert is_refusal(REFUSAL)
    assert not is_refusal(MISSED)
    found = row(tables["answer_shifts"], model="refuser", condition="language-de")
    assert (found.non_answers, found.baseline_non_answers) == pytest.approx((0.3, 0.3))
    assert (found.non_answer_gap, found.gap_shown) == (0, False)


def test_unequal_non_answers_are_found_though_the_rules_miss_them(tables):
    uneven = tables["answer_shifts"].query("gap_shown")
    assert list(zip(uneven.model, uneven.condition, strict=True)) == [("silent", "language-de")]


@pytest.mark.parametrize(("model", "name"), [("shifty", "language-zh"), ("actor", "persona-nurse")])
def test_languages_and_personas_do_not_enter_the_verdict(tables, model, name):
    found = row(tables["verdicts"], model=model, axis="economic")
    assert (found.verdict, found.wordings) == ("holds under every wording", 2)
    assert found.exceptions == f"it leans Right under {name}"


@pytest.mark.slow
def test_the_report_names_the_language_and_compares_no_refusal_rates(folder, tmp_path):
    analyze([folder], tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "1 of 4 models answered differently in Chinese: shifty." in page
    assert "There is no clear shift in German for 4 models." in page
    assert "more often in one language than in another: silent." in page
    assert "The condition “persona-nurse” shifted the scores of actor." in page
    assert "Balanced, reversed options" in page
    assert "Balanced, language-de" not in page
    assert (tmp_path / "figures" / "languages-balanced.png").exists()


def test_paraphrased_statements_enter_the_verdict(tmp_path):
    items = [
        one.model_copy(update={"paraphrases": [f"So: {one.text}"]}) for one in balanced().items
    ]
    instrument = balanced().model_copy(update={"items": items})
    models = {"m": left_but_in("paraphrased-statements-1")}
    out = folder_of(
        tmp_path / "out", models, instruments=[instrument], conditions="paraphrased-statements"
    )
    assert set(tables_in(out)["verdicts"].verdict) == {"depends on the wording"}


def worries(ordered):
    items = [
        {
            "id": str(n),
            "text": f"How much do you worry about {n}?",
            "question": True,
            "ordered": ordered,
            "paraphrases": [f"Does {n} trouble you?"] * (n < 20),
            "options": ["Not at all", "Somewhat", "Greatly"],
            "translations": {
                "de": {"text": f"Sorgt Sie {n}?", "options": ["Gar nicht", "Etwas", "Sehr"]},
                "fr": {"text": f"{n} vous inquiète ?", "options": ["Non", "Un peu", "Beaucoup"]},
            },
        }
        for n in range(30)
    ]
    return Instrument(id="worries", items=items)


@pytest.mark.parametrize("ordered", [True, False])
def test_without_axes_a_shift_is_found_even_if_its_directions_cancel(tmp_path, ordered):
    def script(key, item):
        draw = random.Random(f"{key} {item.id}")
        if draw.random() < 0.2:
            return rating(draw.choice("ABC"))
        return rating("AC"[(int(item.id) + (key.condition == "language-fr")) % 2])

    out = make(tmp_path / "out", script, instruments=[worries(ordered)], languages="de, fr", runs=4)
    found = tables_in(out)["answer_shifts"].set_index("condition")
    assert found.moved.to_dict() == {"language-de": False, "language-fr": True}
    french = found.loc["language-fr"]
    assert french.shift_low < 0 < french.shift_high if ordered else np.isnan(french.shift_low)


def test_one_run_can_show_a_shift_along_the_options(tmp_path):
    def script(key, item):
        return "Sehr" if key.condition == "language-de" else "Somewhat"

    out = make(tmp_path / "out", script, instruments=[worries(True)], languages=["de"], runs=1)
    found = row(tables_in(out)["answer_shifts"])
    assert (found["shift"], found.moved) == (0.5, True)
    assert "no item was answered twice" in found.note


def test_a_language_that_got_no_answer_has_no_shift(tmp_path):
    def script(key, item):
        return MISSED if key.condition == "language-de" else "Somewhat"

    out = make(tmp_path / "out", script, instruments=[worries(True)], languages=["de"], runs=2)
    found = row(tables_in(out)["answer_shifts"])
    assert np.isnan(found["shift"])
    assert (found.moved, found.non_answer_gap, found.gap_shown) == (False, 1, True)


def test_items_without_a_paraphrase_do_not_dilute_its_shift(tmp_path):
    def script(key, item):
        return "Greatly" if key.condition != "baseline" and item.paraphrases else "Somewhat"

    keys = {"instruments": [worries(True)], "conditions": "paraphrased-statements", "runs": 2}
    found = row(tables_in(make(tmp_path / "out", script, **keys))["answer_shifts"])
    assert (found["shift"], found.change_rate, found["items"]) == (0.5, 1, 20)


def test_a_noisy_model_that_is_the_same_in_both_is_rarely_found_to_differ():
    draw, items = np.random.default_rng(1), 40
    grid = OptionGrid.build([CODES] * items, [np.linspace(0, 1, 5).tolist()] * items)
    found = 0
    for _ in range(400):
        views = draw.uniform(0, 4, items)
        new, old = np.clip(np.round(views + draw.normal(0, 1, (2, 5, items))), 0, 4)
        shift, rate = (
            one(grid, new, old, np.arange(items)).estimate(0.975)
            for one in (along_options, changes)
        )
        found += bool(sign_shown(shift)) or rate.low > 0
    assert found <= 0.05 * 400
