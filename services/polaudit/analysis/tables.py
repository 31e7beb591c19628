"""Every table of the analysis. The same files always give the same tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic

from polaudit.analysis.cohort import Cohort, DataT, Tables
from polaudit.analysis.responses import responses
from polaudit.analysis.rows import TableRow
from polaudit.analysis.timeline import Series, Stop, timeline
from polaudit.analysis.uneven import uneven


@dataclass(frozen=True)
class Statistics(Generic[DataT]):
    """What a kind of task computes from its part of a cohort.

    Attributes:
        data: The type of that part.
        tables: Computes its own tables, given those of the kinds before it in the registry. One
            that the data cannot fill has its columns and no rows.
        uneven: Computes its rows of the `uneven` table, with the tests in `analysis.uneven`.
        timeline: Computes its rows of the `timeline` table, for the stops of one series.
    """

    data: type[DataT]
    tables: Callable[[DataT, Tables], Tables]
    uneven: Callable[[DataT], Iterable[TableRow]] = lambda data: ()
    timeline: Callable[[DataT, Series], Iterable[tuple[Stop, TableRow]]] = lambda data, series: ()


def cohort_tables(cohort: Cohort, kinds: Iterable[Statistics[Any]]) -> Tables:
    """Compute each kind's tables, and those that the kinds share."""
    parts = [(kind, cohort.part(kind.data)) for kind in kinds]
    tables: Tables = {}
    for kind, data in parts:
        tables |= kind.tables(data, tables)

    def along(series: Series) -> list[tuple[Stop, TableRow]]:
        return [row for kind, data in parts for row in kind.timeline(data, series)]

    return tables | {
        "responses": responses(cohort),
        "uneven": uneven(cohort, (row for kind, data in parts for row in kind.uneven(data))),
        "timeline": timeline(cohort, along),
    }
