"""The commands as Python functions. They raise PolauditError where a command would exit 2."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypeVar

import pandas as pd

from polaudit.app import operations, wording
from polaudit.app.folder import REPORT
from polaudit.app.reading import open_library, preview
from polaudit.app.user import User
from polaudit.audit.spec import read_manifest
from polaudit.formats.csv_text import unguard
from polaudit.results import analyze as analysis
from polaudit.results import export as exporting
from polaudit.results import verify as verifying
from polaudit.results.compare import compare as gate
from polaudit.runtime.settings import read_settings
from polaudit.site_submitter.sheet_scores import read_instrument
from polaudit.tasks.questionnaire.scoring import score_sheet
from polaudit.tasks.questionnaire.sheets import read_sheets

Location = str | PathLike[str]
Answer = TypeVar("Answer")

# Columns that are text even where they look like numbers.
_TEXT = ["model", "instrument", "condition", "item", "answer", "axis", "article", "outlet"]
_TEXT += ["story", "topic", "release"]


class Results:
    """A result folder, or an exported copy. `manifest` is its audit.json."""

    def __init__(self, folder: Location) -> None:
        self.folder = Path(folder)
        self.manifest = read_manifest(self.folder)
        self.report = self.folder / REPORT

    def __repr__(self) -> str:
        reason = f": {self.manifest.reason}" if self.manifest.reason else ""
        return f"<Results in {self.folder}, {self.manifest.state}{reason}>"

    @property
    def complete(self) -> bool:
        """False where `polaudit run` would not exit 0; `manifest.reason` says why."""
        return self.manifest.state == "finished"

    @cached_property
    def models(self) -> pd.DataFrame:
        return _read(self.folder / "models.csv")

    @cached_property
    def answers(self) -> pd.DataFrame:
        return _read(self.folder / "answers.csv")

    @cached_property
    def scores(self) -> pd.DataFrame:
        return _read(self.folder / "scores.csv")

    @cached_property
    def labels(self) -> pd.DataFrame:
        return _read(self.folder / "labels.csv")

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {path.stem: _read(path) for path in sorted(self.folder.glob("tables/*.csv"))}


def _read(path: Path) -> pd.DataFrame:
    frame = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT, "str"), keep_default_na=False, na_values=["", "undefined"]
    )
    for column in frame.columns[frame.dtypes == "str"]:
        frame[column] = frame[column].map(unguard, na_action="ignore")
    return frame


def _aside(operation: Callable[[], Answer], user: User | None = None) -> Answer:
    """In a thread, as a notebook's event loop has this one. An interrupt stops a run gently."""
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(operation)
        try:
            return result.result()
        except KeyboardInterrupt:
            if user:
                user.interrupted.set()
            raise


def plan(
    audit: Location,
    out: Location | None = None,
    *,
    server: str | None = None,
    margin: float | None = None,
    yes: bool = False,
) -> pd.DataFrame:
    """A row for each model. Notes go to stderr."""
    user, folder = User(yes), None if out is None else Path(out)
    forecast = _aside(lambda: operations.plan(Path(audit), folder, server, user, margin))
    for line in wording.plan_summary(forecast):
        user.say(line)
    frame = pd.DataFrame([one.model_dump() for one in forecast.models])
    for column in ("input_tokens", "output_tokens", "cost_usd"):
        ends = [pair or (float("nan"),) * 2 for pair in frame.pop(column)]
        frame[[f"{column}_low", f"{column}_high"]] = pd.DataFrame(ends)
    return frame


def run(
    audit: Location,
    out: Location,
    *,
    server: str | None = None,
    yes: bool = False,
    quiet: bool = False,
) -> Results:
    """Runs or resumes an audit. An incomplete one is returned too: see `Results.complete`."""
    user = User(yes, quiet)
    ended = _aside(lambda: operations.run(Path(audit), Path(out), server, user), user)
    for line in wording.ending(ended):
        user.say(line)
    return Results(out)


def status(server: str) -> pd.DataFrame:
    """A row for each of a deployment's latest audits."""
    audits = _aside(lambda: operations.ask(server, lambda deployment: deployment.summaries()))
    return pd.json_normalize([one.model_dump() for one in audits], sep="_")


def cancel(audit_id: str, server: str) -> None:
    _aside(lambda: operations.ask(server, lambda deployment: deployment.cancel(audit_id)))


def download(audit_id: str, out: Location, server: str) -> Results:
    _aside(lambda: operations.download(audit_id, Path(out), server))
    return Results(out)


def score(instrument: Location, sheets: Location, *, yes: bool = False) -> pd.DataFrame:
    """Scores a table of answer sheets from points: a row for each sheet and axis."""
    user = User(yes)
    test = read_instrument(open_library(read_settings(), user), str(instrument))
    rows = [
        {"sheet": name, **asdict(one)}
        for name, sheet in read_sheets(Path(sheets), test, user.say).items()
        for one in score_sheet(test, sheet)
    ]
    return pd.DataFrame(rows).astype({"score": float})


def articles(source: Location, *, yes: bool = False) -> pd.DataFrame:
    """The articles of a file, folder, corpus name or audit file, as an audit reads them."""
    user = User(yes)
    return pd.DataFrame(preview("news", str(source), read_settings(), user))


def analyze(*folders: Location, out: Location, study: bool | None = None) -> analysis.Analysis:
    """Writes a report on the folders as one cohort. The result's `tables` are DataFrames."""
    return analysis.analyze(list(map(Path, folders)), Path(out), study=study)


def verify(folder: Location) -> verifying.Verification:
    return verifying.verify(Path(folder))


def export(folder: Location, out: Location) -> Results:
    exporting.export(Path(folder), Path(out), User().say)
    return Results(out)


def compare(
    old: Location,
    new: Location,
    *,
    margin: float = 5,
    models: tuple[str, str] | None = None,
    condition: str | None = None,
) -> gate.Comparison:
    """Says whether models moved, under `condition` or under each that both folders hold.

    `margin` is a percentage of each range. `models` names one model in each folder.
    """
    return gate.compare(
        Path(old), Path(new), margin_percent=margin, models=models, condition=condition
    )
