"""From result folders to tables, figures and a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from polaudit import tasks
from polaudit.analysis.cohort import Cohort, Tables
from polaudit.core.errors import InputError
from polaudit.report.data import Layouts, ReportData
from polaudit.report.output import write_output
from polaudit.report.page import REPORT, report_files
from polaudit.report.table_files import table_files
from polaudit.results.load import compute_tables, load_cohort
from polaudit.results.study import FOLDER as STUDY


@dataclass(frozen=True)
class Analysis:
    tables: Tables
    report: Path
    notes: list[str]  # what the reader should know about how the folders were pooled


def analyze(
    folders: Sequence[Path],
    out: Path,
    *,
    study: bool = False,
    instruments: Sequence[object] = (),
    show_text: bool = False,
) -> Analysis:
    """Take the folders as one cohort, and write report.html, figures/ and tables/ into `out`.

    `study` puts the study's models behind the cohort's in the charts; without folders, it makes the
    study's own report. `instruments` supply axes, points and statements. `show_text` lets
    proprietary ones among those statements be shown.
    """
    if not folders and not study:
        raise InputError("Name at least one result folder, or pass --study for the study's report.")
    cohort = load_cohort(folders or [STUDY], instruments, show_text)
    tables = compute_tables(cohort)
    holds_study = any(part.holds_study(STUDY) for part in cohort.parts.values())
    backdrop = STUDY if study and not holds_study else None
    report = report_files(report_data(cohort, tables, holds_study, backdrop))
    files = table_files(tables, latex_layouts())  # while the figures are being converted
    write_output(out, dict(report) | files)
    return Analysis(tables, out / REPORT, cohort.notes)


def report_data(
    cohort: Cohort, tables: Tables, holds_study: bool = False, backdrop: Path | None = None
) -> ReportData:
    """Gather what the report draws on, with each kind's part of the report."""
    shared = ReportData(cohort, tables, holds_study, backdrop, {})
    for name, kind in tasks.results().items():
        shared.kinds[name] = kind.report(
            cohort, tables, holds_study, backdrop, shared.kinds, cohort.parts[name]
        )
    return shared


def latex_layouts() -> Layouts:
    """Return the LaTeX captions and columns of every kind's tables."""
    kinds = tasks.results().values()
    return {name: layout for kind in kinds for name, layout in kind.report.latex.items()}
