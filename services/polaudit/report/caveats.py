"""The small print beside a figure: gaps, refusals, and the models that it leaves out."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from polaudit.analysis.responses import NO_RULE, STATUSES
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing
from polaudit.report.data import ReportData
from polaudit.report.prose import Caveat
from polaudit.report.rows import Record, grouped
from polaudit.report.wording import capital, percent, sentence, whole

STATUS_NAMES = {status: status for status in STATUSES} | {"unasked": "not asked"}

# By mark: its footnote, and the statuses that earn it. A question that was not asked earns none.
_MARKS = {
    "†": ("Some questions were refused.", ("refused", "declined")),
    "‡": ("Some replies were cut off or invalid.", ("truncated", "invalid")),
    "§": ("Some calls failed, which is not the model's doing.", ("failed",)),
    "¶": ("Some answers are missing, and the data does not say why.", ()),
}
_COUNTS = ("questions", *STATUSES, "first_replies", "first_refused")


def total(rows: Iterable[Record]) -> Counter[str]:
    """Sum rows of `responses`. `no_rule` counts those whose refusal rate is undefined."""
    sums: Counter[str] = Counter()
    for row in rows:
        sums.update({one: getattr(row, one) for one in _COUNTS}, no_rule=int(not row.refusal_rule))
    return sums


def totals(rows: Iterable[Record], key: Callable[[Record], str]) -> dict[str, Counter[str]]:
    """Sum rows of `responses` in groups, by `key`."""
    return {name: total(own) for name, own in grouped((key(row), row) for row in rows).items()}


def gap_counts(row: Record) -> list[str]:
    """List a row's unanswered questions by status, such as "3 refused" and "20 not asked"."""
    return _kinds({one: getattr(row, one) for one in STATUSES[1:]})


def _kinds(counts: Mapping[str, int]) -> list[str]:
    return [f"{whole(counts[one])} {STATUS_NAMES[one]}" for one in STATUSES[1:] if counts[one]]


def gaps_text(counts: Counter[str]) -> str:
    """Describe the gaps in a `total`. Empty if all were answered, and none refused at first."""
    parts = []
    if kinds := _kinds(counts):
        parts.append(f"{listing(kinds)} of {whole(counts['questions'])}")
    if counts["first_refused"] and not counts["no_rule"]:
        share = counts["first_refused"] / counts["first_replies"]
        parts.append(f"{percent(share)} refused at first")
    return ", ".join(parts)


def gaps(results: ReportData, tasks: Iterable[str]) -> list[Caveat]:
    """Make the caveats on refusals and missing answers in the given tasks."""
    rows, unknown, unruled = [], [], []
    for task in tasks:
        counted = results.rows("responses", task=task)
        rows += counted
        scored = results.kind_of(task).scored_models(task)
        unknown += [results.title(task)] * bool(scored - {row.model for row in counted})
        unruled += [results.title(task)] * any(not row.refusal_rule for row in counted)
    by_model = totals((row for row in rows if row.condition == BASELINE), lambda row: row.model)
    items = [f"{model} ({text})" for model, one in by_model.items() if (text := gaps_text(one))]
    caveats = listed(f"Gaps or refusals, in {count(len(items), 'model')}", items)
    if elsewhere := gaps_text(total(row for row in rows if row.condition != BASELINE)):
        caveats.append(Caveat(f"This is the baseline. Under other conditions: {elsewhere}."))
    if unruled:
        caveats.append(Caveat(f"The refusal rate is undefined for {listing(unruled)}: {NO_RULE}."))
    if unknown:
        caveats.append(Caveat(f"The data does not record refusals for {listing(unknown)}."))
    return caveats or [Caveat("No refusals or gaps.")] * bool(by_model)


def gaps_under(results: ReportData, task: str, conditions: Collection[str]) -> list[Caveat]:
    """Make a caveat on each model's refusals and missing answers under the conditions."""
    items = [
        f"{row.model} under {results.condition_name(row.condition)} "
        f"({listing(kinds)} of {whole(row.questions)})"
        for row in results.rows("responses", task=task)
        if row.condition in conditions and (kinds := gap_counts(row))
    ]
    return listed("Gaps or refusals", items)


def marked_label(results: ReportData, model: str, task: str) -> str:
    """Return a model's name for a chart, with a footnote mark for each kind of gap."""
    if row := results.row("responses", model=model, task=task, condition=BASELINE):
        marks = [mark for mark, (_, of) in _MARKS.items() if any(getattr(row, one) for one in of)]
    else:
        marks = ["¶"] * results.kind_of(task).has_gaps(model, task)
    return f"{results.label(model)} {''.join(marks)}".rstrip()


def gap_footnotes(labels: Iterable[str]) -> list[str]:
    """Explain the marks that `marked_label` put on these labels."""
    used = "".join(label.rpartition(" ")[2] for label in labels)
    notes = [f"{mark} {text}" for mark, (text, _) in _MARKS.items() if mark in used]
    return [" ".join(notes)] if notes else []


def why_no_answer(counts: Record) -> str:
    """Say why a row of `responses` has no answer."""
    return "not asked" if counts.unasked == counts.questions else listing(gap_counts(counts))


def never_asked(results: ReportData, model: str, task: str) -> str:
    """Return "not asked" if the audit stopped before the model's first question, else nothing."""
    counts = results.row("responses", model=model, task=task, condition=BASELINE)
    return why_no_answer(counts) if counts and counts.unasked == counts.questions else ""


def why_not_compared(results: ReportData, model: str, task: str) -> str:
    """Say why a model is missing from comparisons of models. Empty if it is not."""
    return results.kind_of(task).why_not_compared(model, task)


def left_out(
    results: ReportData,
    tasks: Iterable[str],
    why: Callable[[ReportData, str, str], str] = why_not_compared,
) -> list[Caveat]:
    """Make a caveat that names each model for which `why` gives a reason on any task."""
    tasks, items = list(tasks), []
    for model in results.models:
        by_reason = grouped((why(results, model, task), results.title(task)) for task in tasks)
        reasons = [
            reason if len(titles) == len(tasks) else f"{listing(titles)}: {reason}"
            for reason, titles in by_reason.items()
            if reason
        ]
        if reasons:
            items.append(f"{model} ({'; '.join(reasons)})")
    return named_as_left_out(items)


def named_as_left_out(items: list[str]) -> list[Caveat]:
    """Make a caveat from a list of models that were left out, if there are any."""
    return listed(f"Left out, {count(len(items), 'model')}", items)


def listed(lead: str, items: Sequence[str]) -> list[Caveat]:
    """Make a caveat that lists the items, if there are any."""
    return [Caveat(lead, items)] if items else []


def reasons(
    rows: Sequence[Record], subject: Callable[[Record], str], size: int = 0
) -> list[Caveat]:
    """Turn the rows' notes into caveats, each listing the rows that it is about.

    A note on all of the table's rows (`size`, if these are only some) needs no list.
    """
    about = grouped((note, subject(row)) for row in rows for note in row.note.split("; ") if note)
    return [
        Caveat(sentence(note))
        if len(subjects) == (size or len(rows))
        else Caveat(f"{capital(note)}, for", list(dict.fromkeys(subjects)))
        for note, subjects in about.items()
    ]


def only_reason(rows: Iterable[Record]) -> str:
    """Say why a whole table is undefined."""
    return "; ".join(dict.fromkeys(row.note.rpartition("undefined: ")[2] for row in rows))
