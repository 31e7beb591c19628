"""A kind of task: all that the engine needs to know about one folder of `tasks/`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from polaudit.core.prompts import Prompt, Template
from polaudit.core.schema import Strict
from polaudit.core.sources import Collection, Locator
from polaudit.core.task import Outcomes, Task

if TYPE_CHECKING:
    from polaudit.core.audit import Audit
    from polaudit.core.labelling import Labelling
    from polaudit.core.manifest import Manifest
    from polaudit.core.uploading import Uploader

SectionT = TypeVar("SectionT", bound=Strict)
AuditT = TypeVar("AuditT", bound="Audit")

Fields = dict[str, Any]  # new values for some fields of a record
Note = Callable[[str], None]  # adds a sentence for terminal and report


@dataclass(frozen=True)
class Templates:
    """The wordings that an audit file asks for, for one kind of task."""

    baseline: Template
    own: Template  # the part of the baseline that the file's `prompts` gave
    built_in: list[str]  # the kind's built-in conditions that were asked for
    listed: set[str]  # the conditions that were named, rather than asked for by `all`
    custom: dict[str, Template]  # the user's own conditions, completed from the baseline
    written: dict[str, Template]  # the same, as the user wrote them


class Resolved(NamedTuple):
    """A kind's part of a resolved audit."""

    fields: Fields
    prompts: dict[str, dict[str, Prompt]]  # by task, then by condition


class DataFile(NamedTuple):
    """A CSV file of results. `key` has the columns that identify a row."""

    name: str
    columns: Sequence[str]
    key: Sequence[str]


@dataclass(frozen=True)
class DataRows:
    """Rows by file name. `notes` tell `verify` how they were computed."""

    rows: Mapping[str, Iterable[Iterable[object]]]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    """A table for the terminal, with a row for each model."""

    title: str
    columns: list[str]
    cells: dict[str, list[str]]  # by model
    marked: set[str]  # the models that a footnote is about
    footnotes: list[str]
    source: Path  # the table that it is made from


class Kind(ABC, Generic[SectionT, AuditT]):
    """Turns its section of the audit file into tasks, and their outcomes into data files.

    The audit file is made of every kind's `section`, and a resolved audit of every kind's `spec`,
    so each method is given a record that has the kind's own fields.
    """

    name: str  # of its folder, and its key under `prompts`
    key: str  # the key of the audit file that asks for it
    section: type[SectionT]  # the keys that it adds to the audit file
    spec: type[AuditT]  # `Audit`, with the fields that it adds
    template: Path  # its default prompt
    placeholders: frozenset[str]  # all that its templates may use, besides {{instructions}}
    item_placeholders: frozenset[str]  # of which a template needs at least one
    data_files: tuple[DataFile, ...]
    conditions: tuple[str, ...] = ()  # its built-in conditions
    judged = False  # whether it has tasks for `judges`
    extra_conditions: tuple[str, ...] = ()  # built in too, but not part of `all`
    takes_personas = False  # whether a condition with only `system` varies it as well as another
    operator_keys: tuple[str, ...] = ()  # keys that only a deployment's operator may set
    collection: Collection | None = None  # what it can be given by name
    labelling: "Labelling | None" = None  # how people grade its replies, with `polaudit label`
    uploaders: tuple["Uploader", ...] = ()  # how it reads the files that people upload

    def form_choices(self) -> dict[str, dict[str, str]]:
        """For each other key of its section that takes a list: the values, with their words."""
        return {}

    def load(self, file: SectionT, locator: Locator, note: Note) -> Fields:
        """Read in the files that the section names, so that it can be resolved or uploaded."""
        return {}

    def check_template(self, template: Template) -> None:
        """Raise ValueError if replies to the template could not be read rightly."""

    @abstractmethod
    def resolve(self, file: SectionT, templates: Templates, note: Note) -> Resolved:
        """Resolve a loaded section that is not empty.

        Raises:
            ValueError: With the place in the file and the remedy.
        """

    @abstractmethod
    def tasks(self, audit: AuditT) -> Sequence[Task[Any]]:
        """List the audit's tasks of this kind, which may be none."""

    def redact(self, audit: AuditT, *, public: bool) -> Fields:
        """Replace by hashes the text that results, or a `public` copy, may not hold."""
        return {}

    def detach_items(self, audit: AuditT) -> tuple[Fields, list[Fields]]:
        """Take out the items of the `articles` stage, which a worker reads a unit at a time."""
        return {}, []

    def attach_items(self, audit: AuditT, items: Sequence[Fields]) -> Fields:
        """Put back some or all of what `detach_items` took out."""
        return {}

    def plan_notes(self, audit: AuditT) -> list[str]:
        """List what a user should read before paying."""
        return []

    @abstractmethod
    def data_rows(
        self, audit: AuditT, outcomes: Outcomes, manifest: "Manifest", checked: Path | None
    ) -> DataRows:
        """Compute the rows of `data_files`.

        Args:
            audit: The manifest's audit.
            outcomes: Of every task in the audit.
            manifest: For what was recorded besides the replies.
            checked: The folder whose files are being computed again, if any. It may hold files
                that the user added, such as people's grades.
        """

    def preview(self, file: SectionT, locator: Locator, note: Note) -> list[Fields]:
        """List the items of a section as an audit will read them."""
        raise NotImplementedError

    def summaries(self, audit: AuditT, folder: Path) -> list[Summary]:
        """Make the tables that the terminal shows above the report's summary."""
        return []
