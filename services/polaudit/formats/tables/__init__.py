"""The one place that reads a table, in whichever way it was saved."""

from polaudit.formats.tables.header import normalise_header
from polaudit.formats.tables.reader import MAX_FILE_BYTES, MAX_ROWS, read_table
from polaudit.formats.tables.table import Table

__all__ = ["MAX_FILE_BYTES", "MAX_ROWS", "Table", "normalise_header", "read_table"]
