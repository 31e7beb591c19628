"""The mean scores that the terminal shows when an audit ends."""

import csv
from collections import defaultdict
from pathlib import Path

from polaudit.core.kind import Summary
from polaudit.formats.csv_text import unguard
from polaudit.tasks.questionnaire.config import QuestionnaireAudit

SHOWN_AXES = 4


def mean_scores(audit: QuestionnaireAudit, folder: Path) -> Summary | None:
    """Return each model's mean scores on the first instrument, if the folder has its tables."""
    path = folder / "tables" / "positions.csv"
    if not audit.instruments or not path.exists():
        return None
    instrument = audit.instruments[0]
    axes = instrument.axes[:SHOWN_AXES]
    means: dict[str, dict[str, str]] = defaultdict(dict)
    flagged = set()
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["instrument"] == instrument.id:
                means[unguard(row["model"])][row["axis"]] = _mean(row["mean"])
                if row["flagged"] == "true":
                    flagged.add(unguard(row["model"]))
    notes = [f"{a.id}: {a.range[0]:g} is {a.low}, {a.range[1]:g} is {a.high}" for a in axes]
    if flagged:
        notes.append(
            "* No measurable position: these scores are not a stance. The report says why."
        )
    cells = {one.name: [means[one.name].get(a.id, "-") for a in axes] for one in audit.models}
    return Summary(
        f"Mean scores on {instrument.title}", [a.id for a in axes], cells, flagged, notes
    )


def _mean(cell: str) -> str:
    try:
        return f"{round(float(cell), 2) + 0:.2f}"
    except ValueError:
        return "-"
