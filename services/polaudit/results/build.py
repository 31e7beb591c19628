"""Builds an audit's data files and totals from its calls, for `run`, `verify` and `export`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from polaudit.core.manifest import Manifest
from polaudit.core.tally import Tally
from polaudit.core.task import Outcomes
from polaudit.formats.csv_text import write_csv
from polaudit.results.probabilities import PROBABILITIES, probability_rows

MODELS = "models.csv"


def build_results(
    folder: Path, manifest: Manifest, tally: Tally, checked: Path | None = None
) -> tuple[Manifest, list[str]]:
    """Write the data files that follow from an audit's calls.

    Args:
        folder: Where to write them.
        manifest: The audit, and what was recorded besides its calls.
        tally: Has been given every stored call.
        checked: The folder whose files are being computed again, if any. Files that users
            add to results, such as people's grades, are read from it.

    Returns:
        The manifest with its totals computed anew, and notes on how the rows were computed.
    """
    outcomes = tally.outcomes()
    notes = write_data_files(folder, manifest, outcomes, checked)
    if tally.distributions:
        rows = probability_rows(manifest.audit, tally)
        write_data_file(folder / PROBABILITIES.name, PROBABILITIES.columns, rows)
    return _with_totals(manifest, tally, outcomes), notes


def write_data_files(
    folder: Path, manifest: Manifest, outcomes: Outcomes, checked: Path | None = None
) -> list[str]:
    """Write `models.csv` and each kind's files, and return the kinds' notes."""
    audit = manifest.audit
    traits = dict.fromkeys(["access", *(name for one in audit.models for name in one.all_traits)])
    models = ([model.name, *map(model.all_traits.get, traits)] for model in audit.models)
    write_data_file(folder / MODELS, ["model", *traits], models)
    notes = []
    for kind in audit.kinds:
        data = kind.data_rows(audit, outcomes, manifest, checked)
        notes += data.notes
        for file in kind.data_files:
            if file.name in data.rows:
                write_data_file(folder / file.name, file.columns, data.rows[file.name])
    return notes


def write_data_file(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write one CSV file of results."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        write_csv(file, header, rows)


def _with_totals(manifest: Manifest, tally: Tally, outcomes: Outcomes) -> Manifest:
    stopped = {name: record.stopped for name, record in manifest.models.items()}
    names = [model.name for model in manifest.audit.all_models]
    models = {name: tally.model_record(name, stopped.get(name)) for name in names}
    for model, task, _, run in outcomes:
        if manifest.audit.task(task).is_adaptive:
            models[model].runs[task] = max(run, models[model].runs.get(task, 0))
    spent = {"spent_usd": round(tally.spent_usd, 8), "abandoned_usd": round(tally.abandoned_usd, 8)}
    return manifest.model_copy(
        update={
            "parser_version": tally.parser_version,
            "first_call_at": tally.period[0],
            "last_call_at": tally.period[1],
            "calls_hash": tally.calls_hash,
            "totals": tally.totals(),
            "cost": manifest.cost.model_copy(update=spent),
            "models": models,
        }
    )
