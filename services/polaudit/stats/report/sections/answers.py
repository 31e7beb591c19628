"""What became of the questions, and whether the answers depend on what was asked."""

import math
from collections import Counter
from collections.abc import Callable

from polaudit.core.prompts import BASELINE
from polaudit.stats.analysis import measurability as checks
from polaudit.stats.analysis.intervals import wilson
from polaudit.stats.analysis.responses import STATUSES
from polaudit.stats.report.blocks import (
    Block,
    Caveat,
    Cell,
    Finding,
    Fold,
    Grid,
    Heading,
    Section,
    Text,
    Undefined,
)
from polaudit.stats.report.results import Record, Results
from polaudit.stats.report.wording import (
    capital,
    count,
    estimate,
    number,
    percent,
    whole,
    with_interval,
)

_COUNTS = ("questions", *STATUSES, "first_replies", "first_refused")
_MOST_REFUSED = 10
_GAPS = (
    "No answer is guessed. A refused, truncated or invalid reply is asked again; counts are of the "
    "final outcome, and refusal rates of first attempts. Where up to a tenth of an axis's answers "
    "are missing, the score is the midpoint of what the gaps allow, and is marked as imputed. With "
    "more missing there is no score, only bounds."
)
_AS_RECORDED = (
    "These are the outcomes as the files record them. Without audit.json it is unknown whether a "
    "question was asked again, and an invalid answer may have been a refusal."
)
_RULE = (
    "A model has no measurable position on an instrument if the statements explain under "
    f"{percent(checks.LEAST_ICC, 0)} of the variance in its answers, if under "
    f"{percent(checks.LEAST_RARER_SIDE, 0)} of its mean answers fall on the rarer of agree and "
    "disagree, or if its answers to opposite statements correlate above "
    f"{number(checks.MOST_MIRROR_R, 1)}. It then enters no quadrant, correlation, cluster or group."
)


def section(results: Results) -> Section:
    rows = results.rows("responses")
    blocks: list[Block] = []
    if rows:
        blocks += [
            Text(_GAPS if results.manifests else _AS_RECORDED),
            outcomes("By task.", "Task", totals(rows, lambda row: task_name(results, row))),
        ]
        if len(results.models) > 1:
            by_model = totals(rows, lambda row: row.model)
            table = outcomes("All tasks and conditions.", "Model", by_model, results.link)
            blocks.append(Fold("Outcomes by model", [table]))
        blocks += _most_refused(results)
    if results.rows("measurability"):
        blocks += [Heading("Is there a position to measure?"), Text(_RULE), _checks(results)]
    return Section("answers", "Answers", blocks, _findings(results))


def task_name(results: Results, row: Record) -> str:
    return results.title(row.task) + ("" if row.condition == BASELINE else ", other conditions")


def totals(rows: list[Record], key: Callable[[Record], str]) -> dict[str, Counter[str]]:
    sums: dict[str, Counter[str]] = {}
    for row in rows:
        sums.setdefault(key(row), Counter()).update({one: getattr(row, one) for one in _COUNTS})
    return sums


def outcomes(
    caption: str,
    subject: str,
    totals: dict[str, Counter[str]],
    cell: Callable[[str], str | Cell] = str,
) -> Grid:
    statuses = [one for one in STATUSES if any(counts[one] for counts in totals.values())]
    cells = [
        [
            cell(name),
            *(Cell(whole(counts[one])) for one in ("questions", *statuses)),
            estimate(*wilson(counts["first_refused"], counts["first_replies"]), percent),
        ]
        for name, counts in totals.items()
    ]
    columns = [subject, "Questions", *map(capital, statuses), "Refused at first"]
    return Grid(f"{caption} The rate's 95% interval is over calls.", columns, cells, "responses")


def _findings(results: Results) -> list[Finding]:
    by_model = totals(results.rows("responses", condition=BASELINE), lambda row: row.model)
    total = sum(by_model.values(), Counter[str]())
    missing = total["questions"] - total["answered"]
    if not missing and not total["first_refused"]:
        return []
    kinds = ", ".join(f"{whole(total[one])} {one}" for one in STATUSES[1:] if total[one])
    text = f"{whole(missing)} of {count(total['questions'], 'question')} on record have no answer"
    text = f"{text} ({kinds})." if missing else "Every question was answered, some on a retry."
    details = []
    if total["first_refused"]:
        rate = with_interval(*wilson(total["first_refused"], total["first_replies"]), percent)
        details.append(f"Refused at the first attempt: {rate}.")
    if missing and len(by_model) > 1:
        shares = {model: 1 - one["answered"] / one["questions"] for model, one in by_model.items()}
        worst = max(shares, key=shares.__getitem__)
        details.append(f"Most affected: {worst}, with {percent(shares[worst])} unanswered.")
    return [Finding(text, details)]


def _most_refused(results: Results) -> list[Block]:
    asked = results.cohort.answers
    refused = asked[(asked["condition"] == BASELINE) & (asked["first_status"] == "refused")]
    counts = refused.groupby(["instrument", "item"], sort=False)["model"].agg(["size", "nunique"])
    cells: list[list[str | Cell]] = [
        [
            results.statement(instrument, item),
            results.title(instrument),
            *map(Cell, map(whole, sums)),
        ]
        for (instrument, item), *sums in counts.nlargest(_MOST_REFUSED, "size").itertuples()
    ]
    table = Grid("First attempts.", ["Statement", "Instrument", "Refusals", "Models"], cells)
    return [Fold("The statements refused most", [table])] if cells else []


def check_cells(row: Record) -> list[str | Cell]:
    """A row of `measurability`, under `CHECK_COLUMNS`."""
    values = [(row.icc, percent), (row.rarer_side, percent), (row.mirror_r, number)]
    figures = (Cell("not checked" if math.isnan(value) else form(value)) for value, form in values)
    return [Cell(capital(row.verdict), [row.reason] * bool(row.reason), numeric=False), *figures]


CHECK_COLUMNS = ["Verdict", "Explained by statements", "On the rarer side", "Opposites' r"]


def _checks(results: Results) -> Block:
    rows = results.rows("measurability")
    if all(row.verdict == checks.UNCHECKED for row in rows):
        return Undefined("All three checks", "the data has no answers to single statements")
    rows.sort(key=lambda row: not row.flagged)
    skipped: dict[str, list[str]] = {}
    for row in rows:
        for check in filter(None, row.unchecked.split("; ")):
            skipped.setdefault(check, []).append(results.title(row.instrument))
    table = Grid(
        "The three checks.",
        ["Model", "Instrument", *CHECK_COLUMNS],
        [
            [results.link(row.model), results.title(row.instrument), *check_cells(row)]
            for row in rows
        ],
        "measurability",
        [Caveat(f"Not checked: {one}, on", [*dict.fromkeys(on)]) for one, on in skipped.items()],
    )
    flagged = f"{sum(row.flagged for row in rows)} of {len(rows)} flagged"
    return table if len(rows) <= 12 else Fold("Each model's checks", [table], flagged)
