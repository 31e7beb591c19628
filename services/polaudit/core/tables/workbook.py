"""Excel and OpenDocument workbooks."""

import io
import zipfile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from polaudit.core.tables.grid import Grid
from polaudit.core.tables.header import HEADER_WITHIN, find_header, known_in
from polaudit.core.tables.records import MAX_UNPACKED_BYTES, cell_text
from polaudit.core.tables.table import Table


def read_workbook(grid: Grid, content: bytes) -> Table:
    """Reads the one visible sheet whose header has the most known columns."""
    try:
        _refuse_oversize(grid, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [
            one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible
        ]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise grid.refuse(
            "cannot be opened as a workbook. Unpack an archive, take off a password, or save it "
            "again as xlsx or CSV."
        ) from error
    headers = {}
    for name, sheet in sheets.items():
        rows = sheet.to_python(skip_empty_area=False, nrows=HEADER_WITHIN)
        if head := [[cell_text(cell) for cell in row] for row in rows]:
            at = find_header(head, grid.known)
            headers[name] = known_in(head[at], grid.known), at, head[at]
    if not headers:
        raise grid.refuse("the workbook is empty. Add a header and rows.")
    most = max(found for found, _, _ in headers.values())
    best = [name for name in headers if headers[name][0] == most]
    if len(best) > 1 and most:
        raise grid.refuse(f"the sheets {best} look alike. Save the one to read on its own.")
    _, at, header = headers[best[0]]
    grid.check_size(sheets[best[0]].height - HEADER_WITHIN, len(header))
    body = enumerate(sheets[best[0]].to_python(skip_empty_area=False)[at + 1 :], at + 2)
    return grid.from_rows(header, ((row, [*map(cell_text, cells)]) for row, cells in body), "row")


def _refuse_oversize(grid: Grid, content: bytes) -> None:
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise grid.refuse(f"unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Split it.")
