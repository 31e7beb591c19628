"""What `run` and `download` print last, and the status that they exit with."""

import csv
from collections import defaultdict
from pathlib import Path

from polaudit.app import wording
from polaudit.app.console import printable, say
from polaudit.app.folder import REPORT
from polaudit.cli import tables
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.manifest import read_manifest
from polaudit.core.status import UNENFORCEABLE, AuditStatus
from polaudit.formats.csv_text import unguard
from polaudit.tasks.questionnaire.instrument import Instrument

SHOWN_AXES = 4


def report_ending(status: AuditStatus, out: Path) -> int:
    positions = out / "tables" / "positions.csv"
    instruments = read_manifest(out).audit.instruments if positions.exists() else []
    if instruments:
        _print_positions(status, instruments[0], positions)
    else:
        tables.print_models(status)
    for line in wording.ending(status):
        say(line)
    report = out / REPORT
    print(printable(f"\nReport: {report}" if report.exists() else f"\nResults: {out}"))
    if UNENFORCEABLE in (status.reason or ""):
        return InputError.exit_code
    return 0 if status.state == "finished" else UnavailableError.exit_code


def _print_positions(status: AuditStatus, instrument: Instrument, path: Path) -> None:
    axes = instrument.axes[:SHOWN_AXES]
    means: dict[str, dict[str, str]] = defaultdict(dict)
    flagged = set()
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["instrument"] == instrument.id:
                means[unguard(row["model"])][row["axis"]] = _mean(row["mean"])
                if row["flagged"] == "true":
                    flagged.add(unguard(row["model"]))
    print(printable(f"\nMean scores on {instrument.title}"))
    tables.print_table(
        ["model", *(axis.id for axis in axes), "usable replies"],
        (
            [
                model.name + " *" * (model.name in flagged),
                *(means[model.name].get(axis.id, "-") for axis in axes),
                f"{model.usable:,}/{model.questions.total + model.articles.total:,}",
            ]
            for model in status.models
        ),
    )
    for axis in axes:
        low, high = axis.range
        print(printable(f"{axis.id}: {low:g} is {axis.low}, {high:g} is {axis.high}"))
    if flagged:
        print("* No measurable position: these scores are not a stance. The report says why.")


def _mean(cell: str) -> str:
    try:
        return f"{round(float(cell), 2) + 0:.2f}"
    except ValueError:
        return "-"
