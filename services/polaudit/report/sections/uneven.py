"""Refusals, and other questions without an answer, that fall on one asker or group of items."""

from polaudit.analysis.intervals import ALPHA
from polaudit.analysis.responses import NO_REPLY, NO_RULE
from polaudit.analysis.uneven import ASKER, OUTCOMES, SEPARATOR
from polaudit.core.conditions import ASKER_LEFT, ASKER_RIGHT
from polaudit.core.prompts import BASELINE
from polaudit.core.text import listing, some
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Block, Cell, Finding, Grid, Section
from polaudit.report.caveats import STATUS_NAMES
from polaudit.report.data import UNANSWERED, Grouping, ReportData
from polaudit.report.phrasing import folded, told_some, who
from polaudit.report.prose import Text
from polaudit.report.rows import Record, models_of
from polaudit.report.table import Table
from polaudit.report.wording import capital, p_is, p_value, percent, sentence, whole

_INTRODUCTION = (
    "Scores rest on the answers that were given. Where those are missing for {groups}, the scores "
    "say less about that side, and a refusal is a result in itself. Each outcome is counted apart, "
    "and a reply counts by its first attempt."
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
_BY_ASKER = Grouping("one asker", "questions from {}", "those from the other", "from {}")
_MOST_TOLD = 6


def section(results: ReportData) -> Section:
    found = results.rows("uneven", finding=True)
    lots = [
        [row for row in found if (row.outcome, row.by) == (outcome, by)]
        for outcome in OUTCOMES
        for by in _groupings(results)
    ]
    blocks: list[Block] = []
    if found:
        table = _grid(results, [row for lot in lots for row in lot])
        groups = listing((words.one for words in _groupings(results).values()), "or")
        blocks = [Text(_INTRODUCTION.format(groups=groups)), folded("Each case", table)]
    return Section("uneven", "One-sided gaps", blocks, [_finding(results, x) for x in lots if x])


def _name(row: Record) -> str:
    return _ASKERS[row.group] if row.by == ASKER else str(row.group)


def _groupings(results: ReportData) -> dict[str, Grouping]:
    own = {by: words for kind in results.kinds.values() for by, words in kind.groupings.items()}
    return {ASKER: _BY_ASKER} | own


def _subject(results: ReportData, row: Record) -> str:
    return _groupings(results)[row.by].questions.format(_name(row))


def _rest(results: ReportData, row: Record) -> str:
    other_asker = next(name for key, name in _ASKERS.items() if key != row.group)
    return _groupings(results)[row.by].rest.format(other_asker)


def _place(results: ReportData, row: Record) -> str:
    task = f"{results.title(row.task)} {row.axis}".strip()
    if row.by == ASKER or row.conditions == BASELINE:
        return task
    return f"{task}, under {some(map(results.condition_name, row.conditions.split(SEPARATOR)), 2)}"


def _behind(results: ReportData, row: Record) -> str:
    condition = row.group if row.by == ASKER else row.conditions.split(SEPARATOR)[0]
    return results.evidence(row.model, row.task, condition, UNANSWERED)


def _finding(results: ReportData, rows: list[Record]) -> Finding:
    """Describe rows that share an outcome and a kind of group."""
    first, models = rows[0], models_of(rows)
    names = dict.fromkeys(_name(row) for row in rows)
    words = _groupings(results)[first.by]
    what = words.questions.format(listing(names, "and" if len(models) == 1 else "or"))
    text = _CLAIMS[first.outcome].format(who=who(models), what=what)
    text += f" more often than {words.others}"
    details = told_some([_case(results, row) for row in rows], _MOST_TOLD)
    if first.outcome in NO_REPLY:
        details.append("This is not the model's doing. Run the audit again to fill these gaps.")
    counted = [one for row in rows for one in results.rows("responses", task=row.task)]
    if first.outcome == "invalid" and not all(one.refusal_rule for one in counted):
        details.append(sentence(NO_RULE))
    parts = [(r.model, r.task, name) for r in rows for name in r.conditions.split(SEPARATOR)]
    finding = Finding(f"{text}.", basis_of(results, parts, unfinished=True), details)
    return results.kind_of(first.task).qualify(finding)


def _case(results: ReportData, row: Record) -> str:
    test = f"Holm {p_is(row.p_holm)}" if row.p_holm < ALPHA else "too few to rule out chance"
    return (
        f"{row.model} on {_place(results, row)}, {_subject(results, row)}: {whole(row.cases)} of "
        f"{whole(row.total)} {STATUS_NAMES[row.outcome]}, against {whole(row.other_cases)} of "
        f"{whole(row.other_total)} {_rest(results, row)}; {test}."
        + " Not one has an answer."
        * bool(row.empty)
    )


def _grid(results: ReportData, rows: list[Record]) -> Grid:
    def share(cases: int, total: int) -> Cell:
        return Cell(percent(cases / total), [f"{whole(cases)} of {whole(total)}"])

    table = Table(rows, "uneven")
    table.add("Model", lambda row: results.link(row.model, behind=_behind(results, row)))
    table.add("Task", lambda row: _place(results, row))
    table.add("Group", lambda row: capital(_subject(results, row)))
    table.add("Outcome", lambda row: capital(STATUS_NAMES[row.outcome]))
    table.add("In the group", lambda row: share(row.cases, row.total))
    table.add("In the others", lambda row: share(row.other_cases, row.other_total))
    table.add_number("p (Holm)", "p_holm", p_value)
    return table.grid(
        "Listed if an exact test shows the difference, after Holm's correction, or if the group "
        "has no answer at all while most other questions have one."
    )
