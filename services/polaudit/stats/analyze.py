"""From result folders to tables, figures and a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from polaudit.stats.analysis.load import load_cohort
from polaudit.stats.analysis.tables import Tables, compute_tables
from polaudit.stats.report.table_files import write_tables


@dataclass(frozen=True)
class Analysis:
    tables: Tables


def analyze(folders: Sequence[Path], out: Path) -> Analysis:
    tables = compute_tables(load_cohort(folders))
    write_tables(tables, out / "tables")
    return Analysis(tables)
