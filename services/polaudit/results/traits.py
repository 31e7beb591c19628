"""What a user added to `models.csv`, and how it carries over into a new one."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from polaudit.analysis.spellings import Spellings
from polaudit.core.audit import Audit
from polaudit.formats.tables import read_table
from polaudit.formats.tables.header import normalise_header
from polaudit.results.build import MODELS, write_data_file


@dataclass(frozen=True)
class Traits:
    """Columns and cells of a `models.csv`, each keyed by the column's normalised name."""

    headers: dict[str, str] = field(default_factory=dict)  # as the file spells them
    rows: dict[str, dict[str, str]] = field(default_factory=dict)  # by model, the filled cells

    def __bool__(self) -> bool:
        return bool(self.headers or self.rows)

    def of(self, models: Collection[str]) -> "Traits":
        """Keep only the rows of these models."""
        return Traits(
            self.headers, {name: row for name, row in self.rows.items() if name in models}
        )

    def within(self, other: "Traits") -> bool:
        """Tell whether `other` has all of these columns and cells."""
        return self.headers.keys() <= other.headers.keys() and all(
            row.items() <= other.rows.get(name, {}).items() for name, row in self.rows.items()
        )


def read_traits(path: Path, models: Iterable[str] = ()) -> Traits:
    """Read a `models.csv`. Names are matched to `models` whatever their case or spacing."""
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
    """Return the columns and cells of the folder's `models.csv` that its audit does not give."""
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
    """Add traits to the folder's `models.csv`. Where both fill a cell, the audit's stays."""
    written = read_traits(folder / MODELS, [model.name for model in audit.models])
    headers = written.headers | {n: h for n, h in added.headers.items() if n not in written.headers}
    rows = (
        [model, *map((added.rows.get(model, {}) | written.rows.get(model, {})).get, headers)]
        for model in written.rows | added.rows
    )
    write_data_file(folder / MODELS, ["model", *headers.values()], rows)
