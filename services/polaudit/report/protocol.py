"""What a kind of task provides so that its results can be analysed, reported and compared."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polaudit.analysis.gate.kind import KindGate
from polaudit.analysis.tables import Statistics
from polaudit.core.sources import Locator
from polaudit.report.data import KindReport


@dataclass(frozen=True)
class KindResults:
    """The `RESULTS` of `tasks/NAME/results.py`, which `tasks.results()` imports on first use.

    Only `statistics` is required. With the defaults, a kind's outcomes and refusal rates are
    reported, its tables are written and verified, and `compare` gates its refusal rate.

    Attributes:
        statistics: How its files are read, and which tables are computed from them.
        report: Its sections, and its share of the sections that all kinds have.
        gate: What `compare` measures, and what `plan --margin` forecasts.
        read_definition: Reads what `analyze --instrument NAME` names, with `--groups` and
            `--between`, if the kind takes that.
    """

    statistics: Statistics[Any]
    report: type[KindReport[Any]] = KindReport
    gate: type[KindGate] = KindGate
    read_definition: (
        Callable[[Locator, str, Path | None, tuple[str, str] | None], object] | None
    ) = None
