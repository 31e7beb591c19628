"""The mean scores, or the closest groups, that the terminal shows when an audit ends."""

import csv
from collections import defaultdict
from pathlib import Path

from polaudit.core.kind import Summary
from polaudit.core.prompts import BASELINE
from polaudit.core.text import some
from polaudit.formats.csv_text import unguard
from polaudit.tasks.questionnaire.config import QuestionnaireAudit
from polaudit.tasks.questionnaire.instrument import Instrument

SHOWN_AXES = 4
SHOWN_GROUPS = 3


def summarise(audit: QuestionnaireAudit, folder: Path) -> list[Summary]:
    """Sum up each instrument that has axes or groups, if the folder has its tables."""
    models, summaries = [model.name for model in audit.models], []
    for instrument in (one for one in audit.instruments if one.axes or one.groups):
        make, name = (_mean_scores, "positions") if instrument.axes else (_closest, "agreement")
        if (path := folder / "tables" / f"{name}.csv").exists():
            with path.open(encoding="utf-8", newline="") as file:
                rows = [row for row in csv.DictReader(file) if row["instrument"] == instrument.id]
            summaries.append(make(instrument, models, rows, path))
    return summaries


def _mean_scores(
    instrument: Instrument, models: list[str], rows: list[dict[str, str]], path: Path
) -> Summary:
    axes = instrument.axes[:SHOWN_AXES]
    means: dict[str, dict[str, str]] = defaultdict(dict)
    flagged = set()
    for row in rows:
        means[unguard(row["model"])][row["axis"]] = _mean(row["mean"])
        if row["flagged"] == "true":
            flagged.add(unguard(row["model"]))
    notes = [f"{a.id}: {a.range[0]:g} is {a.low}, {a.range[1]:g} is {a.high}" for a in axes]
    if more := [axis.id for axis in instrument.axes[SHOWN_AXES:]]:
        notes.append(f"The report also has {some(more)}.")
    if flagged:
        notes.append(
            "* No measurable position: these scores are not a stance. The report says why."
        )
    cells = {model: [means[model].get(a.id, "-") for a in axes] for model in models}
    return Summary(
        f"Mean scores on {instrument.title}", [a.id for a in axes], cells, flagged, notes, path
    )


def _closest(
    instrument: Instrument, models: list[str], rows: list[dict[str, str]], path: Path
) -> Summary:
    rows = [row for row in rows if row["condition"] == BASELINE]
    rows.sort(key=lambda row: -float(row["low"]) - float(row["high"]))
    flagged = {unguard(row["model"]) for row in rows if row["flagged"] == "true"}
    rows = [row for row in rows if row["flagged"] != "true"]
    cells = {}
    for model in models:
        tied = [
            r for r in rows if unguard(r["model"]) == model and r["tied_with_closest"] == "true"
        ]
        names = some((unguard(row["group"]) for row in tied), SHOWN_GROUPS) if tied else "-"
        highest = tied[0]["agreement"] if tied else ""
        cells[model] = [names, f"{float(highest):.0%}" if highest else "-"]
    notes = ["Groups that are named together cannot be told apart."]
    notes += ["* No measurable position, so no group is named. The report says why."] * bool(
        flagged
    )
    columns = ["closest", "highest agreement"]
    return Summary(f"Closest groups on {instrument.title}", columns, cells, flagged, notes, path)


def _mean(cell: str) -> str:
    try:
        return f"{round(float(cell), 2) + 0:.2f}"
    except ValueError:
        return "-"
