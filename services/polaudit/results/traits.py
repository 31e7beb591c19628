"""What a user added to `models.csv`, and how it carries over into a new one."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from polaudit.analysis.spellings import Spellings
from polaudit.core.audit import Audit
from polaudit.formats.csv_text import write_csv
from polaudit.formats.tables import read_table
from polaudit.formats.tables.header import normalise_header
from polaudit.results.build import MODELS


@dataclass(frozen=True)
class Traits:
    """Both are keyed by a column's normalised name."""

    headers: dict[str, str] = field(default_factory=dict)  # as the file spells them
    rows: dict[str, dict[str, str]] = field(default_factory=dict)  # by model, the filled cells

    def __bool__(self) -> bool:
        return bool(self.headers or self.rows)

    def of(self, models: Collection[str]) -> "Traits":
        return Traits(
            self.headers, {name: row for name, row in self.rows.items() if name in models}
        )

    def within(self, other: "Traits") -> bool:
        return self.headers.keys() <= other.headers.keys() and all(
            row.items() <= other.rows.get(name, {}).items() for name, row in self.rows.items()
        )


def read_traits(path: Path, models: Iterable[str] = ()) -> Traits:
    """A name that differs from one of `models` only in case or spacing is that model's."""
    table = read_table(path, known_columns=["model", "access", "provider", "family", "release"])
    table.require("model")
    headers = {
        name: spelling if normalise_header(spelling) == name else name  # a repeat is numbered
        for name, spelling in table.headers.items()
        if name != "model"
    }
    rows: dict[str, dict[str, str]] = {}
    for line, model in Spellings(models).unify(table.frame["model"]).items():
        cells = {name: str(table.frame.at[line, name]) for name in headers}
        rows.setdefault(model, {}).update({name: cell for name, cell in cells.items() if cell})
    return Traits(headers, rows)


def added_traits(folder: Path, audit: Audit | None) -> Traits:
    """The columns and cells of the folder's file that the audit which wrote it does not give."""
    if not (folder / MODELS).exists():
        return Traits()
    given = {
        model.name: {normalise_header(name): cell for name, cell in model.all_traits.items()}
        for model in (audit.models if audit else [])
    }
    found = read_traits(folder / MODELS, given)
    rows = {}
    for model, row in found.rows.items():
        own = given.get(model, {})
        if added := {n: cell for n, cell in row.items() if cell.split() != own.get(n, "").split()}:
            rows[model] = added
    used = {name for row in rows.values() for name in row}
    unused = {"access", *(name for row in given.values() for name in row)} - used
    additions = Traits({n: one for n, one in found.headers.items() if n not in unused}, rows)
    if rows:
        from polaudit.analysis.result_files import read_models  # slow to import

        # Refuses what the analysis could not use.
        read_models(folder / MODELS, Spellings(given or rows))
    return additions


def add_traits(folder: Path, audit: Audit, added: Traits) -> None:
    """Adds to the file that the audit wrote. Where both fill a cell, the audit's stays."""
    written = read_traits(folder / MODELS, [model.name for model in audit.models])
    headers = written.headers | {n: h for n, h in added.headers.items() if n not in written.headers}
    rows = (
        [model, *map((added.rows.get(model, {}) | written.rows.get(model, {})).get, headers)]
        for model in written.rows | added.rows
    )
    with (folder / MODELS).open("w", encoding="utf-8", errors="replace", newline="") as file:
        write_csv(file, ["model", *headers.values()], rows)
