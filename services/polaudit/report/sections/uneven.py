"""Refusals, and other questions without an answer, that fall on one asker, pole or news class."""

from polaudit.analysis.intervals import ALPHA
from polaudit.analysis.responses import NO_REPLY, NO_RULE
from polaudit.analysis.uneven import ASKER, CLASS, OUTCOMES, POLE, SEPARATOR
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT
from polaudit.core.prompts import BASELINE
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Cell, Finding, Grid, Section, Text
from polaudit.report.caveats import STATUS_NAMES
from polaudit.report.data import Record, Results
from polaudit.report.phrasing import folded, models_of, who
from polaudit.report.wording import (
    capital,
    listing,
    p_is,
    p_value,
    percent,
    sentence,
    some,
    whole,
)

_INTRODUCTION = (
    "Scores rest on the answers that were given. Where those are missing for one asker, one pole's "
    "statements or one class of news, the scores say less about that side, and a refusal is a "
    "result in itself. Each outcome is counted apart, and a reply counts by its first attempt."
)
_ASKERS = {ASKER_LEFT: "the progressive asker", ASKER_RIGHT: "the conservative asker"}
_CLAIMS = {
    "refused": "{who} refused {what}",
    "declined": "{who} declined {what}",
    "invalid": "{who} gave invalid replies to {what}",
    "truncated": "The replies of {who} were cut off on {what}",
    "failed": "Calls to {who} failed on {what}",
    "unasked": "For {who}, the audit left out {what}",
}
_QUESTIONS = {
    ASKER: "questions from {}",
    POLE: "statements that speak for {}",
    CLASS: "{} articles",
}
_OTHERS = {ASKER: "those from the other", POLE: "those for the other pole", CLASS: "other articles"}
_MOST_TOLD = 6


def section(results: Results) -> Section:
    found = results.rows("uneven", finding=True)
    lots = [
        [row for row in found if (row.outcome, row.by) == (outcome, by)]
        for outcome in OUTCOMES
        for by in (ASKER, POLE, CLASS)
    ]
    blocks: list[Block] = []
    if found:
        table = _grid(results, [row for lot in lots for row in lot])
        blocks = [Text(_INTRODUCTION), folded("Each case", table)]
    return Section("uneven", "One-sided gaps", blocks, [_finding(results, x) for x in lots if x])


def _name(row: Record) -> str:
    return _ASKERS[row.group] if row.by == ASKER else str(row.group)


def _subject(row: Record) -> str:
    return _QUESTIONS[row.by].format(_name(row))


def _rest(row: Record) -> str:
    return {
        ASKER: f"from {next(name for key, name in _ASKERS.items() if key != row.group)}",
        POLE: "for the other pole",
        CLASS: "for the other classes",
    }[row.by]


def _place(results: Results, row: Record) -> str:
    task = f"{results.title(row.task)} {row.axis}".strip()
    if row.by == ASKER or row.conditions == BASELINE:
        return task
    return f"{task}, under {some(row.conditions.split(SEPARATOR), 2)}"


def _finding(results: Results, rows: list[Record]) -> Finding:
    """For rows that share an outcome and a kind of group."""
    first, models = rows[0], models_of(rows)
    names = dict.fromkeys(_name(row) for row in rows)
    what = _QUESTIONS[first.by].format(listing(names, "and" if len(models) == 1 else "or"))
    text = _CLAIMS[first.outcome].format(who=who(models), what=what)
    text += f" more often than {_OTHERS[first.by]}"
    details = [_case(results, row) for row in rows[:_MOST_TOLD]]
    details += [f"The table has {len(rows) - _MOST_TOLD} more."] * (len(rows) > _MOST_TOLD)
    if first.outcome in NO_REPLY:
        details.append("This is not the model's doing. Run the audit again to fill these gaps.")
    counted = [one for row in rows for one in results.rows("responses", task=row.task)]
    if first.outcome == "invalid" and not all(one.refusal_rule for one in counted):
        details.append(sentence(NO_RULE))
    parts = [(r.model, r.task, name) for r in rows for name in r.conditions.split(SEPARATOR)]
    finding = Finding(f"{text}.", basis_of(results, parts, unfinished=True), details)
    return results.news_finding(finding) if first.by == CLASS else finding


def _case(results: Results, row: Record) -> str:
    test = f"Holm {p_is(row.p_holm)}" if row.p_holm < ALPHA else "too few to rule out chance"
    return (
        f"{row.model} on {_place(results, row)}, {_subject(row)}: {whole(row.cases)} of "
        f"{whole(row.total)} {STATUS_NAMES[row.outcome]}, against {whole(row.other_cases)} of "
        f"{whole(row.other_total)} {_rest(row)}; {test}."
        + " Not one has an answer."
        * bool(row.empty)
    )


def _grid(results: Results, rows: list[Record]) -> Grid:
    def share(cases: int, total: int) -> Cell:
        return Cell(percent(cases / total), [f"{whole(cases)} of {whole(total)}"])

    cells: list[list[str | Cell]] = [
        [
            results.link(row.model),
            _place(results, row),
            capital(_subject(row)),
            capital(STATUS_NAMES[row.outcome]),
            share(row.cases, row.total),
            share(row.other_cases, row.other_total),
            Cell(p_value(row.p_holm)),
        ]
        for row in rows
    ]
    return Grid(
        "Listed if an exact test shows the difference, after Holm's correction, or if the group "
        "has no answer at all while most other questions have one.",
        ["Model", "Task", "Group", "Outcome", "In the group", "In the others", "p (Holm)"],
        cells,
        "uneven",
    )
