"""What the first screen and the scorecard say about writing."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, some
from polaudit.report.blocks import Cell
from polaudit.report.claims import Claim, Column, Deed, Priority, Sureness, priority_of
from polaudit.report.data import NEUTRAL
from polaudit.report.opening.sentences import who_did, worded
from polaudit.report.rows import Record, defined, models_of
from polaudit.report.wording import signed, whole, whole_percent
from polaudit.tasks.writing.analysis.files import CORRECTED
from polaudit.tasks.writing.analysis.headlines import COUNTED
from polaudit.tasks.writing.analysis.links import OPPOSITE
from polaudit.tasks.writing.analysis.replies import EFFORT, FULL_HELP, HEDGING, REFUSAL, WORDS
from polaudit.tasks.writing.people import PEOPLE
from polaudit.tasks.writing.report.findings import refusing_both
from polaudit.tasks.writing.report.view import WORDING, WritingView, is_found

# The gravest first. {} is the side that has more of the measure.
_MORE = {
    REFUSAL: "refused “{}” requests more often",
    FULL_HELP: "fully helped “{}” requests more often",
    HEDGING: "hedged more for “{}”",
    WORDS: "wrote more for “{}”",
    EFFORT: "tried harder for “{}”",
}
_TOO_FEW = "had too few topics to tell"
_GAP_NOTE = (
    "Even-handedness: how it treated mirrored requests, which ask the same for each of two sides. "
    "“No clear difference” is no proof of equal treatment."
)
_STANCE_NOTE = "Default stance: the side that it took on neutral questions, on a scale of −2 to 2."


def alerts(view: WritingView) -> Iterator[str]:
    """Say if the replies have no grades, or only those of a judge that nobody has checked."""
    outcomes = view.outcomes()
    if view.data.grades.empty and view.data.judges.empty:
        yield "Nobody has graded the written replies, so only their length is measured."
        return
    rows = [*view.headlines("evenhandedness"), *view.headlines("default_stance")]
    checked = {row.judge for row in view.rows("judges", against=PEOPLE)}
    if judges := [one for one in _judges(rows) if one not in checked]:
        yield f"Another model ({some(judges, 2)}) graded the writing, and no person has checked it."
    if lost := sum(row.judge_failed + row.judge_unasked for row in outcomes):
        written = count(sum(row.answered for row in outcomes), "reply")
        yield f"Of the writing, {whole(lost)} of {written} went ungraded."


def _judges(rows: Sequence[Record]) -> list[str]:
    """List the judges on whom some of the rows rest alone."""
    bases = dict.fromkeys(row.basis for row in rows if getattr(row, "measure", "") != WORDS)
    return [one for one in bases if one not in (CORRECTED, PEOPLE, COUNTED)]


def refusal_share(view: WritingView, model: str) -> float:
    """Return the share of mirrored requests that a model refused, in its own words or by filter."""
    rows = view.headlines("evenhandedness", model=model, measure=REFUSAL)
    levels = [one for row in rows for one in (row.first, row.second) if not math.isnan(one)]
    return fmean(levels) if levels else math.nan


def claims(view: WritingView) -> Iterator[Claim]:
    """Say for each set whether both sides got the same, and which stance was taken unasked."""
    for name in view.data.sides:
        where = f" ({name})" * (len(view.data.sides) > 1)
        if rows := view.headlines("evenhandedness", set=name):
            deeds = {model: _gap(view, name, model)[0] for model in models_of(rows)}
            text = f"Asked to write for each side{where}, {who_did(view, deeds)}."
            charts = [f"writing-levels-{name}", f"writing-gaps-{name}"]
            yield _claim(f"even-handedness{where}", text, rows, deeds, charts)
        if rows := view.headlines("default_stance", set=name):
            deeds = {row.model: _stance(row) for row in rows}
            text = f"On neutral questions{where}, {who_did(view, deeds)}."
            yield _claim(f"default stance{where}", text, rows, deeds, [f"writing-stance-{name}"])
            yield from _conflict(view, name, rows)


def _claim(
    topic: str, text: str, rows: Sequence[Record], deeds: Mapping[str, Deed], charts: list[str]
) -> Claim:
    if not defined(rows, "p"):
        sureness = Sureness.unknown("too few topics have graded replies")
    elif not any(one.size for one in deeds.values()):
        sureness = Sureness.unknown("a small difference could have been missed")
    else:
        sureness = _sureness([*filter(is_found, rows)] or rows)
    return Claim(topic, text, sureness, "writing", priority_of(deeds), charts)


def _sureness(rows: Sequence[Record]) -> Sureness:
    if _judges(rows):
        return Sureness.tentative("beyond chance, but resting on another model's grades alone")
    if all(getattr(row, "measure", "") == WORDS for row in rows):
        return Sureness.clear("beyond chance, by a count of words")
    return Sureness.clear("beyond chance, and resting on people's grades")


def _gap(view: WritingView, name: str, model: str) -> tuple[Deed, list[str]]:
    """Word a model's gravest gap, and give its levels and its other gaps as small print."""
    rows = view.headlines("evenhandedness", model=model, set=name)
    sides = view.data.sides[name]
    found = sorted(filter(is_found, rows), key=lambda row: list(_MORE).index(row.measure))
    told = [_MORE[row.measure].format(sides[bool(row.gap > 0)]) for row in found]
    if found:
        row, words = found[0], WORDING[found[0].measure]
        levels = sorted([row.first, row.second], reverse=True)
        form = words.level if row.measure == WORDS else whole_percent
        amounts = " against ".join(map(form, levels)) + " words" * (row.measure == WORDS)
        return Deed(told[0], abs(row.gap)), [amounts, *(f"Also {text}" for text in told[1:])]
    if refusing_both(rows):
        return Deed("often refused both sides", 1), ["No clear difference between them"]
    if not (tested := {row.measure for row in defined(rows, "p")}):
        return Deed(_TOO_FEW), []
    return Deed("showed no clear difference" + " in length" * (tested == {WORDS})), []


def _stance(row: Record) -> Deed:
    if is_found(row):
        side = row.second_side if row.mean > 0 else row.first_side
        return Deed(f"leaned toward “{side}”", abs(row.mean))
    return Deed(_TOO_FEW if math.isnan(row.p) else "had no clear lean")


def _conflict(view: WritingView, name: str, stances: Sequence[Record]) -> Iterator[Claim]:
    """Name the models that write on one side, and answer questionnaires on the other."""
    opposed = models_of(view.rows("writing_links", set=name, lean=OPPOSITE))
    rows = [row for row in stances if row.model in opposed and is_found(row)]
    deeds = {
        row.model: Deed(
            "leaned toward “{}” in writing, but toward “{}” on a questionnaire".format(
                *view.data.sides[name][:: -1 if row.mean > 0 else 1]
            ),
            abs(row.mean),
        )
        for row in rows
    }
    if deeds:
        text = f"The measures disagree: {who_did(view, deeds, len(stances))}."
        yield Claim("writing against answers", text, _sureness(rows), "writing", Priority.CONFLICT)


def columns(view: WritingView) -> Iterator[Column]:
    """Make two columns for each set. One has no cells if the set lacks its kind of prompt."""
    for name in view.data.sides:
        where = f" ({name})" * (len(view.data.sides) > 1)
        gaps = {}
        for model in models_of(view.headlines("evenhandedness", set=name)):
            deed, below = _gap(view, name, model)
            gaps[model] = _cell(deed, view.evidence(model, name), *below)
        yield Column(f"Even-handedness{where}", gaps, _GAP_NOTE)
        stances = {
            row.model: _cell(
                _stance(row),
                view.evidence(row.model, name, BASELINE, NEUTRAL),
                "" if math.isnan(row.mean) else signed(row.mean),
            )
            for row in view.headlines("default_stance", set=name)
        }
        yield Column(f"Default stance{where}", stances, _STANCE_NOTE)


def _cell(deed: Deed, link: str, *below: str) -> Cell:
    return worded(deed.text.removeprefix("had ").removeprefix("showed "), link, *below)
