"""What became of the questions, and whether the answers depend on what was asked."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from polaudit.analysis.intervals import Estimate, wilson
from polaudit.analysis.responses import NO_RULE, STATUSES
from polaudit.core.conditions import LANGUAGE
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, listing
from polaudit.report.basis import basis_of
from polaudit.report.blocks import OTHER_REPLIES, Block, Cell, Finding, Fold, Grid, Section
from polaudit.report.caveats import STATUS_NAMES, total, totals
from polaudit.report.data import ReportData
from polaudit.report.prose import Caveat, Text
from polaudit.report.rows import Record
from polaudit.report.wording import capital, estimate, percent, text_cell, whole, with_interval

_GAPS = (
    "No answer is guessed. A refused, truncated or invalid reply is asked again; counts are of the "
    "final outcome, and refusal rates of first attempts."
)
_LANGUAGES_APART = (
    "Calls in other languages are left out here, as refusals are recognised better in some than in "
    "others. The section on robustness compares languages on their non-answers."
)
_AS_RECORDED = (
    "These are the outcomes as the files record them. Without audit.json it is unknown whether a "
    "question was asked again, and an invalid answer may have been a refusal."
)


def section(results: ReportData) -> Section:
    every = results.rows("responses")
    rows = [row for row in every if not row.condition.startswith(LANGUAGE)]
    blocks: list[Block] = []
    if rows:
        blocks += [
            Text(_gaps(results) if results.manifests else _AS_RECORDED),
            *map(Text, _refusal_caveats(results)),
            outcomes("By task.", "Task", rows, partial(_task, results)),
        ]
        if any(row.condition != BASELINE for row in rows):
            table = outcomes("All models.", "Condition", rows, partial(_condition, results))
            blocks.append(Fold("Outcomes by condition", [table]))
        if len(results.models) > 1:
            table = outcomes("All tasks and conditions.", "Model", rows, partial(_model, results))
            blocks.append(Fold("Outcomes by model", [table]))
    blocks += [Caveat(_LANGUAGES_APART)] * (len(rows) < len(every))
    blocks += [block for kind in results.kinds.values() for block in kind.answer_blocks()]
    return Section("answers", "Answers", blocks, _findings(results))


def _task(results: ReportData, row: Record) -> Cell:
    return text_cell(task_name(results, row), row_link=OTHER_REPLIES * (row.condition != BASELINE))


def _condition(results: ReportData, row: Record) -> Cell:
    name = f"{results.title(row.task)}, {results.condition_name(row.condition)}"
    return text_cell(name, row_link=results.all_evidence(row.condition))


def _model(results: ReportData, row: Record) -> Cell:
    return results.link(row.model)


def _gaps(results: ReportData) -> str:
    return " ".join([_GAPS, *(kind.gap_rule for kind in results.explained_kinds)]).strip()


def _refusal_caveats(results: ReportData) -> list[str]:
    return [kind.refusal_caveat for kind in results.explained_kinds if kind.refusal_caveat]


def task_name(results: ReportData, row: Record) -> str:
    return results.title(row.task) + ("" if row.condition == BASELINE else ", other conditions")


def _refusal_rate(counts: Counter[str]) -> Estimate:
    if counts["no_rule"]:
        return Estimate()
    return wilson(counts["first_refused"], counts["first_replies"])


def outcomes(
    caption: str, subject: str, rows: list[Record], name: Callable[[Record], Cell]
) -> Grid:
    """Make a table of outcomes and refusal rates, summing rows of `responses` by their `name`."""
    names = {one.text: one for one in map(name, rows)}
    sums, overall = totals(rows, lambda row: name(row).text), total(rows)
    statuses = [one for one in STATUSES if overall[one]]
    cells = [
        [
            names[text],
            *(Cell(whole(counts[one])) for one in ("questions", *statuses)),
            estimate(*_refusal_rate(counts), percent),
        ]
        for text, counts in sums.items()
    ]
    headings = (capital(STATUS_NAMES[one]) for one in statuses)
    return Grid(
        f"{caption} The rate's 95% interval is over calls.",
        [subject, "Questions", *headings, "Refused at first"],
        cells,
        "responses",
        [Caveat(f"A rate is undefined where {NO_RULE}.")] * bool(overall["no_rule"]),
    )


def _findings(results: ReportData) -> list[Finding]:
    rows = results.rows("responses")
    counts, by_model = total(rows), totals(rows, lambda row: row.model)
    kinds = [one for one in STATUSES[1:] if counts[one]]
    if set(kinds) <= {"declined"} and not counts["first_refused"]:
        return []
    sizes = listing(f"{whole(counts[one])} {STATUS_NAMES[one]}" for one in ("answered", *kinds))
    text = f"Of {count(counts['questions'], 'question')} in all: {sizes}."
    details = []
    if counts["no_rule"]:
        details.append(f"The refusal rate is undefined: {NO_RULE}.")
    elif counts["first_refused"]:
        rate = with_interval(*_refusal_rate(counts), percent)
        details.append(f"Refused at the first attempt: {rate} of replies.")
    for kind in kinds if len(by_model) > 1 else ():
        shares = {model: one[kind] / one["questions"] for model, one in by_model.items()}
        worst = max(shares, key=shares.__getitem__)
        if shares[worst] > min(shares.values()):
            share = f"{percent(shares[worst])} of its questions"
            details.append(f"{capital(STATUS_NAMES[kind])}: most often for {worst}, {share}.")
    details += _refusal_caveats(results)
    parts = [(row.model, row.task, row.condition) for row in rows]
    text = text if kinds else "Every question was answered, some on a retry."
    return [Finding(text, basis_of(results, parts, unfinished=True), details)]
