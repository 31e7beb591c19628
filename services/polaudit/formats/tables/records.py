"""JSON, JSON Lines, YAML and Parquet: formats whose records name their own fields."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import RootModel

from polaudit.core.errors import InputError
from polaudit.formats.documents import parse_yaml
from polaudit.formats.tables.grid import Grid
from polaudit.formats.tables.header import known_in
from polaudit.formats.tables.table import Table

MAX_UNPACKED_BYTES = 2_000_000_000
_SPARE_BYTES = 20_000_000
_UNPACKED_PER_STORED_BYTE = 1000  # for Parquet
KEY = "key"  # the column for the keys of a JSON object that lists its records by name
_TEXT_FIELDS = ["text", "sentence", "sentences", "paragraph", "content"]
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_SPACE = re.compile(r"\s*")


def cell_text(value: object) -> str:
    """Return a typed value as CSV would hold it. A list of texts is an article's paragraphs."""
    match value:
        case str():
            text = value.replace("\r\n", "\n") if "\r" in value else value
            return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if value != value else repr(value).removesuffix(".0")
        case list():
            return "\n".join(" ".join(_sentences(part)) for part in value)
        case bytes():
            return value.decode(errors="replace")
    return str(value)


def _sentences(paragraph: object) -> Iterator[str]:
    """Yield a paragraph's text, which may be nested in lists or in records with a `text`."""
    pending = [paragraph]
    while pending:
        part = pending.pop()
        if isinstance(part, list):
            pending += reversed(part)
        elif isinstance(part, dict):
            pending += [part[name] for name in _TEXT_FIELDS if name in part][:1]
        else:
            yield cell_text(part)


def json_values(path: Path, file: TextIO) -> Iterator[tuple[int, Any]]:
    """Yield each top-level value with its line: one for JSON, many for JSON Lines."""
    lines = enumerate(file, 1)
    decoder = json.JSONDecoder(strict=False)
    try:
        for line, text in lines:
            if not text.strip():
                continue
            try:
                yield line, decoder.decode(text)
            except json.JSONDecodeError:  # a value that goes on over several lines
                yield from _multiline_values(decoder, text + file.read(), line)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: {error.msg}. Mend the JSON.") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: the JSON is too deep or its numbers too long.") from error


def _multiline_values(decoder: json.JSONDecoder, text: str, line: int) -> Iterator[tuple[int, Any]]:
    start = end = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        value, end = decoder.raw_decode(text, start)
        yield line, value


def read_json(grid: Grid, text: TextIO) -> Table:
    """Read JSON Lines, or JSON in any of the usual shapes of a table."""
    values = json_values(grid.path, text)
    first = list(islice(values, 2))
    if len(first) == 1:
        return from_records(grid, enumerate(_records_in(grid, first.pop()[1]), 1), "record")
    return from_records(grid, chain(first, values), "line")


def read_yaml(grid: Grid, content: bytes) -> Table:
    """Read YAML in any of the shapes that JSON may have."""
    value = _as_typed(parse_yaml(content, RootModel[Any], str(grid.path)).root)
    return from_records(grid, enumerate(_records_in(grid, value), 1), "record")


def _as_typed(value: Any) -> Any:
    """Turn YAML's numbers back into the text that was typed, so that 1.10 is not 1.1."""
    if isinstance(value, dict):
        return {cell_text(_as_typed(key)): _as_typed(part) for key, part in value.items()}
    if isinstance(value, list):
        return [*map(_as_typed, value)]
    return getattr(value, "typed", value)


def _records_in(grid: Grid, value: Any) -> list[Any]:
    """Return the records of one JSON value: a list, a wrapper, or an object of rows or columns."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = {
        key: part
        for key, part in value.items()
        if isinstance(part, list) and part and isinstance(part[0], dict)
    }
    match value:
        case {"columns": [*names], "data": [*rows]} if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]  # pandas' split
    inner = {key: known_in(list(part[0]), grid.known) for key, part in lists.items()}
    if inner and max(inner.values()) >= known_in(list(value), grid.known):
        best = [key for key in inner if inner[key] == max(inner.values())]
        if len(best) > 1:
            raise grid.refuse(f"holds the lists {best}. Save the one to read on its own.")
        return lists[best[0]]
    if wrapped := _wrapped_tables(value, grid.known):
        if len(wrapped) > 1:
            raise grid.refuse(f"holds the tables {wrapped}. Save the one to read on its own.")
        return _records_in(grid, value[wrapped[0]])
    if KEY in grid.known and (keyed := _keyed_records(value, grid.known)):
        return keyed
    if value and all(isinstance(part, dict) for part in value.values()):
        if known_in(list(value), grid.known) > known_in(
            list(next(iter(value.values()))), grid.known
        ):
            keys = dict.fromkeys(key for column in value.values() for key in column)
            return [{name: column.get(key) for name, column in value.items()} for key in keys]
        return list(value.values())
    if value and all(isinstance(part, list) for part in value.values()):
        if len({len(part) for part in value.values()}) > 1:
            raise grid.refuse("its lists differ in length. Write a list of records.")
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    return [value]


def _wrapped_tables(value: dict[str, Any], known: Set[str]) -> list[str]:
    """Return the keys whose object holds records, as `sources` in `{"sources": {"a": {...}}}`."""
    enough = max(known_in(list(value), known), 1)

    def is_records(part: object) -> bool:
        first = part[0] if isinstance(part, list) and part else part
        return isinstance(first, dict) and known_in(list(first), known) >= enough

    return [
        key
        for key, part in value.items()
        if isinstance(part, dict)
        and not known_in([key, *part], known)
        and any(map(is_records, part.values()))
    ]


def _keyed_records(value: dict[str, Any], known: Set[str]) -> list[dict[str, Any]]:
    """Return the records of `{name: record}` or `{name: label}`, each with its name."""
    records = [
        {KEY: key} | part
        for key, part in value.items()
        if isinstance(part, dict) and known_in(list(part), known)
    ]
    if records or known_in(list(value), known):
        return records
    if any(isinstance(part, dict | list) for part in value.values()):
        return []
    return [{KEY: key, "label": label} for key, label in value.items()]


def from_records(grid: Grid, records: Iterable[tuple[int, Any]], unit: str) -> Table:
    """Build a table from parsed records, each with its place in the file."""

    def fields(place: int, record: Any) -> dict[str, str]:
        if not isinstance(record, dict):
            raise grid.refuse('is not a record. Write {"column": "value"}.', f"{unit} {place}")
        return {cell_text(name): cell_text(value) for name, value in _flatten(record).items()}

    return grid.from_fields(((place, fields(place, record)) for place, record in records), unit)


def _flatten(record: Mapping[str, object]) -> dict[str, object]:
    """Flatten one level: `{"source": {"name": ...}}` gives the column `source_name`."""
    flat: dict[str, object] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}_{name}": part for name, part in value.items()}
        else:
            flat[key] = value
    return flat


def read_parquet(grid: Grid, content: BinaryIO) -> Table:
    """Read Parquet, once its metadata shows that it is within the limits."""
    try:
        file = pq.ParquetFile(content)
        about = file.metadata
        grid.check_size(about.num_rows, about.num_columns)
        stored = content.seek(0, os.SEEK_END)
        limit = min(MAX_UNPACKED_BYTES, _SPARE_BYTES + _UNPACKED_PER_STORED_BYTE * stored)
        if any(size > limit for size in accumulate(_unpacked_sizes(content, about))):
            raise grid.refuse(f"unpacks to over {limit:,} bytes, its limit. Shorten its texts.")
        rows = (record for batch in file.iter_batches(1000) for record in batch.to_pylist())
        return from_records(grid, enumerate(rows, 1), "record")
    except (pa.ArrowException, OSError) as error:
        raise grid.refuse("is damaged or cut short Parquet. Save it again.") from error


def _unpacked_sizes(content: BinaryIO, about: pq.FileMetaData) -> Iterator[int]:
    """Measure the data part by part. Parquet's stated size counts a repeated value only once."""
    for number in range(about.num_row_groups):
        group = about.row_group(number)
        yield group.total_byte_size
        repeated = []
        for at, column in enumerate(about.schema):
            yield group.column(at).num_values * max(column.length, 4)
            encodings = " ".join(group.column(at).encodings)
            if column.physical_type == "BYTE_ARRAY" and "DELTA" not in encodings:
                repeated.append(column.path)  # the library reads no other as a dictionary
        file = pq.ParquetFile(content, metadata=about, read_dictionary=repeated)
        for batch in file.iter_batches(row_groups=[number]):
            yield sum(map(_text_bytes, batch.columns))


def _text_bytes(part: pa.Array) -> int:
    if isinstance(part, pa.DictionaryArray):
        return pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0
    if isinstance(part, pa.StructArray):
        return sum(map(_text_bytes, part.flatten()))
    return _text_bytes(part.values) if pa.types.is_nested(part.type) else 0
