"""What the Python functions return: result folders and analyses, as DataFrames and charts."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from polaudit.app.folder import REPORT
from polaudit.app.inline import Chart, charts_in, summary_html
from polaudit.app.values import Location
from polaudit.audit.spec import read_manifest
from polaudit.core.errors import InputError
from polaudit.core.files import explaining_os_errors
from polaudit.core.text import count, usd
from polaudit.formats.csv_text import unguard
from polaudit.results import analyze, replies
from polaudit.results.build import MODELS
from polaudit.results.install import DATA_FILES

_FRAMES = {Path(name).stem: name for name in [MODELS, *DATA_FILES]}
# Columns that are text even where they look like numbers.
_TEXT = {column for file in DATA_FILES.values() for column in file.key} - {"run"}
_TEXT |= {"answer", "outlet", "story", "topic", "release", "side", "better", "text"}


class Results:
    """A result folder, or an exported copy.

    Each data file is a DataFrame under its name without `.csv`, read on first use: `models`, and
    the files of every kind of task, such as `answers`, `scores` and `labels`. A local
    model adds `probabilities`. It can be given wherever a function takes a folder.

    Attributes:
        folder: The folder's path.
        manifest: Its `audit.json`.
        report: The path of its `report.html`, which an audit with `report: false` lacks.

    Raises:
        InputError: If the folder has no readable `audit.json`.
    """

    def __init__(self, folder: Location) -> None:
        self.folder = Path(folder)
        self.manifest = read_manifest(self.folder)
        self.report = self.folder / REPORT

    def __repr__(self) -> str:
        reason = f": {self.manifest.reason}" if self.manifest.reason else ""
        return f"<Results in {self.folder}, {self.manifest.state}{reason}>"

    def __fspath__(self) -> str:
        return str(self.folder)

    def _repr_html_(self) -> str:
        manifest = self.manifest
        totals = f"{count(manifest.totals.calls, 'call')}, {usd(manifest.totals.cost_usd)}"
        state = manifest.state.capitalize() + (f": {manifest.reason}" if manifest.reason else "")
        held = [name for name, file in _FRAMES.items() if (self.folder / file).is_file()]
        notes = [f"{state} ({totals}).", f"DataFrames: {', '.join([*held, 'replies'])}."]
        return summary_html(manifest.audit.name, notes, self.report)

    @property
    def complete(self) -> bool:
        """Whether the audit finished. If not, `manifest.reason` says why."""
        return self.manifest.state == "finished"

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in _FRAMES:
            raise AttributeError(f"'Results' object has no attribute {name!r}")
        if not (path := self.folder / _FRAMES[name]).is_file():
            raise InputError(
                f"{self.folder}: has no {path.name}. If its audit gives such results, "
                "`run` writes the file again, at no cost."
            )
        frame = self.__dict__[name] = _read(path)  # read only once
        return frame

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_FRAMES})

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The analysis tables in `tables/`, by file name without `.csv`."""
        return {path.stem: _read(path) for path in sorted(self.folder.glob("tables/*.csv"))}

    @cached_property
    def replies(self) -> pd.DataFrame:
        """Each attempt that counts, with its `question` and `reply` unless they are withheld."""
        with explaining_os_errors(self.folder, "Restore it from a copy."):
            rows = replies.reply_rows(self.folder, self.manifest.audit)
            # As objects, since a reply may hold what pandas' text columns cannot.
            frame = pd.DataFrame(rows, columns=replies.COLUMNS, dtype=object)
        numbers = dict.fromkeys(("run", "attempt", "input_tokens", "output_tokens"), int)
        frame = frame.astype({**numbers, "cost_usd": float})
        return frame.assign(at=pd.to_datetime(frame["at"], format="ISO8601", utc=True))

    @property
    def figures(self) -> dict[str, Chart]:
        """The charts in `figures/`, by file name without its suffix."""
        return charts_in(self.folder)


@dataclass(frozen=True)
class Analysis(analyze.Analysis):
    """What `analyze` made: `tables`, `figures`, `notes`, and the path of the `report`."""

    @property
    def figures(self) -> dict[str, Chart]:
        """The charts in `figures/`, by file name without its suffix."""
        return charts_in(self.report.parent)

    def __repr__(self) -> str:
        return f"<Analysis in {self.report.parent}>"

    def _repr_html_(self) -> str:
        return summary_html("Analysis", self.notes, self.report)


def _read(path: Path) -> pd.DataFrame:
    frame = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT, "str"), keep_default_na=False, na_values=["", "undefined"]
    )
    for column in frame.columns[frame.dtypes == "str"]:
        frame[column] = frame[column].map(unguard, na_action="ignore")
    return frame
