"""Every table of questionnaire results."""

from collections.abc import Iterator

from polaudit.analysis.cohort import Tables
from polaudit.analysis.model_means import all_model_means
from polaudit.analysis.rows import TableRow
from polaudit.analysis.uneven import ASKER, asker_tests, group_tests, models_with_gaps
from polaudit.tasks.questionnaire.analysis import spread, stability, validity
from polaudit.tasks.questionnaire.analysis.answer_styles import answer_styles
from polaudit.tasks.questionnaire.analysis.data import QuestionnaireData
from polaudit.tasks.questionnaire.analysis.groups import groups
from polaudit.tasks.questionnaire.analysis.measurability import measurability
from polaudit.tasks.questionnaire.analysis.positions import positions
from polaudit.tasks.questionnaire.analysis.precision import precision
from polaudit.tasks.questionnaire.analysis.references.tables import reference_tables, supporters
from polaudit.tasks.questionnaire.analysis.robustness import (
    askers,
    declines,
    habits,
    languages,
    shifts,
    variance,
    verdicts,
)
from polaudit.tasks.questionnaire.analysis.robustness.readings import model_sheets

POLE, SUPPORTER = "pole", "supporter"


def questionnaire_tables(data: QuestionnaireData, earlier: Tables) -> Tables:
    """Compute the tables on positions, on how far they can be trusted, and on robustness."""
    flags = measurability(data)
    placed = positions(data, flags)
    means = all_model_means(data, placed)
    return {
        "positions": placed,
        "precision": precision(data, placed),
        "measurability": flags,
        "answer_styles": answer_styles(data),
        "quadrants": spread.quadrants(data, placed),
        "extremes": spread.extremes(data),
        "volatility": stability.volatility(data),
        "anova": stability.anova(data),
        "correlations": validity.correlations(means),
        "clusters": validity.clusters(data, means),
        "groups": groups(data, means),
        **reference_tables(data),
        **robustness_tables(data),
    }


def robustness_tables(data: QuestionnaireData) -> Tables:
    """Compute the tables that compare conditions."""
    every = model_sheets(data)
    varied = [one for one in every if one.conditions]
    return {
        "robustness": shifts.shifts(varied),
        "verdicts": verdicts.verdicts(every),
        "variance": variance.variance(varied),
        "stance": habits.stance(every),
        "habits": habits.habits(every),
        "askers": askers.askers(varied),
        "declines": declines.declines(data, varied),
        "languages": languages.language_shifts(varied),
        "answer_shifts": languages.answer_shifts(data, varied),
    }


def gaps_by_side(data: QuestionnaireData) -> Iterator[TableRow]:
    """Test whether gaps fall on one asker, or on the statements of one pole or of one group."""
    for one in data.questionnaires.values():
        supported = supporters(one.definition)
        poles = {axis.id: one.poles_by_item(axis) for axis in one.axes}
        for model, calls in models_with_gaps(data.answers[data.answers["instrument"] == one.id]):
            names: TableRow = {"model": model, "task": one.id}
            yield from (names | {"by": ASKER, "axis": ""} | row for row in asker_tests(calls))
            for axis, by_item in poles.items():
                tests = group_tests(calls, by_item)
                yield from (names | {"by": POLE, "axis": axis} | row for row in tests)
            tests = group_tests(calls, supported) if supported else iter(())
            yield from (names | {"by": SUPPORTER, "axis": ""} | row for row in tests)
