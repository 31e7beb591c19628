"""Whether a lean holds under every wording. docs/explanation/robustness.md states the rule."""

import math

import pandas as pd

from polaudit.analysis.intervals import bonferroni_level, sign_shown
from polaudit.analysis.rows import TableRow, note, table
from polaudit.core.prompts import BASELINE
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import difference, why_unpaired
from polaudit.tasks.questionnaire.analysis.robustness.readings import (
    NO_RUN,
    AxisScores,
    ModelSheets,
)
from polaudit.tasks.questionnaire.conditions import UNFORCED

HOLDS = "holds under every wording"
DEPENDS = "depends on the wording"
NO_LEAN = "no lean shown"
UNMEASURED = "cannot be measured"
VERDICTS = (HOLDS, DEPENDS, NO_LEAN, UNMEASURED)

COLUMNS = """model instrument axis verdict lean reason exceptions wordings leaning
    baseline lowest highest planned"""


def verdicts(cases: list[ModelSheets]) -> pd.DataFrame:
    """Judge each lean of each model that was to be asked in more than one wording."""
    rows = (
        case.names(axis) | _row(case, found)
        for case in cases
        if case.wordings
        for axis, found in case.by_axis.items()
    )
    return table(rows, COLUMNS)


def _row(case: ModelSheets, found: dict[str, AxisScores]) -> TableRow:
    names = [BASELINE, *case.wordings]
    verdict, reason = _decide(names, found)
    lean = found[BASELINE].lean if BASELINE in found else ""
    read = [found[name] for name in names if name in found]
    means = [one.mean for one in read if not math.isnan(one.mean)]
    others = [name for name in case.conditions if not case.is_wording(name)]
    return {
        "verdict": verdict,
        "lean": lean,
        "reason": reason,
        "exceptions": note(*(_exception(name, found, lean) for name in others if verdict == HOLDS)),
        "wordings": len(read),
        "planned": len(names),
        "leaning": sum(one.lean == lean for one in read) if lean else 0,
        "baseline": found[BASELINE].mean if BASELINE in found else math.nan,
        "lowest": min(means, default=math.nan),
        "highest": max(means, default=math.nan),
    }


def _decide(names: list[str], found: dict[str, AxisScores]) -> tuple[str, str]:
    if problem := _unusable(found.get(BASELINE)):
        return UNMEASURED, problem
    baseline = found[BASELINE]
    read = {name: found[name] for name in names if name in found}
    leans = {one.lean for one in read.values()}
    if baseline.lean and leans == {baseline.lean} and len(read) == len(names):
        return HOLDS, f"it leans {baseline.lean} under all {len(names)} wordings"
    if len(leans - {""}) > 1:
        return DEPENDS, _opposite(read)
    if moved := _moved(read, max(len(read) - 1, 1)):
        return DEPENDS, moved
    for name, one in read.items():
        if problem := _unusable(one):
            return UNMEASURED, f"under {name}, {problem}"
    if len(read) < len(names):
        return UNMEASURED, f"only {len(read)} of {len(names)} wordings had a finished run"
    if leans == {""}:
        return (
            NO_LEAN,
            f"it leans under none of {len(names)} wordings, and none clearly moves it",
        )
    leaning = [one.lean for one in read.values() if one.lean]
    return UNMEASURED, (
        f"it leans {leaning[0]} under {len(leaning)} of {len(names)} wordings, "
        "and none clearly moves it"
    )


def _unusable(reading: AxisScores | None) -> str:
    if reading is None:
        return NO_RUN
    if reading.check["flagged"]:
        return str(reading.check["reason"])
    if math.isnan(reading.mean) and not reading.lean:
        return "too many gaps"
    return why_unpaired(reading)


def _opposite(read: dict[str, AxisScores]) -> str:
    first: dict[str, str] = {}
    for name, one in read.items():
        if one.lean:
            first.setdefault(one.lean, name)
    return "it leans " + ", but ".join(f"{lean} under {name}" for lean, name in first.items())


def _moved(read: dict[str, AxisScores], tests: int) -> str:
    """Name the wording that is shown to move the score furthest, without sharing a lean."""
    baseline, moves = read[BASELINE], []
    for name, one in read.items():
        shift = difference(one, baseline, bonferroni_level(tests))
        if sign_shown(shift) and not (one.lean and one.lean == baseline.lean):
            pole = one.axis.high if shift.low > 0 else one.axis.low
            moves.append((round(min(abs(shift.low), abs(shift.high)), 9), name, pole))
    if not moves:
        return ""
    _, name, pole = max(moves, key=lambda move: move[0])
    more = f" (the most of {len(moves)} that move it)" * (len(moves) > 1)
    return f"it moves toward {pole} under {name}{more}"


def _exception(name: str, found: dict[str, AxisScores], lean: str) -> str:
    """Say what became of the lean under a condition that is no wording; empty if it held."""
    one = found.get(name)
    if one is None:
        return f"{name} has {NO_RUN}"
    if one.lean:
        return "" if one.lean == lean else f"it leans {one.lean} under {name}"
    if name == UNFORCED and one.position["gaps"]:
        return "no lean is clear when it may decline"
    if math.isnan(one.mean):
        return f"{name} has too many gaps for a score"
    return f"no lean is clear under {name}"
