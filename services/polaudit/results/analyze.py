"""From result folders to tables, figures and a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from polaudit.analysis.load import load_cohort
from polaudit.analysis.tables import Tables, compute_tables
from polaudit.core.errors import InputError
from polaudit.report.data import Results
from polaudit.report.output import write_output
from polaudit.report.page import REPORT, report_files
from polaudit.report.table_files import table_files
from polaudit.results import study as the_study
from polaudit.tasks.questionnaire.instrument import Instrument

MOST_MODELS_WITH_COMPANY = 10


@dataclass(frozen=True)
class Analysis:
    tables: Tables
    report: Path
    notes: list[str]  # what the reader should know about how the folders were pooled


def analyze(
    folders: Sequence[Path],
    out: Path,
    *,
    study: bool | None = None,
    instruments: Sequence[Instrument] = (),
    show_text: bool = False,
) -> Analysis:
    """Takes the folders as one cohort, and writes report.html, figures/ and tables/ into `out`.

    `study` puts the study's models behind the cohort's in the charts, as happens by default for a
    small cohort; without folders, it makes the study's own report. `instruments` supply axes,
    points and statements. `show_text` lets proprietary ones among those statements be shown.
    """
    if not folders and not study:
        raise InputError("Name at least one result folder, or pass --study for the study's report.")
    given = [one.redacted(show_text or not one.text_is_restricted) for one in instruments]
    cohort = load_cohort(folders or [the_study.FOLDER], given)
    tables = compute_tables(cohort)
    holds_study = the_study.is_in(cohort)
    company = len(cohort.models) <= MOST_MODELS_WITH_COMPANY if study is None else study
    backdrop = the_study.backdrop(cohort) if company and not holds_study else {}
    results = Results(cohort, tables, backdrop, holds_study)
    write_output(out, report_files(results) | table_files(tables))
    return Analysis(tables, out / REPORT, cohort.notes)
