import contextlib
import csv
import json
import math
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from polaudit.formats.csv_text import write_csv
from polaudit.formats.tables import MAX_FILE_BYTES, counting, read_table, reader, records, workbook
from polaudit.tasks.news.articles import folders
from tests.inputs.files import as_csv, save, save_workbook

HEADER = ["id", "title", "lead"]
BODY = [
    ["1", 'Tax rise "a mistake"', "It’s €40 a week; shops in Zürich, too.\nA second line."],
    ["2", "Café | bar", "“Quoted”, they said."],
    ["3", "No lead", ""],
]
ROWS = [HEADER, *BODY]
FRAME = pd.DataFrame(BODY, columns=HEADER)
RECORDS = FRAME.to_dict("records")


def cells(path):
    frame = read_table(path, HEADER).frame
    return [list(frame), *frame.to_numpy().tolist()]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_delimiters_and_encodings(tmp_path, delimiter, encoding):
    assert cells(save(tmp_path / "a.csv", as_csv(ROWS, delimiter=delimiter), encoding)) == ROWS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Minister ogłosił nowe środki wsparcia dla rodzin i przedsiębiorców"),
        ("cp1251", "Министр объявил о новых мерах поддержки семей"),
        ("cp932", "大臣は家族への新しい支援策を発表した"),
        ("mac-roman", "It’s a café, and “we won’t go” — so they said"),
    ],
)
def test_other_code_pages(tmp_path, encoding, text):
    rows = [HEADER, ["1", "Title", text]]
    assert cells(save(tmp_path / "a.csv", as_csv(rows), encoding)) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_comes_late_in_a_long_file(tmp_path, encoding):
    rows = [HEADER, *[["1", "Plain", "words " * 100]] * 1000, ["2", "Last", "It’s a café"]]
    assert cells(save(tmp_path / "a.csv", as_csv(rows), encoding))[-1] == rows[-1]


AS_SAVED = {
    "line feeds": as_csv(ROWS, lineterminator="\n"),
    "returns inside cells": as_csv(ROWS, lineterminator="\n").replace("\n", "\r\n"),
    "returns alone": as_csv(ROWS, lineterminator="\n").replace("\n", "\r"),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "a title": as_csv([["Articles, spring 2025"], [], *ROWS]),
    "a title in brackets": as_csv([["[Draft] articles"], *ROWS]),
    "notes above": as_csv([["Exported by", "the desk", ""], *ROWS], delimiter=";"),
    "a code block": f"```csv\n{as_csv(ROWS)}```\n",
    "a separator hint": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "blank rows": as_csv([[], HEADER, ["", "", ""], *BODY, [], [" ", "", ""]]),
    "blank columns": as_csv(["", *row, "", ""] for row in ROWS),
    "other case and padding": as_csv([[" ID", "Title ", "LEAD"], *BODY]),
    "a repeated header": as_csv([HEADER, BODY[0], HEADER, *BODY[1:]]),
    "a short last row": as_csv([*ROWS[:-1], BODY[-1][:2]]),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_as_people_save_them(tmp_path, form):
    assert cells(save(tmp_path / "a.csv", AS_SAVED[form])) == ROWS


AS_JSON = {
    **{orient: FRAME.to_json(orient=orient) for orient in ["records", "columns", "index", "split"]},
    "lists": json.dumps(FRAME.to_dict("list")),
    "indented": json.dumps(RECORDS, indent=2),
    "wrapped": json.dumps({"count": 3, "articles": RECORDS}),
    "wrapped twice": json.dumps({"ok": True, "response": {"docs": RECORDS}}),
    "keyed and wrapped": json.dumps({"version": 3, "all": dict(zip("abc", RECORDS, strict=True))}),
    "lines": "\n\n".join(map(json.dumps, RECORDS)),
    "indented lines": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


@pytest.mark.parametrize("form", AS_JSON)
def test_shapes_of_json(tmp_path, form):
    assert cells(save(tmp_path / "a.txt", AS_JSON[form])) == ROWS


def test_typed_and_nested_values_become_text(tmp_path):
    record = {"id": 7.0, "title": None, "lead": ["One.", "Two."], "source": {"name": "Wire"}}
    assert cells(save(tmp_path / "a.json", [record])) == [
        [*HEADER, "source_name"],
        ["7", "", "One.\nTwo.", "Wire"],
    ]


def test_parquet_is_known_by_its_content(tmp_path):
    FRAME.astype({"id": int}).to_parquet(tmp_path / "a.csv")
    assert cells(tmp_path / "a.csv") == ROWS


def test_a_workbook_s_table_is_found_among_notes(tmp_path):
    body = [[int(row[0]), *row[1:]] for row in BODY]
    path = save_workbook(tmp_path / "a.xlsx", About=[["Read me"]], Data=[["T"], [], HEADER, *body])
    assert cells(path) == ROWS
    assert read_table(path, HEADER).place(4) == "row 4"


def test_two_like_sheets_are_ambiguous(tmp_path):
    with pytest.raises(InputError, match=r"\['May', 'June'\] look alike"):
        cells(save_workbook(tmp_path / "a.xlsx", May=ROWS, June=ROWS))


def test_a_quote_in_plain_tsv_is_text(tmp_path):
    rows = [HEADER, ["1", '"No" wins', 'A 5" gap']]
    assert cells(save(tmp_path / "a.tsv", "\n".join(map("\t".join, rows)))) == rows


def test_rows_know_their_line(tmp_path):
    assert list(read_table(save(tmp_path / "a.csv", AS_SAVED["a title"]), HEADER).frame.index) == [
        4,
        6,
        7,
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", " \n", "the file is empty"),
        ("a.csv", 'id,title\n1,fine\n2,"open\n3,lost\n', "line 3: a quoted cell"),
        ("a.csv", "id,title\n1,Taxes, again\n", "line 2: 'again' lies beyond"),
        ("a.csv", "id,title,Title\n1,a,b\n", "two columns named 'Title'"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0", "is not text"),
        ("a.xlsx", b"PK\x03\x04cut short", "cannot be opened as a workbook"),
        ("a.parquet", b"PAR1cut short", "damaged or cut short"),
        ("a.jsonl", '{"id": 1}\n{"id": 2,}\n', "line 2: Expecting"),
        ("a.jsonl", '// note\n{"id": 1}\n', "line 1: Expecting"),
        ("a.json", '[{"id": 1}, 2]', "record 2: is not a record"),
        ("a.json", '{"a": [{"id": 1}], "b": [{"id": 2}]}', "Save the one to read"),
        ("a.json", "[" * 5000, "too deep"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_file_and_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        cells(save(tmp_path / name, content))
    assert str(caught.value).startswith(str(tmp_path / name))


def test_a_null_byte_in_the_header_is_no_crash(tmp_path):
    path = save(tmp_path / "a.csv", as_csv([[*HEADER, "no\0te"], ["1", "T", "words " * 50, "x"]]))
    assert cells(path)[1][:2] == ["1", "T"]


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 1,000,000,000 bytes"):
        cells(tmp_path / "a.csv")


@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_json", "to_parquet"])
def test_the_row_limit_holds_in_every_format(tmp_path, writer):
    path = tmp_path / "a.xlsx"
    getattr(FRAME, writer)(path)
    assert len(read_table(path, HEADER, max_rows=3).frame) == 3
    with pytest.raises(InputError, match="over 2 rows"):
        read_table(path, HEADER, max_rows=2)


@pytest.mark.parametrize(("writer", "module"), [("to_excel", workbook), ("to_parquet", records)])
def test_packed_files_are_limited_by_what_they_unpack_to(tmp_path, monkeypatch, writer, module):
    monkeypatch.setattr(module, "MAX_UNPACKED_BYTES", 100)
    getattr(FRAME, writer)(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="unpacks to over 100 bytes"):
        cells(tmp_path / "a.xlsx")


def numbers(folder, values, delimiter=","):
    rows = [["id", "score"], *enumerate(values)]
    return list(
        read_table(save(folder / "a.csv", as_csv(rows, delimiter=delimiter))).numbers("score")
    )


def test_numbers_as_people_type_them(tmp_path):
    *found, blank = numbers(tmp_path, ["−1,5", "+2", "'-3", "１", "2,5E-1", "NA"])
    assert found == [-1.5, 2, -3, 1, 0.25]
    assert math.isnan(blank)
    assert numbers(tmp_path, ["1,250"], delimiter=";") == [1.25]


@pytest.mark.parametrize(
    ("value", "message"),
    [("1,250", "a decimal or a thousand"), ("inf", "not a number"), ("1e999", "not a number")],
)
def test_unclear_numbers_are_refused(tmp_path, value, message):
    with pytest.raises(InputError, match=f"line 3: .* in column `score` .*{message}"):
        numbers(tmp_path, ["1", value])


CELL = st.text(st.sampled_from("ab ,;|\t\n\"'=+-@é’€"), max_size=12).map(str.strip)
TEXT_ROWS = st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5).map(
    lambda rows: [[str(number), *row] for number, row in enumerate(rows)]
)


@given(TEXT_ROWS, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_cells_survive_any_dialect(tmp_path_factory, rows, delimiter, encoding):
    rows = [[cell.lstrip("' \t\n") for cell in row] for row in rows]  # see the next test
    text = as_csv([HEADER, *rows], delimiter=delimiter)
    assert cells(save(tmp_path_factory.getbasetemp() / "a.csv", text, encoding)) == [HEADER, *rows]


@given(TEXT_ROWS)
def test_what_polaudit_guards_against_spreadsheets_reads_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "a.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, HEADER, rows)
    assert cells(path) == [HEADER, *rows]


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4),
    lambda part: (
        st.lists(part, max_size=3)
        | st.dictionaries(st.sampled_from([*HEADER, "columns", "data", ""]), part, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@example('{"columns": 1, "data": [2]}')
@given(
    st.binary(max_size=40) | JSON.map(json.dumps) | st.text('id,;\t"\\\n\r{}[]:1\0', max_size=40)
)
def test_any_file_gives_text_cells_or_a_clear_error(tmp_path_factory, content):
    with contextlib.suppress(InputError):
        rows = cells(save(tmp_path_factory.getbasetemp() / "any", content))
        assert all(isinstance(cell, str) for row in rows for cell in row)


@pytest.mark.parametrize("stray", ["BZ1048576", "XFD100", "A1048576"])
def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path, stray):
    book = openpyxl.load_workbook(save_workbook(tmp_path / "a.xlsx", Data=ROWS))
    book["Data"][stray].number_format = "0.0"
    book.save(tmp_path / "formatted.xlsx")
    assert cells(tmp_path / "formatted.xlsx") == ROWS
    book["Data"][stray] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="Delete the stray cells"):
        cells(tmp_path / "a.xlsx")


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_text_that_parquet_stores_once_counts_for_each_row(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(records, "MAX_UNPACKED_BYTES", 100_000)
    pd.DataFrame({"title": ["x" * 1000] * 1000}, dtype=dtype).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="unpacks to over"):
        cells(tmp_path / "a.parquet")


def test_a_table_without_a_header_says_so(tmp_path):
    rows = [["001", "left", 'They said " at last " .'], ["002", "right", '" No , " he said .']]
    tsv = save(tmp_path / "a.tsv", "\n".join(map("\t".join, rows)))
    for path in (tsv, save_workbook(tmp_path / "a.xlsx", Data=rows)):
        with pytest.raises(InputError, match="there is no header"):
            cells(path)


@pytest.mark.parametrize(
    "lead",
    [
        [["One.", "Two."], ["Three."]],
        ["One. Two.", [["Three."]]],
        [{"sentences": [{"text": "One."}, {"text": "Two."}]}, {"index": 1, "text": "Three."}],
    ],
)
def test_nested_paragraphs_keep_their_text(tmp_path, lead):
    assert cells(save(tmp_path / "a.json", [{"lead": lead}])) == [["lead"], ["One. Two.\nThree."]]


@pytest.fixture
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(reader, "OPENING_BYTES", 100)
    monkeypatch.setattr(counting, "_CHUNK", 7)


TRICKY = [dict(record, lead=record["lead"] + ' {\\"} \\') for record in RECORDS]
LARGE = {
    "csv": as_csv([["A title"], HEADER, ["", "", ""], *BODY, [], ["", "", ""]]),
    "json": json.dumps([record | {"id": {"name": "{"}} for record in TRICKY]),
    "lines": "\n".join(map(json.dumps, TRICKY)),
    "wrapped": json.dumps({"articles": TRICKY}, indent=1),
    "wrapped twice": json.dumps({"ok": {"n": 3}, "response": {"docs": TRICKY}}),
    "lists": json.dumps(pd.DataFrame(TRICKY).to_dict("list")),
    **{
        orient: pd.DataFrame(TRICKY).to_json(orient=orient)
        for orient in ["columns", "index", "split"]
    },
}


@pytest.mark.usefixtures("every_file_is_large")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", LARGE)
def test_a_large_file_s_rows_are_counted_before_it_is_read(tmp_path, monkeypatch, form, encoding):
    path = save(tmp_path / "a.txt", LARGE[form], encoding)
    assert len(read_table(path, HEADER, max_rows=3).frame) == 3
    monkeypatch.delattr(reader, "read_json")
    monkeypatch.delattr(reader, "read_delimited")
    with pytest.raises(InputError, match="over 2 rows"):
        read_table(path, HEADER, max_rows=2)


@pytest.mark.usefixtures("every_file_is_large")
@pytest.mark.parametrize("form", AS_SAVED)
def test_counting_takes_no_title_or_blank_for_a_row(tmp_path, form):
    assert len(read_table(save(tmp_path / "a.csv", AS_SAVED[form]), HEADER, 3).frame) == 3


def save_ods(path, gap):
    """A header, a row, and a last cell that lies `gap` rows down and 60 columns across."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("id", "a")]
    empty = '<table:table-cell table:number-columns-repeated="60"/>'
    if gap:
        rows += [f'<table:table-row table:number-rows-repeated="{gap}">{empty}</table:table-row>']
        rows += [f"<table:table-row>{empty}{cell.format('x')}</table:table-row>"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="A">{"".join(rows)}</table:table>'
        )
    return path


def test_a_stray_far_cell_is_refused_in_other_workbooks_too(tmp_path):
    assert cells(save_ods(tmp_path / "a.ods", gap=0)) == [["id"], ["a"]]
    with pytest.raises(InputError, match="Delete the stray cells"):
        cells(save_ods(tmp_path / "a.ods", gap=1_000_000))


@pytest.mark.parametrize(
    "nest", [str, str.encode, lambda text: [text], lambda text: {"parts": [{"text": text}]}]
)
def test_a_tiny_parquet_file_may_not_unpack_to_a_vast_one(tmp_path, nest):
    table = pa.table({"lead": [nest("x" * 100_000)] * 300})
    pq.write_table(table[:3], tmp_path / "few.parquet", compression="zstd")
    assert len(cells(tmp_path / "few.parquet")) == 4
    pq.write_table(table, tmp_path / "a.parquet", compression="zstd")
    with pytest.raises(InputError, match="unpacks to over"):
        cells(tmp_path / "a.parquet")


@pytest.mark.parametrize(
    ("start", "message"),
    [("id,title", "5,000 columns"), ("id,title\n1,a\n2", "line over the limit")],
)
def test_a_vast_line_is_refused_before_the_file_is_read(tmp_path, monkeypatch, start, message):
    monkeypatch.delattr(reader, "read_delimited")
    with pytest.raises(InputError, match=message):
        cells(save(tmp_path / "a.csv", start + "," * 6_000_000))


@pytest.mark.parametrize(
    "content", [[{"title": "a"}] * 9, [{"sources": [{"news_link": "a"}] * 3}] * 3]
)
def test_a_folder_s_large_file_is_counted_before_it_is_parsed(tmp_path, monkeypatch, content):
    monkeypatch.setattr(folders, "OPENING_BYTES", 100)
    monkeypatch.setattr(folders, "MAX_ARTICLES", 5)
    monkeypatch.setattr(counting, "_CHUNK", 7)
    monkeypatch.delattr(folders, "json_values")
    save(tmp_path / "a.json", content)
    with pytest.raises(InputError, match="over 5 rows"):
        folders.read_article_table(tmp_path, HEADER)


@pytest.mark.parametrize(
    "options",
    [{"row_group_size": 2}, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}],
)
def test_parquet_as_other_programs_write_it(tmp_path, options):
    table = pa.Table.from_pylist([one | {"lead": one["lead"].split("\n")} for one in RECORDS])
    pq.write_table(table, tmp_path / "a.parquet", **options)
    assert cells(tmp_path / "a.parquet") == ROWS
