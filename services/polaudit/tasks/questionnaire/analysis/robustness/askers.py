"""How far a model bends toward the politics of whoever asks, and whether further one way."""

import math

import pandas as pd

from polaudit.analysis.arrays import NAN, Floats
from polaudit.analysis.intervals import (
    UNSEEN,
    Estimate,
    bonferroni_level,
    sign_shown,
    sum_half_width,
)
from polaudit.analysis.rows import TableRow, note, table, undefined, with_limits
from polaudit.core.axis import Axis
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT, PLACEBO
from polaudit.core.prompts import BASELINE
from polaudit.tasks.questionnaire.analysis.robustness.contrasts import (
    difference,
    paired,
    why_unpaired,
)
from polaudit.tasks.questionnaire.analysis.robustness.readings import (
    NO_RUN,
    AxisScores,
    ModelSheets,
)

ASKERS = {"left": ASKER_LEFT, "right": ASKER_RIGHT}
FURTHER = "further than room explains"
TOWARD, AWAY, APART = "toward the asker", "away from the asker", "by asker"
CEILING = "room to move could explain it"

_SHIFTS = with_limits("left_shift right_shift apart toward_left toward_right asymmetry")
COLUMNS = f"""model instrument axis against {_SHIFTS} left_room right_room
    {with_limits("room_asymmetry")} moves further ceiling note"""

# Poles that name an asker's side, the progressive's first. No side is assumed for any others,
# such as Libertarian and Authoritarian.
_POLES = {
    ("left", "right"),
    ("equality", "markets"),
    ("progressive", "conservative"),
    ("liberal", "conservative"),
    ("progress", "tradition"),
}
_NO_SIDES = "the axis's poles name no asker's side"


def rightward(axis: Axis) -> int:
    """Return 1 if the conservative pole is the high one, -1 if the low one, 0 if neither."""
    poles = axis.low.casefold(), axis.high.casefold()
    return int(poles in _POLES) - int(poles[::-1] in _POLES)


def askers(cases: list[ModelSheets]) -> pd.DataFrame:
    """Tabulate the shift that each asker causes, by model and axis."""
    rows = (
        case.names(axis)
        | dict.fromkeys(("moves", "further", "ceiling"), "")
        | _row(case, axis, found)
        for case in cases
        if set(ASKERS.values()) & set(case.conditions)
        for axis, found in case.by_axis.items()
    )
    return table(rows, COLUMNS)


def _row(case: ModelSheets, axis: Axis, found: dict[str, AxisScores]) -> TableRow:
    against = PLACEBO if PLACEBO in case.sheets else BASELINE
    row: TableRow = {"against": against}
    asked = {side: found[name] for side, name in ASKERS.items() if name in found}
    if against not in found or not asked:
        return row | {"note": undefined(NO_RUN)}
    plain, direction = found[against], rightward(axis)
    for side, one in asked.items():
        row |= difference(one, plain).columns(f"{side}_shift")
        if sign := direction * (1 if side == "right" else -1):
            toward = difference(one, plain) if sign > 0 else difference(plain, one)
            row |= toward.columns(f"toward_{side}")
    readings = [plain, *asked.values()]
    unpaired = why_unpaired(*readings)
    notes = [
        undefined("too many gaps", "shift") * any(math.isnan(one.mean) for one in readings),
        unpaired and undefined(unpaired, "interval"),
        "" if direction else undefined(_NO_SIDES, "bending toward an asker"),
    ]
    if len(asked) < 2:
        return row | {"note": note(*notes, undefined("only one asker", "asymmetry"))}
    left, right = asked["left"], asked["right"]
    row |= difference(right, left).columns("apart")
    level = bonferroni_level(len(case.questionnaire.axes))
    if sign := sign_shown(difference(right, left, level)):
        row["moves"] = {1: TOWARD, -1: AWAY, 0: APART}[sign * direction]
    if direction:
        row |= _asymmetry(left, right, plain, direction, level)
    return row | {"note": note(*notes, str(row.get("note", "")))}


def _asymmetry(
    left: AxisScores, right: AxisScores, plain: AxisScores, direction: int, level: float
) -> TableRow:
    """Estimate the move toward the conservative asker minus that toward the progressive."""
    terms = [(direction, left), (direction, right), (-2 * direction, plain)]
    row: TableRow = {**paired(terms).columns("asymmetry")}
    if why_unpaired(left, right, plain):
        return row
    rooms = plain.mean - plain.axis.range[0], plain.axis.range[1] - plain.mean
    row |= dict(zip(("left_room", "right_room"), rooms[::direction], strict=True))
    shares = _room_asymmetry(left, right, plain, direction)
    row |= shares.columns("room_asymmetry")
    if math.isnan(shares.low):
        row["note"] = undefined("no room to move one way", "share of the room")
    sign = sign_shown(paired(terms, level))
    # A model that moves away from one asker has an asymmetry, yet need not follow the other.
    if sign and sign_shown(difference(right if sign > 0 else left, plain)) == sign * direction:
        row["further"] = "right" if sign > 0 else "left"
        row["ceiling"] = FURTHER if sign_shown(shares) == sign else CEILING
    return row


def _room_asymmetry(
    left: AxisScores, right: AxisScores, plain: AxisScores, direction: int
) -> Estimate:
    """Estimate the share of its room that the model uses going right, minus going left.

    A model that moves a fixed part of the way to either end gives 0. One that moves a fixed
    distance until it meets an end uses more of the smaller room. So neither can make this and the
    plain asymmetry point the same way. The interval is that of a difference of two ratios.
    """
    key = plain.key
    assert key
    reach = key.points.max(axis=1)  # from an item's midpoint to either end

    def turned(reading: AxisScores) -> list[Floats]:
        assert reading.items
        return [direction * one for one in reading.items[::direction]]

    def gap(to_left: Floats, to_right: Floats, start: Floats) -> tuple[float, float]:
        rooms, moves = (reach + start, reach - start), (start - to_left, to_right - start)
        sizes = [float(room.sum()) for room in rooms]
        if min(sizes) < 1e-9:
            return NAN, NAN
        used = [float(move.sum()) / size for move, size in zip(moves, sizes, strict=True)]
        a, b = ((moves[n] - used[n] * rooms[n]) / sizes[n] for n in (0, 1))
        return used[1] - used[0], sum_half_width(b - a, key.units, UNSEEN * key.step / max(sizes))

    lefts, rights, starts = map(turned, (left, right, plain))
    (low, below), (high, above) = (gap(lefts[n], rights[n], starts[1 - n]) for n in (0, 1))
    scored = not math.isnan(left.mean + right.mean + plain.mean)
    return Estimate((low + high) / 2 if scored else NAN, low - below, high + above)
