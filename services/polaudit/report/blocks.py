"""A section of the report, and its findings, tables, figures and folds. See also `prose.py`.

Every string is plain text: the page escapes it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from polaudit.report.charts.spec import Chart
from polaudit.report.prose import Caveat, Facts, Prose, Quotes, Verbatim

ALL_REPLIES = "all-replies"  # the HTML id of the table that leads to every model's replies
OTHER_REPLIES = "other-replies"  # and of those tables under the other conditions


@dataclass(frozen=True)
class Basis:
    """What a finding rests on. Nothing that got no reply is counted."""

    models: int
    wordings: int
    answers: int
    conditions: int = 0  # those that are no wording, such as an asker
    runs: int = 0  # scored runs whose single answers are not on record


@dataclass(frozen=True)
class Finding:
    """A plain sentence for the top of the report. `details` give its uncertainty."""

    text: str
    basis: Basis
    details: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Cell:
    """A table cell. `below` is small print, such as an interval. `shade` runs from 0 to 1.

    `link`, `row_link` and `anchor` are HTML ids: where the cell leads, where the numbers in its
    row lead unless they have a link of their own, and the cell's own.
    """

    text: str
    below: Sequence[str] = ()
    numeric: bool = True
    link: str = ""
    shade: float = 0
    row_link: str = ""
    anchor: str = ""


@dataclass(frozen=True)
class Grid:
    """A table. `source` names the file under tables/ that holds all of its columns."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    source: str = ""
    caveats: Sequence[Caveat] = ()
    search: str = ""  # the label of a box that filters the rows, which then scroll
    link: str = ALL_REPLIES  # where its other numbers lead; empty if no replies are behind them


@dataclass(frozen=True)
class ReplyList:
    """One model's replies to one task under one condition, with a row for each question.

    Give every model the same `Cell` object for the same content: each is rendered once.
    """

    columns: Mapping[str, Sequence[Cell]]  # by heading; none if no single reply is on record
    about: Sequence[Collection[str]] = ()  # for each row, the groups that a link can narrow to
    notes: Sequence["Block"] = ()


@dataclass(frozen=True)
class ReplyFold:
    """A `ReplyList` on a model's page. `groups` gives the HTML id of each of its groups."""

    title: str
    aside: str
    anchor: str
    replies: ReplyList
    groups: Mapping[str, str]
    question_set: tuple[str, str]  # the task and the condition


@dataclass(frozen=True)
class Figure:
    """A chart, saved as figures/NAME.svg, .pdf and .png.

    The image holds the `title`, which states the finding; the `subtitle`, which says what is drawn;
    the `footnotes`; and the date, ids, source and main caveat of its `models` and `tasks`.
    """

    name: str
    title: str
    chart: Chart
    caption: str
    footnotes: Sequence[str] = ()
    caveats: Sequence[Caveat] = ()
    _: KW_ONLY
    subtitle: str = ""
    tasks: Collection[str] = ()
    models: Collection[str] = ()


@dataclass(frozen=True)
class Fold:
    """A collapsible group of blocks. A link to its `anchor` opens it."""

    title: str
    blocks: Sequence["Block"]
    aside: str = ""
    anchor: str = ""


@dataclass(frozen=True)
class ModelPage(Fold):
    """A model's page. `label` is its name in charts. A `deferred` one is parsed when opened."""

    label: str = ""
    deferred: bool = False
    is_open: bool = False


Block = Prose | Facts | Verbatim | Quotes | Grid | Figure | Fold | ReplyFold


@dataclass(frozen=True)
class Section:
    """A section of the report, left out if it has no data. `notices` go above all the findings."""

    id: str
    title: str
    blocks: Sequence[Block]
    findings: Sequence[Finding] = ()
    notices: Sequence[str] = ()
    if_empty: str = ""  # why it has no data, unless its `Undefined` blocks say so

    @property
    def has_data(self) -> bool:
        """Whether it holds more than words about what it would show."""
        wordy = all(isinstance(block, Prose) for block in self.blocks)
        return bool(self.findings or self.notices) or not wordy


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield the blocks, including those in folds."""
    for block in blocks:
        yield block
        if isinstance(block, Fold):
            yield from walk(block.blocks)


def figures_in(blocks: Sequence[Block]) -> Iterator[Figure]:
    """Yield the figures among the blocks, including those in folds."""
    return (block for block in walk(blocks) if isinstance(block, Figure))
