"""Opens and saves a grading sheet, as a person's spreadsheet program would."""

import csv
import io

import openpyxl


def load(sheet):
    if sheet.suffix == ".xlsx":
        cells = [[one or "" for one in row] for row in openpyxl.load_workbook(sheet).active.values]
    else:
        cells = list(csv.reader(io.StringIO(sheet.read_text("utf-8-sig"))))
    header, *body = cells[[row[0] for row in cells].index("id") :]
    return [dict(zip(header, row, strict=True)) for row in body]


def save(sheet, rows):
    cells = [list(rows[0]), *(list(row.values()) for row in rows)]
    if sheet.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in cells:
            book.active.append(row)
        book.save(sheet)
    else:
        with sheet.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(cells)
