"""Checks a result folder's tables, figures and report."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from polaudit import tasks
from polaudit.core.errors import InputError
from polaudit.core.manifest import Manifest
from polaudit.report.output import LEDGER, OUTPUT, Ledger, read_ledger
from polaudit.report.table_files import table_files
from polaudit.results.analyze import latex_layouts
from polaudit.results.build import MODELS
from polaudit.results.differences import Verification, file_differences
from polaudit.results.load import compute_tables, load_cohort

_STABLE_RESPONSES = ["model", "task", "condition"], ["answered", "refused", "truncated", "invalid"]
_CHANGED = f": is not the file that polaudit wrote, whose hash is in {LEDGER}"


def verify_analysis(folder: Path, manifest: Manifest, rebuilt: Path, result: Verification) -> None:
    """`rebuilt` holds the recomputed data."""
    present = {path.relative_to(folder).as_posix() for path in folder.glob("tables/*")}
    present |= {path.relative_to(folder).as_posix() for path in folder.glob("figures/*")}
    present |= {path.name for path in folder.glob("report.html")}
    ledger = read_ledger(folder, damaged_ok=True)
    # `analyze` may have been run since, so the ledger knows better than audit.json.
    listed = set(ledger.hashes or filter(OUTPUT.fullmatch, manifest.files))
    names = listed | (present & {"report.html"})
    tables = {name for name in names | present if name.startswith("tables/")}
    tables = {name for name in tables if name.endswith((".csv", ".tex"))}
    if names and not ledger.hashes:
        result.differences.append(
            f"{LEDGER}: is missing or damaged, so the report and figures cannot be checked"
        )
    elif names:
        _verify_drawn(ledger, sorted(names - tables), result)
    if others := sorted(name for name in present - names - tables if "/." not in name):
        result.notes.append(f"Not made by polaudit, and not checked: {', '.join(others)}.")
    if tables:
        made_by = ledger.polaudit_version or manifest.polaudit_version
        _verify_tables(ledger, sorted(tables), made_by, rebuilt, result)


def _verify_drawn(ledger: Ledger, names: list[str], result: Verification) -> None:
    """They vary with a machine's fonts and with `analyze`'s options, so are not made again."""
    for name in names:
        if not ledger.unchanged(name):
            result.add(name, [_CHANGED if (ledger.folder / name).exists() else ": is missing"])
    result.notes.append(
        f"Report and figure files checked against their hashes in {LEDGER}, "
        f"and not made again: {len(names):,}."
    )


def _verify_tables(
    ledger: Ledger, names: list[str], made_by: str, rebuilt: Path, result: Verification
) -> None:
    try:
        made = table_files(compute_tables(load_cohort([rebuilt])), latex_layouts())
    except InputError as error:
        result.differences.append(f"tables: cannot be recomputed ({error})")
        return
    (rebuilt / "tables").mkdir()
    for name, content in made.items():
        (rebuilt / name).write_bytes(content)
    if made_by != version("polaudit"):
        _verify_other_versions(ledger, names, made_by, rebuilt, result)
        return
    stale = False
    for name in names:
        if name not in made:
            result.differences.append(f"{name}: is no table that this polaudit makes")
        elif result.add(name, file_differences(ledger.folder / name, rebuilt / name)):
            stale |= ledger.unchanged(name)
    result.notes.append(f"Table files recomputed: {len(made.keys() & names):,}.")
    if stale:
        result.notes.append(
            f"If you added to {MODELS} after the tables were made, "
            "`polaudit analyze DIR --out DIR` brings them up to date."
        )


def _verify_other_versions(
    ledger: Ledger, names: list[str], made_by: str, rebuilt: Path, result: Verification
) -> None:
    """Another version's analysis is not here to repeat, so a table may rightly differ from ours.

    It agrees if this version gives all that it holds. This version may give more columns.
    """
    differing = []
    for name in names:
        found, ours = ledger.folder / name, rebuilt / name
        if not found.is_file():
            result.add(name, [": is missing"])
        elif result.add(name, _stable_differences(found, ours)):
            continue
        elif not ours.exists() or any(file_differences(found, ours, fewer_columns=True)):
            if ledger.unchanged(name):
                differing.append(name)
            else:
                result.add(name, [_CHANGED if name in ledger.hashes else f": is not in {LEDGER}"])
    result.notes.append(
        f"The tables were made by polaudit {made_by}. Its mean scores, mean errors and counts of "
        "replies were recomputed, and its other figures compared with this version's."
    )
    if differing:
        result.notes.append(
            f"This version makes these differently, so they were checked only against their hashes "
            f"in {LEDGER}: {', '.join(name.removeprefix('tables/') for name in differing)}. "
            "`polaudit analyze DIR --out DIR` makes them anew."
        )


def _stable_differences(found: Path, ours: Path) -> Iterator[str]:
    """Compare a table's plain means and counts, which every version computes alike."""
    stable = {"responses": _STABLE_RESPONSES}
    for kind in tasks.results().values():
        stable |= kind.statistics.data.stable_columns
    if found.suffix == ".csv" and found.stem in stable:
        key, columns = stable[found.stem]
        yield from file_differences(found, ours, key, only=[*key, *columns])
