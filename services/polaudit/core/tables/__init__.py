"""The one place that reads a table, in whichever way it was saved."""

from polaudit.core.tables.header import normalise_header
from polaudit.core.tables.reader import MAX_FILE_BYTES, MAX_ROWS, read_table
from polaudit.core.tables.table import Table

__all__ = ["MAX_FILE_BYTES", "MAX_ROWS", "Table", "normalise_header", "read_table"]
