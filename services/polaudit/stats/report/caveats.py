"""The small print beside a figure: gaps, refusals, and the models that it leaves out."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from polaudit.core.prompts import BASELINE
from polaudit.stats.analysis.responses import STATUSES
from polaudit.stats.report.blocks import Caveat
from polaudit.stats.report.results import Record, Results
from polaudit.stats.report.wording import capital, count, listing, percent, sentence, whole

GAP_MARK = "†"
GAP_FOOTNOTE = f"{GAP_MARK} Some questions got no usable answer."


def gaps(results: Results, tasks: Iterable[str]) -> list[Caveat]:
    """Refusals and missing answers in the baseline of the given instruments, or of `news`."""
    totals: dict[str, Counter[str]] = {}
    unknown = []
    for task in (tasks := list(tasks)):
        counted = results.rows("responses", task=task, condition=BASELINE)
        for row in counted:
            names = (*STATUSES, "questions", "first_replies", "first_refused")
            totals.setdefault(row.model, Counter()).update({n: getattr(row, n) for n in names})
        scored = {row.model for row in results.rows("positions", instrument=task)}
        if scored - {row.model for row in counted}:
            unknown.append(results.title(task))
    items = [f"{model} ({text})" for model, one in totals.items() if (text := _gaps(one))]
    caveats = [Caveat(f"Gaps or refusals, in {count(len(items), 'model')}", items)] if items else []
    if unknown:
        return [*caveats, Caveat(f"The data does not record refusals for {listing(unknown)}.")]
    return caveats or [Caveat("No refusals or gaps.")] * bool(totals)


def _gaps(counts: Counter[str]) -> str:
    parts = []
    if kinds := [f"{whole(counts[one])} {one}" for one in STATUSES[1:] if counts[one]]:
        parts.append(f"{listing(kinds)} of {whole(counts['questions'])}")
    if counts["first_refused"]:
        parts.append(
            f"{percent(counts['first_refused'] / counts['first_replies'])} refused at first"
        )
    return ", ".join(parts)


def marked_label(results: Results, model: str, task: str) -> str:
    """The model's name for a chart, with a dagger if the task's answers have gaps."""
    row = results.row("responses", model=model, task=task, condition=BASELINE)
    has_gaps = row is not None and row.answered < row.questions
    positions = results.rows("positions", model=model, instrument=task)
    has_gaps |= any(one.gaps or one.scored < one.runs for one in positions)
    return results.label(model) + (f" {GAP_MARK}" if has_gaps else "")


def gap_footnotes(labels: Iterable[str]) -> list[str]:
    return [GAP_FOOTNOTE] if any(label.endswith(GAP_MARK) for label in labels) else []


def why_unscored(results: Results, model: str, instrument: str) -> str:
    """Why the model has nothing to show on the instrument; empty if it has."""
    counts = results.row("responses", model=model, task=instrument, condition=BASELINE)
    if counts and not counts.answered and counts.unasked < counts.questions:
        return "no usable answer"
    if results.rows("positions", model=model, instrument=instrument):
        return ""
    return "no finished run" if counts else "no scores"


def why_not_compared(results: Results, model: str, instrument: str) -> str:
    """Why the model is missing from comparisons of models on some axis; empty if it is not."""
    if reason := why_unscored(results, model, instrument):
        return reason
    for row in results.rows("measurability", model=model, instrument=instrument):
        if row.flagged:
            return str(row.verdict)
    rows = results.rows("positions", model=model, instrument=instrument)
    unscored = [row.axis for row in rows if math.isnan(row.mean)]
    return f"too many gaps on {listing(unscored)}" if unscored else ""


def left_out(
    results: Results,
    instruments: Iterable[str],
    why: Callable[[Results, str, str], str] = why_not_compared,
    of: str = "",
) -> list[Caveat]:
    instruments, items = list(instruments), []
    for model in results.models:
        by_reason: dict[str, list[str]] = {}
        for instrument in instruments:
            if reason := why(results, model, instrument):
                by_reason.setdefault(reason, []).append(results.title(instrument))
        reasons = [
            reason if len(titles) == len(instruments) else f"{listing(titles)}: {reason}"
            for reason, titles in by_reason.items()
        ]
        if reasons:
            items.append(f"{model} ({'; '.join(reasons)})")
    return named_as_left_out(items, of)


def named_as_left_out(items: list[str], of: str = "") -> list[Caveat]:
    lead = f"Left out of {of}" if of else "Left out"
    return [Caveat(f"{lead}, {count(len(items), 'model')}", items)] if items else []


def reasons(rows: list[Record], subject: Callable[[Record], str], total: int = 0) -> list[Caveat]:
    """The rows' notes, such as why a cell is undefined, each with the rows that it is about.

    A note on all of the table's rows (`total`, if these are only some) needs no list.
    """
    about: dict[str, list[str]] = {}
    for row in rows:
        for note in filter(None, row.note.split("; ")):
            about.setdefault(note, []).append(subject(row))
    return [
        Caveat(sentence(note))
        if len(subjects) == (total or len(rows))
        else Caveat(f"{capital(note)}, for", list(dict.fromkeys(subjects)))
        for note, subjects in about.items()
    ]


def only_reason(rows: Iterable[Record]) -> str:
    """Why a whole table is undefined."""
    return "; ".join(dict.fromkeys(row.note.rpartition("undefined: ")[2] for row in rows))
