"""Saves dicts and DataFrames as temporary files, so that the readers of files check them too."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from polaudit.app.reading import AuditLocation, AuditPath
from polaudit.core.errors import InputError, PolauditError
from polaudit.tasks import KINDS

Location = str | os.PathLike[str]  # `Results` is one
Document = Location | Mapping[str, Any]
TableLike = Location | pd.DataFrame

AUDIT = "audit"
# What an unnamed table is called in results, by the key of the audit that asks for its tasks.
_TASK_NAMES = {
    kind.key: "my-" + (kind.collection.noun if kind.collection else kind.name).replace(" ", "-")
    for kind in KINDS.values()
}


class Values:
    """Gives a path for each value. Use `saved_values` to get one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.labels: dict[str, str] = {}  # by path: what errors call the value
        self._task_names: set[str] = set()

    def audit(self, audit: Document) -> AuditPath:
        """Locate an audit. Paths in a dict start from the working folder."""
        if not isinstance(audit, Mapping):
            return _path(audit, AUDIT)
        plain = {key: self._plain(value, str(key), str(key)) for key, value in audit.items()}
        return AuditLocation(self._save(plain, f"{AUDIT}.json", AUDIT), base=Path())

    def file(self, value: Document | TableLike, name: str) -> Location:
        """Locate a table or a document, which is called `name` unless it has its own."""
        if isinstance(value, pd.DataFrame):
            name = _name_of(value, name)
            return self._save(_records(value, name), f"{name}.jsonl", f"DataFrame {name!r}")
        if isinstance(value, Mapping):
            return self._save(dict(value), f"{name}.json", name)
        _path(value, name)
        return value  # as typed: `./x` is a path, where `x` may be a name

    def task(self, value: Document | TableLike, section: str) -> Location:
        """Locate an instrument or the like, named as it would be in that section of an audit."""
        if isinstance(value, pd.DataFrame):
            return self.file(value, self._task_name(value, section))
        return self.file(value, _TASK_NAMES[section])

    def _plain(self, value: object, section: str, key: str) -> object:
        """Replace each table and document in a part of an audit by its path."""
        is_task = section in _TASK_NAMES and key in (section, "name")
        if isinstance(value, pd.DataFrame):
            return os.fspath(self.task(value, section) if is_task else self.file(value, key))
        if isinstance(value, Mapping):
            if is_task and "items" in value:
                return os.fspath(self.task(value, section))
            return {name: self._plain(part, section, str(name)) for name, part in value.items()}
        if isinstance(value, list | tuple):
            return [self._plain(part, section, key) for part in value]
        return value

    def _task_name(self, frame: pd.DataFrame, section: str) -> str:
        name = _name_of(frame, _TASK_NAMES[section])
        if name in self._task_names:
            raise InputError(
                f"{AUDIT}: {section}: two DataFrames are both called {name!r}. Name each, as in "
                'frame.attrs["name"] = "wave-2".'
            )
        self._task_names.add(name)
        return name

    def _save(self, data: object, file_name: str, label: str) -> Path:
        try:
            text = json.dumps(data, default=_as_json)
        except (TypeError, ValueError) as error:
            raise InputError(f"{label}: {error}. Use text, numbers, lists and dicts.") from None
        path = self._folder / str(len(self.labels)) / file_name
        path.parent.mkdir()
        path.write_text(text)
        self.labels[str(path)] = label
        return path


@contextmanager
def saved_values() -> Iterator[Values]:
    """Keep values on disk for the length of the block. Errors name the value, not its file."""
    with tempfile.TemporaryDirectory(prefix="polaudit-values-") as folder:
        values = Values(Path(folder))
        try:
            yield values
        except PolauditError as error:
            message = str(error)
            for path, label in values.labels.items():
                message = message.replace(path, label)
            error.args = (message,)
            raise


def _path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name}: cannot be a {type(value).__name__}. See the function's help.")
    return Path(value)


def _name_of(frame: pd.DataFrame, default: str) -> str:
    name = frame.attrs.get("name", default)
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w .-]{0,63}", name)):
        raise InputError(
            f"{name!r} cannot name a DataFrame. Use at most 64 letters, digits and dashes."
        )
    return name


def _records(frame: pd.DataFrame, name: str) -> list[dict[Any, Any]]:
    """List a DataFrame's rows. Its index is a column too, unless it only numbers them."""
    if frame.columns.nlevels > 1:
        raise InputError(f"DataFrame {name!r}: its columns have several levels. Keep one.")
    index = frame.index
    if named := [one for one in index.names if one is not None and one not in frame.columns]:
        frame = frame.reset_index(named)
    elif index.names == [None] and not pd.api.types.is_integer_dtype(index):
        frame = frame.reset_index(names="", allow_duplicates=True)  # as `to_csv` heads it
    frame = frame.rename(columns=str)
    if len(twice := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"DataFrame {name!r}: has two columns named {twice[0]!r}. Keep one.")
    frame = frame.convert_dtypes()  # a gap has turned a column's 1 into 1.0
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _as_json(value: Any) -> object:
    """Convert what `json` cannot write: paths, dates, and NumPy's numbers and arrays."""
    if isinstance(value, os.PathLike):
        # `Path` drops the `./` that tells a path from a name.
        return os.path.join(os.curdir, value)  # noqa: PTH118
    for method in ("isoformat", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"a {type(value).__name__} cannot be read")
